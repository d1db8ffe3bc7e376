// Draws a lit, multisampled torus without a window, and writes it to a PNG file.
#include <cstdio>

#include "samples/offscreen/pass.h"
#include "samples/offscreen/picture.h"

namespace {

using namespace vkgraft::offscreen;

constexpr uint32_t kSize = 320;
constexpr uint32_t kRings = 64, kSides = 32;  // As in torus.vert.

void draw_torus(const std::string& path) {
  Device device;
  const auto image = [&](VkFormat format, VkSampleCountFlagBits samples) {
    return &device.image({.format = format, .width = kSize, .height = kSize, .samples = samples});
  };
  Pass pass;
  pass.vertex_shader = {
#include "torus.vert.inc"
  };
  pass.fragment_shader = {
#include "torus.frag.inc"
  };
  pass.colours = {image(VK_FORMAT_R8G8B8A8_SRGB, VK_SAMPLE_COUNT_4_BIT)};
  pass.depth_stencil = image(VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_4_BIT);
  pass.resolve = image(VK_FORMAT_R8G8B8A8_SRGB, VK_SAMPLE_COUNT_1_BIT);
  pass.clear_colour = {.float32 = {0.02f, 0.03f, 0.05f, 1}};
  pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  pass.draw = [](VkCommandBuffer commands) { vkCmdDraw(commands, 2 * (kSides + 1), kRings, 0, 0); };
  run(device, pass);
  write_png(device, *pass.resolve, path);
  std::printf("drew %u triangles into %s\n", 2 * kSides * kRings, path.c_str());
}

}  // namespace

int main(int argc, char** argv) { return picture_main(argc, argv, draw_torus); }
