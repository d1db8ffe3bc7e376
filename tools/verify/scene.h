#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tools/replay/device.h"
#include "tools/verify/compare.h"
#include "tools/verify/inputs.h"

namespace vkgraft::tools::verify {

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  std::span<char> memory;
  VkDeviceAddress address = 0;
};

struct ImageRequest {
  VkFormat format;
  VkImageUsageFlags usage;
  VkExtent3D extent;
  VkImageViewType view_type = VK_IMAGE_VIEW_TYPE_2D;
  uint32_t layers = 1;
  uint32_t levels = 1;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  std::string output_name;  // Empty unless the image is read back.
};

// The driver's own shaders do the first and the last, so each is a submission of its own.
enum class Phase { upload, work, read_back };

// The seeded resources and the commands of one execution. Every image stays in the general layout.
class Scene {
 public:
  Scene(const Device& device, const InputSet& inputs);
  ~Scene();
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  const Device& device() const { return device_; }
  Inputs& inputs() { return inputs_; }
  VkCommandBuffer commands(Phase phase = Phase::work) const { return commands_[static_cast<size_t>(phase)]; }

  // Zeroed and mapped. It can be used in any way but as a descriptor buffer, unless `more_usage` says so.
  Buffer make_buffer(size_t size, VkBufferUsageFlags more_usage = 0);
  // Filled with seeded texels.
  VkImageView make_image(const ImageRequest& request);
  // Makes this memory, as it is before the work and at the end, one of the outputs.
  void watch(std::string name, Layout layout, std::span<const char> memory, const char* element = nullptr);

  // Calls a vkCreate function, and the matching vkDestroy function at the end of the scene.
  template <class Info, class Handle>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    check(make(device_.handle(), &info, nullptr, &handle), "creating a resource");
    cleanups_.emplace_back([device = device_.handle(), destroy, handle] { destroy(device, handle, nullptr); });
    return handle;
  }

  // Returns when the phase has run.
  void submit(Phase phase);
  std::vector<Output> take_outputs();

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags properties);
  VkImage make_bare_image(const ImageRequest& request);
  void upload(VkImage image, const ImageRequest& request, VkImageAspectFlagBits aspect);
  void fill_multisampled(VkImage image, const ImageRequest& request);

  const Device& device_;
  Inputs inputs_;
  VkCommandBuffer commands_[3] = {};
  std::vector<std::function<void()>> cleanups_;
  std::vector<Output> outputs_;
  std::vector<std::span<const char>> watched_;
};

}  // namespace vkgraft::tools::verify
