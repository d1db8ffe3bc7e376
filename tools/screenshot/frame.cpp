#include "tools/screenshot/frame.h"

#include <png.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>
#include <stdexcept>

namespace vkgraft::screenshot {
namespace {

// Where the top eight bits of red, green and blue lie in a pixel.
using Shifts = std::array<unsigned, 3>;

std::optional<Shifts> shifts_of(VkFormat format) {
  switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB: return Shifts{0, 8, 16};
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB: return Shifts{16, 8, 0};
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32: return Shifts{2, 12, 22};
    case VK_FORMAT_A2R10G10B10_UNORM_PACK32: return Shifts{22, 12, 2};
    default: return {};
  }
}

}  // namespace

bool can_write(VkFormat format) { return shifts_of(format).has_value(); }

void write_png(const Frame& frame, const std::string& path) {
  const Shifts shifts = shifts_of(frame.format).value_or(Shifts{});
  std::vector<uint8_t> colours;
  colours.reserve(frame.pixels.size() * shifts.size());
  for (const uint32_t pixel : frame.pixels) {
    for (const unsigned shift : shifts) colours.push_back(pixel >> shift);
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = frame.extent.width,
                  .height = frame.extent.height,
                  .format = PNG_FORMAT_RGB};
  const std::string partial = path + ".part" + std::to_string(getpid());
  if (png_image_write_to_file(&image, partial.c_str(), 0, colours.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + image.message);
  }
  if (std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    std::remove(partial.c_str());
    throw std::runtime_error("cannot write " + path + ": " + reason);
  }
}

}  // namespace vkgraft::screenshot
