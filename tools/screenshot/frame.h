#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string>
#include <vector>

namespace vkgraft::screenshot {

// A presented image, tightly packed.
struct Frame {
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkExtent2D extent{};
  std::vector<uint32_t> pixels;
};

bool can_write(VkFormat format);

// Replaces the file at once, so a program that is killed leaves a whole picture. Throws if it cannot.
void write_png(const Frame& frame, const std::string& path);

}  // namespace vkgraft::screenshot
