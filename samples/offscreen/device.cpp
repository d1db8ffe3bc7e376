#include "samples/offscreen/device.h"

#include <vulkan/utility/vk_format_utils.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "samples/offscreen/compute_features.h"
#include "samples/offscreen/translation_features.h"

namespace vkgraft::offscreen {
namespace {

constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

constexpr const char* kWantedExtensions[] = {
    VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
    VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME, VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME};

std::vector<const char*> available_extensions(VkPhysicalDevice gpu, std::span<const char* const> wishes) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> offered(count);
  vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, offered.data());
  std::vector<const char*> names;
  for (const char* wanted : wishes) {
    const auto matches = [&](const auto& extension) { return std::strcmp(extension.extensionName, wanted) == 0; };
    if (std::any_of(offered.begin(), offered.end(), matches)) names.push_back(wanted);
  }
  return names;
}

VkImageUsageFlags usage_of(VkPhysicalDevice gpu, const ImageSpec& spec) {
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(gpu, spec.format, &properties);
  const VkFormatFeatureFlags features =
      spec.tiling == VK_IMAGE_TILING_LINEAR ? properties.linearTilingFeatures : properties.optimalTilingFeatures;
  if (features == 0) throw std::runtime_error("the GPU lacks format " + std::to_string(spec.format));
  VkImageUsageFlags usage =
      VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
  if (spec.storage) usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
    usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  if (features & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT) usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  return usage;
}

VkImageType image_type(VkImageViewType type) {
  if (type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_1D_ARRAY) return VK_IMAGE_TYPE_1D;
  return type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

VkImageAspectFlags aspects_of(VkFormat format) {
  const VkImageAspectFlags aspects = (vkuFormatHasDepth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                                     (vkuFormatHasStencil(format) ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
  return aspects != 0 ? aspects : VkImageAspectFlags{VK_IMAGE_ASPECT_COLOR_BIT};
}

VkBufferImageCopy whole_level(const Image& image, uint32_t level, VkImageAspectFlags aspect) {
  return {.imageSubresource = {aspect != 0 ? aspect : image.first_aspect(), level, 0, image.layers},
          .imageExtent = image.extent(level)};
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS)
    throw std::runtime_error(std::string(call) + " failed with VkResult " + std::to_string(result));
}

size_t level_bytes(const Image& image, uint32_t level, VkImageAspectFlags aspect) {
  const VkExtent3D extent = image.extent(level), block = vkuFormatTexelBlockExtent(image.format);
  if (aspect == 0) aspect = image.first_aspect();
  const size_t bytes = aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? 1
                       : aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? vkuFormatDepthSize(image.format) / 8
                                                             : vkuFormatElementSize(image.format);
  return bytes * ((extent.width - 1) / block.width + 1) * ((extent.height - 1) / block.height + 1) * extent.depth *
         image.layers;
}

VkExtent3D Image::extent(uint32_t level) const {
  return {std::max(width >> level, 1u), std::max(height >> level, 1u), std::max(depth >> level, 1u)};
}

void Image::change_layout(VkCommandBuffer commands, VkImageLayout next) {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = kAnyAccess,
                                     .dstAccessMask = kAnyAccess,
                                     .oldLayout = layout,
                                     .newLayout = next,
                                     .image = handle,
                                     .subresourceRange = whole()};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr,
                       0, nullptr, 1, &barrier);
  layout = next;
}

Device::Device(Kind kind) {
  check(volkInitialize(), "loading Vulkan");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const char* names = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application,
                                      .enabledExtensionCount = 1,
                                      .ppEnabledExtensionNames = &names};
  check(vkCreateInstance(&instance, nullptr, &instance_), "vkCreateInstance");
  volkLoadInstance(instance_);
  uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(instance_, &count, &gpu_) < 0 || count == 0)
    throw std::runtime_error("there is no GPU");
  create_device(kind);

  vkGetDeviceQueue(device_, 0, 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  check(vkCreateCommandPool(device_, &pool, nullptr, &pool_), "vkCreateCommandPool");
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &commands, &commands_), "vkAllocateCommandBuffers");
}

