// A Vulkan 1.3 device for drawing and computing without a window. Each operation is submitted and waited for at once.
#pragma once

#include <volk.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

namespace vkgraft::offscreen {

// Throws unless the call succeeded.
void check(VkResult result, const char* call);

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  std::span<uint8_t> bytes;
};

struct ImageSpec {
  VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
  uint32_t width = 32, height = 32, depth = 1;
  uint32_t layers = 1, levels = 1;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
  VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL;
  bool storage = false;
};

struct Image : ImageSpec {
  VkImage handle = VK_NULL_HANDLE;
  VkImageAspectFlags aspects = 0;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;

  VkExtent3D extent(uint32_t level) const;
  VkImageSubresourceRange whole() const { return {aspects, 0, levels, 0, layers}; }
  // The depth of a depth and stencil image.
  VkImageAspectFlags first_aspect() const { return aspects & -aspects; }
  void change_layout(VkCommandBuffer commands, VkImageLayout next);
};

// What a device enables besides the usual features.
enum class Kind : uint8_t {
  game,
  translation_layer,  // What DXVK, vkd3d-proton and Zink ask for. Some of that changes every shader's code.
  compute,            // Every operation that a compute shader can have, and buffer addresses.
  robust_compute,
};

class Device {
 public:
  // Takes the first GPU, with all of its core features and those of the extensions that it knows.
  explicit Device(Kind kind = Kind::game);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkDevice handle() const { return device_; }
  VkPhysicalDevice gpu() const { return gpu_; }

  // What these make lives until release().
  Buffer buffer(std::span<const uint8_t> contents);
  template <typename T>
  Buffer buffer(const std::vector<T>& contents) {
    return buffer({reinterpret_cast<const uint8_t*>(contents.data()), contents.size() * sizeof(T)});
  }
  Image& image(const ImageSpec& spec);
  VkImageView view(const Image& image, VkImageViewType type, const VkImageSubresourceRange& range,
                   const VkComponentMapping& swizzle = {});

  // Calls vkCreate...(device, &info, nullptr, &object), and destroys the object in release().
  template <typename Info, typename Object>
  Object create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*),
                void (*destroy)(VkDevice, Object, const VkAllocationCallbacks*), const Info& info) {
    Object object{};
    check(make(device_, &info, nullptr, &object), "creating an object");
    on_release([=, this] { destroy(device_, object, nullptr); });
    return object;
  }
  void on_release(std::function<void()> action) { releases_.push_back(std::move(action)); }
  void release();

  // For debuggers, and for the layer's log.
  void name(VkPipeline pipeline, const char* text) const;

  void submit(const std::function<void(VkCommandBuffer)>& record);

  // These move all layers of one level, tightly packed. An aspect of 0 stands for the image's first.
  void upload(Image& image, uint32_t level, std::span<const uint8_t> bytes);
  std::span<const uint8_t> download(Image& image, uint32_t level = 0, VkImageAspectFlags aspect = 0);

 private:
  void create_device(Kind kind);
  VkDeviceMemory allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags properties);

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkBufferUsageFlags extra_buffer_usage_ = 0;
  std::deque<Image> images_;
  std::vector<std::function<void()>> releases_;
};

// A barrier after which all later work, and the host, sees what earlier work wrote.
void wait_for_earlier_work(VkCommandBuffer commands);

// The size of all layers of one level, tightly packed.
size_t level_bytes(const Image& image, uint32_t level, VkImageAspectFlags aspect = 0);

}  // namespace vkgraft::offscreen
