#include "tools/replay/device.h"

#include <vulkan/vk_enum_string_helper.h>

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <mutex>

#include "tools/replay/features.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

constexpr uint32_t kAmdVendor = 0x1002;
constexpr const char* kNoGpu = "found no Vulkan device; --gpu navi21 gives a simulated one";

PFN_vkVoidFunction last_words = nullptr;

// The records of the pipelines before a crash must reach the log. The alarm ends a process that cannot get that far.
void keep_log_through_crashes(PFN_vkVoidFunction layers_last_words) {
  last_words = layers_last_words;
  struct sigaction action {};
  action.sa_flags = SA_RESETHAND;
  action.sa_handler = [](int signal) {
    alarm(2);
    last_words();
    raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction before {};
    if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

int preference(VkPhysicalDevice gpu) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(gpu, &properties);
  return (properties.vendorID == kAmdVendor ? 4 : 0) +
         (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : 0) +
         (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 0);
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) throw Error(std::string(call) + " gave " + string_VkResult(result));
}

// A loader takes any API version, also one newer than its own, so the archive's is passed on as it is.
Instance::Instance(const foz::Application& application) {
  if (volkInitialize() != VK_SUCCESS) throw Error("cannot load libvulkan.so.1: install the Vulkan loader");
  const char* extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application.info.as<VkApplicationInfo>(),
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_EXTENSION_NOT_PRESENT) throw Error(kNoGpu);
  check(result, "vkCreateInstance");
  // These are the loader's own entry points, which serve every device of the process.
  volkLoadInstance(instance);
  instance_.reset(instance);
  choose_gpu();
}

void Instance::choose_gpu() {
  const auto gpus = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_.get());
  if (gpus.empty()) throw Error(kNoGpu);
  gpu_ = *std::max_element(gpus.begin(), gpus.end(), [](auto a, auto b) { return preference(a) < preference(b); });
  const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, gpu_);
  for (uint32_t i = families.size(); i-- > 0;) {
    if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) queue_family_ = i;
  }
}

Device::Device(const Instance& instance, const foz::Application& application) : instance_(instance) {
  const Features features(gpu(), application.features.as<VkPhysicalDeviceFeatures2>());
  check(features.create_device(queue_family(), device_), "vkCreateDevice");
  observe_ = reinterpret_cast<store::ObserveFunction>(vkGetDeviceProcAddr(device_, store::kObserveFunction));
  if (!observe_) return;
  static std::once_flag once;
  std::call_once(once, keep_log_through_crashes, vkGetDeviceProcAddr(device_, store::kLastWordsFunction));
}

Device::~Device() { vkDestroyDevice(device_, nullptr); }

}  // namespace vkgraft::tools
