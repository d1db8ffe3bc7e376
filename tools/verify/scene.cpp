#include "tools/verify/scene.h"

#include <algorithm>
#include <cmath>

#include "tools/system/error.h"

namespace vkgraft::tools::verify {
namespace {

constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkBufferUsageFlags kBufferUsage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
    VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

void wait_for_all(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAnyAccess,
                                kAnyAccess | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

VkImageType image_type(VkImageViewType view_type) {
  if (view_type == VK_IMAGE_VIEW_TYPE_1D || view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY) return VK_IMAGE_TYPE_1D;
  return view_type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

VkImageSubresourceRange whole(const ImageRequest& request) {
  return {aspects_of(request.format), 0, request.levels, 0, request.layers};
}

VkBufferImageCopy level_copy(const ImageRequest& request, VkImageAspectFlags aspect, uint32_t level) {
  const auto shrink = [&](uint32_t size) { return std::max(size >> level, 1U); };
  const VkExtent3D& size = request.extent;
  return {.imageSubresource = {aspect, level, 0, request.layers},
          .imageExtent = {shrink(size.width), shrink(size.height), shrink(size.depth)}};
}

size_t texel_count(const VkBufferImageCopy& copy) {
  const VkExtent3D& size = copy.imageExtent;
  return size_t{size.width} * size.height * size.depth * copy.imageSubresource.layerCount;
}

// Depth outside 0 to 1 may not be copied into an image.
void keep_depth_in_range(std::span<char> memory, const Layout& layout) {
  layout.for_each(memory.size(), [&](const Slot& slot) {
    if (slot.encoding != Encoding::floating) return;
    store(memory, slot, bits_of(slot, std::abs(value_of(slot, load(memory, slot))) / 2));
  });
}

}  // namespace

Scene::Scene(const Device& device, const InputSet& inputs) : device_(device), inputs_(inputs) {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = device.queue_family()};
  const VkCommandBufferAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandPool = create(vkCreateCommandPool, vkDestroyCommandPool, pool),
                                               .commandBufferCount = static_cast<uint32_t>(std::size(commands_))};
  check(vkAllocateCommandBuffers(device.handle(), &allocation, commands_), "vkAllocateCommandBuffers");
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  for (VkCommandBuffer commands : commands_) check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
}

Scene::~Scene() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
}

VkDeviceMemory Scene::allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device_.gpu(), &memory);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if (!(requirements.memoryTypeBits >> type & 1) || (~memory.memoryTypes[type].propertyFlags & properties)) continue;
    return create(vkAllocateMemory, vkFreeMemory,
                  VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, requirements.size, type});
  }
  throw Error("the device has no suitable memory");
}

Buffer Scene::make_buffer(size_t size, VkBufferUsageFlags more_usage) {
  VkDevice device = device_.handle();
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = kBufferUsage | more_usage};
  VkBuffer buffer = create(vkCreateBuffer, vkDestroyBuffer, info);
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device, buffer, &requirements);
  VkDeviceMemory memory =
      allocate(requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, buffer, memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  std::fill_n(static_cast<char*>(mapped), size, 0);
  const VkBufferDeviceAddressInfo address{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
  return {buffer, {static_cast<char*>(mapped), size}, vkGetBufferDeviceAddressKHR(device, &address)};
}

VkImage Scene::make_bare_image(const ImageRequest& request) {
  const bool cube = request.view_type == VK_IMAGE_VIEW_TYPE_CUBE || request.view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = image_type(request.view_type),
      .format = request.format,
      .extent = request.extent,
      .mipLevels = request.levels,
      .arrayLayers = request.layers,
      .samples = request.samples,
      .usage = request.usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties limits;
  if (vkGetPhysicalDeviceImageFormatProperties(device_.gpu(), info.format, info.imageType, info.tiling, info.usage,
                                               info.flags, &limits) != VK_SUCCESS ||
      !(limits.sampleCounts & info.samples)) {
    throw Unavailable("it needs a kind of image that the GPU lacks");
  }
  VkImage image = create(vkCreateImage, vkDestroyImage, info);
  VkMemoryRequirements requirements;
  vkGetImageMemoryRequirements(device_.handle(), image, &requirements);
  check(vkBindImageMemory(device_.handle(), image, allocate(requirements, 0), 0), "vkBindImageMemory");
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = kAnyAccess,
                                     .newLayout = kLayout,
                                     .image = image,
                                     .subresourceRange = whole(request)};
  vkCmdPipelineBarrier(commands(Phase::upload), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       0, 0, nullptr, 0, nullptr, 1, &barrier);
  return image;
}

