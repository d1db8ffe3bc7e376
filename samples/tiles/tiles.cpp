// Draws four textured tiles without a window, and writes them to a PNG file. The pipeline is linked from libraries, so
// its shaders meet the driver's prolog and epilog, as those of DXVK do.
#include <bit>
#include <cstdio>

#include "samples/offscreen/pass.h"
#include "samples/offscreen/picture.h"

namespace {

using namespace vkgraft::offscreen;

constexpr uint32_t kSize = 128;
constexpr uint32_t kTiles = 4;

Resource patterns(Device& device) {
  Image& image = device.image({.width = 8, .height = 8, .layers = 2, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY});
  std::vector<uint8_t> texels(level_bytes(image, 0));
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = i % 4 == 3 ? 255 : 96 + i * i / 7 % 160;
  device.upload(image, 0, texels);
  const VkSamplerCreateInfo smooth{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, VK_FILTER_LINEAR,
                                   VK_FILTER_LINEAR};
  return {.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          .image = &image,
          .view = device.view(image, image.type, image.whole()),
          .sampler = device.create(vkCreateSampler, vkDestroySampler, smooth)};
}

void draw_tiles(const std::string& path) {
  Device device;
  Pass pass;
  pass.vertex_shader = {
#include "tiles.vert.inc"
  };
  pass.fragment_shader = {
#include "tiles.frag.inc"
  };
  pass.from_libraries = true;
  pass.colours = {&device.image({.width = kSize, .height = kSize})};
  pass.clear_colour = {.float32 = {0.1f, 0.1f, 0.1f, 1}};
  pass.resources = {
      {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, .buffer = device.buffer(std::vector<float>{0.3f, 0, 0, 0}).handle},
      patterns(device)};
  pass.push_constants = {std::bit_cast<uint32_t>(0.35f), std::bit_cast<uint32_t>(0.4f)};
  pass.vertex_buffers = {device.buffer(std::vector<float>{-1, -1, 1, -1, -1, 1, 1, 1}),
                         device.buffer(std::vector<uint32_t>{0xff4060ff, 0xff60ff60, 0xffff8040, 0xffffffff})};
  pass.bindings = {{0, 2 * sizeof(float), VK_VERTEX_INPUT_RATE_VERTEX},
                   {1, sizeof(uint32_t), VK_VERTEX_INPUT_RATE_INSTANCE}};
  pass.attributes = {{0, 0, VK_FORMAT_R32G32_SFLOAT}, {1, 1, VK_FORMAT_R8G8B8A8_UNORM}};
  pass.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  pass.draw = [](VkCommandBuffer commands) { vkCmdDraw(commands, 4, kTiles, 0, 0); };
  run(device, pass);
  write_png(device, *pass.colours[0], path);
  std::printf("drew %u tiles into %s\n", kTiles, path.c_str());
}

}  // namespace

int main(int argc, char** argv) { return picture_main(argc, argv, draw_tiles); }
