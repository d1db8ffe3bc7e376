#include "tools/screenshot/reader.h"

#include <cstring>
#include <stdexcept>

#define NEXT(name) VKGRAFT_NEXT(device_, name)

namespace vkgraft::screenshot {
namespace {

void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("cannot copy a frame: VkResult " + std::to_string(result));
}

// Cached memory is far quicker to read.
uint32_t readable_memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed) {
  constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkMemoryPropertyFlags wanted : {kVisible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kVisible}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw std::runtime_error("the GPU has no memory that the host can read");
}

}  // namespace

Reader::Reader(const NextDevice& device, const VkPhysicalDeviceMemoryProperties& memory, VkExtent2D extent)
    : device_(device), memory_types_(memory), extent_(extent) {}

Reader::~Reader() {
  NEXT(vkDestroyCommandPool)(device_.handle, pool_, nullptr);
  NEXT(vkDestroyBuffer)(device_.handle, buffer_, nullptr);
  NEXT(vkFreeMemory)(device_.handle, memory_, nullptr);
}

void Reader::create_buffer() {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = sizeof(uint32_t) * extent_.width * extent_.height,
                                .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(NEXT(vkCreateBuffer)(device_.handle, &info, nullptr, &buffer_));
  VkMemoryRequirements needs;
  NEXT(vkGetBufferMemoryRequirements)(device_.handle, buffer_, &needs);
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                        readable_memory_type(memory_types_, needs.memoryTypeBits)};
  check(NEXT(vkAllocateMemory)(device_.handle, &allocation, nullptr, &memory_));
  check(NEXT(vkBindBufferMemory)(device_.handle, buffer_, memory_, 0));
  check(NEXT(vkMapMemory)(device_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_));
}

void Reader::prepare(uint32_t queue_family) {
  if (mapped_ == nullptr) create_buffer();
  NEXT(vkDestroyCommandPool)(device_.handle, pool_, nullptr);
  pool_ = VK_NULL_HANDLE;
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, queue_family};
  check(NEXT(vkCreateCommandPool)(device_.handle, &pool, nullptr, &pool_));
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
  check(NEXT(vkAllocateCommandBuffers)(device_.handle, &commands, &commands_));
  // The loader has not seen this object, so it lacks the table by which other layers know its device.
  std::memcpy(commands_, device_.handle, sizeof(void*));
}

void Reader::record(VkImage image) {
  const auto change_layout = [&](VkImageLayout from, VkImageLayout to) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT};
    const VkImageMemoryBarrier layout{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      nullptr,
                                      memory.srcAccessMask,
                                      memory.dstAccessMask,
                                      from,
                                      to,
                                      VK_QUEUE_FAMILY_IGNORED,
                                      VK_QUEUE_FAMILY_IGNORED,
                                      image,
                                      {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    NEXT(vkCmdPipelineBarrier)
    (commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
     1, &memory, 0, nullptr, 1, &layout);
  };
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(NEXT(vkBeginCommandBuffer)(commands_, &begin));
  change_layout(VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = {extent_.width, extent_.height, 1}};
  NEXT(vkCmdCopyImageToBuffer)(commands_, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer_, 1, &region);
  change_layout(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  check(NEXT(vkEndCommandBuffer)(commands_));
}

std::span<const uint32_t> Reader::read(VkQueue queue, VkImage image, std::span<const VkSemaphore> waits) {
  record(image);
  const std::vector<VkPipelineStageFlags> stages(waits.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkSubmitInfo submission{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                nullptr,
                                static_cast<uint32_t>(waits.size()),
                                waits.data(),
                                stages.data(),
                                1,
                                &commands_};
  check(NEXT(vkQueueSubmit)(queue, 1, &submission, VK_NULL_HANDLE));
  NEXT(vkQueueWaitIdle)(queue);  // If the device is lost, the program's own next call says so.
  return {static_cast<const uint32_t*>(mapped_), size_t{extent_.width} * extent_.height};
}

}  // namespace vkgraft::screenshot
