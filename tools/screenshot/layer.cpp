// A Vulkan layer that keeps the last presented frame in the PNG file that VKGRAFT_SCREENSHOT names.
#include <vulkan/vk_layer.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "tools/screenshot/reader.h"

namespace vkgraft::screenshot {
namespace {

using Clock = std::chrono::steady_clock;

// Encoding every frame would slow a game down. The last one is written when its swapchain or the program ends.
constexpr auto kWriteInterval = std::chrono::seconds(1);

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr find;
};

struct Swapchain {
  VkFormat format;
  VkExtent2D extent;
  std::unique_ptr<Reader> reader;
};

struct Device {
  NextDevice next;
  VkPhysicalDeviceMemoryProperties memory;
  std::map<VkQueue, uint32_t> queue_families;
  std::map<VkSwapchainKHR, Swapchain> swapchains;
};

struct State {
  std::recursive_mutex mutex;
  std::map<const void*, Instance> instances;
  std::map<const void*, Device> devices;
  Frame unwritten;
  Clock::time_point written_at;
  bool has_failed = false;
};

// Never destroyed: a program's threads may still present while it exits.
State& state() {
  static State& state = *new State;
  return state;
}

// Returns this layer's link to the next one, and leaves the next one's in the loader's struct.
template <typename LoaderInfo>
auto take_link(const void* chain, VkStructureType type) -> decltype(LoaderInfo::u.pLayerInfo) {
  for (auto* item = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain)); item != nullptr; item = item->pNext) {
    auto* info = reinterpret_cast<LoaderInfo*>(item);
    if (item->sType == type && info->function == VK_LAYER_LINK_INFO) {
      return std::exchange(info->u.pLayerInfo, info->u.pLayerInfo->pNext);
    }
  }
  return nullptr;
}

// An object starts with the address of its instance's or device's table in the loader.
template <typename Value>
Value& entry(std::map<const void*, Value>& map, const void* handle) {
  const std::lock_guard lock(state().mutex);
  return map[*static_cast<const void* const*>(handle)];
}

void give_up(const std::string& reason) {
  if (!state().has_failed) std::fprintf(stderr, "vkgraft: no screenshot: %s\n", reason.c_str());
  state().has_failed = true;
}

[[gnu::destructor]] void write_last_frame() {
  const std::lock_guard lock(state().mutex);
  const char* path = std::getenv("VKGRAFT_SCREENSHOT");
  if (state().unwritten.pixels.empty() || path == nullptr) return;
  try {
    write_png(state().unwritten, path);
  } catch (const std::exception& error) {
    give_up(error.what());
  }
  state().unwritten.pixels.clear();
  state().written_at = Clock::now();
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle) {
  const auto* link = take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr find = link->pfnNextGetInstanceProcAddr;
  const VkResult result =
      reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(info, allocator, handle);
  if (result == VK_SUCCESS) entry(state().instances, *handle) = {*handle, find};
  return result;
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* handle) {
  const auto* link = take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const Instance& instance = entry(state().instances, gpu);
  const VkResult result = VKGRAFT_NEXT(instance, vkCreateDevice)(gpu, info, allocator, handle);
  if (result != VK_SUCCESS) return result;

  Device& device = entry(state().devices, *handle) = {{*handle, link->pfnNextGetDeviceProcAddr}};
  VKGRAFT_NEXT(instance, vkGetPhysicalDeviceMemoryProperties)(gpu, &device.memory);
  for (const VkDeviceQueueCreateInfo& queues : std::span(info->pQueueCreateInfos, info->queueCreateInfoCount)) {
    for (uint32_t index = 0; index < queues.queueCount && queues.flags == 0; ++index) {
      VkQueue queue = VK_NULL_HANDLE;
      VKGRAFT_NEXT(device.next, vkGetDeviceQueue)(*handle, queues.queueFamilyIndex, index, &queue);
      device.queue_families[queue] = queues.queueFamilyIndex;
    }
  }
  return VK_SUCCESS;
}

VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks* allocator,
                          VkSwapchainKHR* swapchain) {
  Device& device = entry(state().devices, handle);
  VkSwapchainCreateInfoKHR readable = *info;
  readable.imageUsage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  const VkResult result = VKGRAFT_NEXT(device.next, vkCreateSwapchainKHR)(handle, &readable, allocator, swapchain);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(state().mutex);
  device.swapchains[*swapchain] = {info->imageFormat, info->imageExtent,
                                   std::make_unique<Reader>(device.next, device.memory, info->imageExtent)};
  return VK_SUCCESS;
}

void destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain, const VkAllocationCallbacks* allocator) {
  Device& device = entry(state().devices, handle);
  write_last_frame();
  {
    const std::lock_guard lock(state().mutex);
    device.swapchains.erase(swapchain);
  }
  VKGRAFT_NEXT(device.next, vkDestroySwapchainKHR)(handle, swapchain, allocator);
}

// Returns whether the presentation's semaphores were waited for.
bool capture(Device& device, VkQueue queue, const VkPresentInfoKHR& info) {
  const std::lock_guard lock(state().mutex);
  if (state().has_failed) return false;
  try {
    Swapchain& swapchain = device.swapchains.at(info.pSwapchains[0]);
    if (!can_write(swapchain.format))
      throw std::runtime_error("frames have VkFormat " + std::to_string(swapchain.format));
    uint32_t count = info.pImageIndices[0] + 1;
    std::vector<VkImage> images(count);
    VKGRAFT_NEXT(device.next, vkGetSwapchainImagesKHR)(device.next.handle, info.pSwapchains[0], &count, images.data());
    swapchain.reader->prepare(device.queue_families.at(queue));
    const auto pixels = swapchain.reader->read(queue, images.back(), {info.pWaitSemaphores, info.waitSemaphoreCount});
    state().unwritten = {swapchain.format, swapchain.extent, {pixels.begin(), pixels.end()}};
  } catch (const std::exception& error) {
    give_up(error.what());
    return false;
  }
  if (Clock::now() - state().written_at >= kWriteInterval) write_last_frame();
  return true;
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  Device& device = entry(state().devices, queue);
  VkPresentInfoKHR rest = *info;
  if (capture(device, queue, *info)) rest.waitSemaphoreCount = 0;
  return VKGRAFT_NEXT(device.next, vkQueuePresentKHR)(queue, &rest);
}

template <typename Function>
PFN_vkVoidFunction untyped(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name) {
  const PFN_vkVoidFunction next = entry(state().devices, handle).next.find(handle, name);
  const std::string_view wanted = next != nullptr ? name : "";
  if (wanted == "vkGetDeviceProcAddr") return untyped(get_device_function);
  if (wanted == "vkCreateSwapchainKHR") return untyped(create_swapchain);
  if (wanted == "vkDestroySwapchainKHR") return untyped(destroy_swapchain);
  if (wanted == "vkQueuePresentKHR") return untyped(present);
  return next;
}

PFN_vkVoidFunction get_instance_function(VkInstance handle, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetInstanceProcAddr") return untyped(get_instance_function);
  if (wanted == "vkCreateInstance") return untyped(create_instance);
  if (wanted == "vkCreateDevice") return untyped(create_device);
  return handle != VK_NULL_HANDLE ? entry(state().instances, handle).find(handle, name) : nullptr;
}

}  // namespace
}  // namespace vkgraft::screenshot

extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = vkgraft::screenshot::get_instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = vkgraft::screenshot::get_device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