void Device::create_device(Kind kind) {
  const bool as_translation_layer = kind == Kind::translation_layer;
  const bool computes = kind == Kind::compute || kind == Kind::robust_compute;
  ComputeFeatures compute;
  TranslationFeatures translation;
  VkPhysicalDeviceCustomBorderColorFeaturesEXT borders{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT};
  if (as_translation_layer) borders.pNext = translation.chain();
  if (computes) borders.pNext = &compute.layout;
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, &borders};
  VkPhysicalDeviceVulkan13Features core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &libraries};
  VkPhysicalDeviceVulkan12Features core12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &core13};
  VkPhysicalDeviceVulkan11Features core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &core12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core11};
  vkGetPhysicalDeviceFeatures2(gpu_, &features);
  // Games seldom ask for it, and it changes vertex fetches.
  features.features.robustBufferAccess = as_translation_layer || kind == Kind::robust_compute;
  compute.robustness.robustBufferAccess2 &= features.features.robustBufferAccess;

  std::vector<const char*> extensions = available_extensions(gpu_, kWantedExtensions);
  if (as_translation_layer) {
    for (const char* name : available_extensions(gpu_, kTranslationExtensions)) extensions.push_back(name);
    extra_buffer_usage_ = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
                          VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  if (computes) {
    for (const char* name : available_extensions(gpu_, kComputeExtensions)) extensions.push_back(name);
    extra_buffer_usage_ = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(gpu_, &info, nullptr, &device_), "vkCreateDevice");
}

Device::~Device() {
  release();
  vkDestroyCommandPool(device_, pool_, nullptr);
  vkDestroyDevice(device_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

void Device::release() {
  for (; !releases_.empty(); releases_.pop_back()) releases_.back()();
  images_.clear();
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(gpu_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((requirements.memoryTypeBits >> type & 1) != 0 && (~memory.memoryTypes[type].propertyFlags & properties) == 0) {
      const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                                VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
      return create(vkAllocateMemory, vkFreeMemory,
                    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, extra_buffer_usage_ != 0 ? &addressed : nullptr,
                     requirements.size, type});
    }
  }
  throw std::runtime_error("the GPU has no suitable memory");
}

Buffer Device::buffer(std::span<const uint8_t> contents) {
  constexpr VkBufferUsageFlags kEveryUse = 2 * VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT - 1;
  VkBuffer handle = create(vkCreateBuffer, vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            .size = contents.size(),
                            .usage = kEveryUse | extra_buffer_usage_});
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device_, handle, &requirements);
  VkDeviceMemory memory =
      allocate(requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device_, handle, memory, 0), "vkBindBufferMemory");
  void* mapped = nullptr;
  check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  std::memcpy(mapped, contents.data(), contents.size());
  return {handle, {static_cast<uint8_t*>(mapped), contents.size()}};
}

Image& Device::image(const ImageSpec& spec) {
  const bool is_cube = spec.type == VK_IMAGE_VIEW_TYPE_CUBE || spec.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  VkImage handle = create(vkCreateImage, vkDestroyImage,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
                           .imageType = image_type(spec.type),
                           .format = spec.format,
                           .extent = {spec.width, spec.height, spec.depth},
                           .mipLevels = spec.levels,
                           .arrayLayers = spec.layers,
                           .samples = spec.samples,
                           .tiling = spec.tiling,
                           .usage = usage_of(gpu_, spec)});
  VkMemoryRequirements requirements;
  vkGetImageMemoryRequirements(device_, handle, &requirements);
  check(vkBindImageMemory(device_, handle, allocate(requirements, 0), 0), "vkBindImageMemory");
  return images_.emplace_back(Image{spec, handle, aspects_of(spec.format)});
}

VkImageView Device::view(const Image& image, VkImageViewType type, const VkImageSubresourceRange& range,
                         const VkComponentMapping& swizzle) {
  return create(
      vkCreateImageView, vkDestroyImageView,
      {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image.handle, type, image.format, swizzle, range});
}

void wait_for_earlier_work(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAnyAccess, kAnyAccess};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

void Device::name(VkPipeline pipeline, const char* text) const {
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                           VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(pipeline), text};
  check(vkSetDebugUtilsObjectNameEXT(device_, &info), "vkSetDebugUtilsObjectNameEXT");
}

void Device::submit(const std::function<void(VkCommandBuffer)>& record) {
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  record(commands_);
  wait_for_earlier_work(commands_);
  check(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
  check(vkQueueWaitIdle(queue_), "vkQueueWaitIdle");
}

void Device::upload(Image& image, uint32_t level, std::span<const uint8_t> bytes) {
  const Buffer source = buffer(bytes);
  const VkBufferImageCopy region = whole_level(image, level, 0);
  submit([&](VkCommandBuffer commands) {
    image.change_layout(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(commands, source.handle, image.handle, image.layout, 1, &region);
  });
}

std::span<const uint8_t> Device::download(Image& image, uint32_t level, VkImageAspectFlags aspect) {
  const Buffer destination = buffer(std::vector<uint8_t>(level_bytes(image, level, aspect)));
  const VkBufferImageCopy region = whole_level(image, level, aspect);
  submit([&](VkCommandBuffer commands) {
    image.change_layout(commands, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    vkCmdCopyImageToBuffer(commands, image.handle, image.layout, destination.handle, 1, &region);
  });
  return destination.bytes;
}

}  // namespace vkgraft::offscreen
