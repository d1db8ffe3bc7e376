#include "tools/replay/device.h"

#include <vulkan/vk_enum_string_helper.h>

#include <unistd.h>

#include <algorithm>
#include <csignal>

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

Device::Device(const foz::Application& application) {
  create_instance(application.info.as<VkApplicationInfo>());
  try {
    choose_gpu();
    const Features features(gpu_, application.features.as<VkPhysicalDeviceFeatures2>());
    check(features.create_device(queue_family_, device_), "vkCreateDevice");
  } catch (...) {
    vkDestroyInstance(instance_, nullptr);
    throw;
  }
  observe_ = reinterpret_cast<store::ObserveFunction>(vkGetDeviceProcAddr(device_, store::kObserveFunction));
  if (observe_) keep_log_through_crashes(vkGetDeviceProcAddr(device_, store::kLastWordsFunction));
}

Device::~Device() {
  vkDestroyDevice(device_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

// A loader takes any API version, also one newer than its own, so the archive's is passed on as it is.
void Device::create_instance(const VkApplicationInfo& application) {
  if (volkInitialize() != VK_SUCCESS) throw Error("cannot load libvulkan.so.1: install the Vulkan loader");
  const char* extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
  const VkResult result = vkCreateInstance(&info, nullptr, &instance_);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_EXTENSION_NOT_PRESENT) throw Error(kNoGpu);
  check(result, "vkCreateInstance");
  // These are the loader's own entry points, which serve every device of the process.
  volkLoadInstance(instance_);
}

void Device::choose_gpu() {
  const auto gpus = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_);
  if (gpus.empty()) throw Error(kNoGpu);
  gpu_ = *std::max_element(gpus.begin(), gpus.end(), [](auto a, auto b) { return preference(a) < preference(b); });
  const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, gpu_);
  for (uint32_t i = families.size(); i-- > 0;) {
    if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) queue_family_ = i;
  }
}

}  // namespace vkgraft::tools