// Fills every level. For an output, the first level's staging buffer later takes the result.
void Scene::upload(VkImage image, const ImageRequest& request, VkImageAspectFlagBits aspect) {
  const Layout layout = layout_of(request.format, aspect);
  for (uint32_t level = 0; level < request.levels; ++level) {
    const VkBufferImageCopy copy = level_copy(request, aspect, level);
    const Buffer staging = make_buffer(texel_count(copy) * layout.stride);
    inputs_.fill(staging.memory, layout, Role::data);
    if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT) keep_depth_in_range(staging.memory, layout);
    vkCmdCopyBufferToImage(commands(Phase::upload), staging.handle, image, kLayout, 1, &copy);
    if (level > 0 || request.output_name.empty()) continue;
    vkCmdCopyImageToBuffer(commands(Phase::read_back), image, kLayout, staging.handle, 1, &copy);
    watch(request.output_name + (aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? " (stencil)" : ""), layout, staging.memory,
          "texel");
  }
}

// Vulkan copies nothing between a buffer and a multisampled image. So it starts as one value, and its colours are
// read through a resolve, once before the work and once after.
void Scene::fill_multisampled(VkImage image, const ImageRequest& request) {
  const VkImageSubresourceRange range = whole(request);
  VkCommandBuffer first = commands(Phase::upload);
  if (range.aspectMask != VK_IMAGE_ASPECT_COLOR_BIT) {
    const VkClearDepthStencilValue value{0.625F, 1};
    return vkCmdClearDepthStencilImage(first, image, kLayout, &value, 1, &range);
  }
  const Layout layout = layout_of(request.format);
  const Encoding encoding = layout.repeated.front().encoding;
  const bool integers = encoding == Encoding::signed_integer || encoding == Encoding::unsigned_integer;
  const VkClearColorValue value =
      integers ? VkClearColorValue{.uint32 = {1, 2, 3, 1}} : VkClearColorValue{.float32 = {0.3F, 0.55F, 0.7F, 0.45F}};
  vkCmdClearColorImage(first, image, kLayout, &value, 1, &range);
  if (request.output_name.empty()) return;

  ImageRequest single = request;
  single.samples = VK_SAMPLE_COUNT_1_BIT;
  VkImage resolved = make_bare_image(single);
  const VkBufferImageCopy copy = level_copy(single, VK_IMAGE_ASPECT_COLOR_BIT, 0);
  const VkImageResolve region{copy.imageSubresource, {}, copy.imageSubresource, {}, copy.imageExtent};
  const Buffer staging = make_buffer(texel_count(copy) * layout.stride);
  for (VkCommandBuffer each : {first, commands(Phase::read_back)}) {
    wait_for_all(each);
    vkCmdResolveImage(each, image, kLayout, resolved, kLayout, 1, &region);
    wait_for_all(each);
    vkCmdCopyImageToBuffer(each, resolved, kLayout, staging.handle, 1, &copy);
  }
  watch(request.output_name + " (resolved)", layout, staging.memory, "texel");
}

VkImageView Scene::make_image(const ImageRequest& request) {
  VkImage image = make_bare_image(request);
  if (request.samples != VK_SAMPLE_COUNT_1_BIT) {
    fill_multisampled(image, request);
  } else {
    for (const auto aspect : {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
      if (aspects_of(request.format) & aspect) upload(image, request, aspect);
    }
  }
  return create(vkCreateImageView, vkDestroyImageView,
                VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = image,
                                      .viewType = request.view_type,
                                      .format = request.format,
                                      .subresourceRange = whole(request)});
}

void Scene::watch(std::string name, Layout layout, std::span<const char> memory, const char* element) {
  outputs_.push_back({.name = std::move(name), .layout = std::move(layout), .element = element});
  watched_.push_back(memory);
}

void Scene::submit(Phase phase) {
  for (size_t i = 0; phase == Phase::work && i < outputs_.size(); ++i) {
    outputs_[i].before.assign(watched_[i].begin(), watched_[i].end());
  }
  VkCommandBuffer buffer = commands(phase);
  wait_for_all(buffer);
  check(vkEndCommandBuffer(buffer), "vkEndCommandBuffer");
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device_.handle(), device_.queue_family(), 0, &queue);
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffer};
  check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
  check(vkQueueWaitIdle(queue), "vkQueueWaitIdle");
}

std::vector<Output> Scene::take_outputs() {
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].after.assign(watched_[i].begin(), watched_[i].end());
  return std::move(outputs_);
}

}  // namespace vkgraft::tools::verify
