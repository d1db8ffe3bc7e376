#pragma once

#include <span>

#include "tools/screenshot/frame.h"

namespace vkgraft::screenshot {

// The next layer's functions for one device.
struct NextDevice {
  VkDevice handle = VK_NULL_HANDLE;
  PFN_vkGetDeviceProcAddr find = nullptr;
};

#define VKGRAFT_NEXT(device, name) reinterpret_cast<PFN_##name>((device).find((device).handle, #name))

// Copies swapchain images to the host. Its functions throw if a Vulkan call fails.
class Reader {
 public:
  Reader(const NextDevice& device, const VkPhysicalDeviceMemoryProperties& memory, VkExtent2D extent);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  void prepare(uint32_t queue_family);
  // Waits for the semaphores, which uses them up.
  std::span<const uint32_t> read(VkQueue queue, VkImage image, std::span<const VkSemaphore> waits);

 private:
  void create_buffer();
  void record(VkImage image);

  NextDevice device_;
  VkPhysicalDeviceMemoryProperties memory_types_;
  VkExtent2D extent_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace vkgraft::screenshot
