// The clears, copies, blits and resolves that RADV does with shaders and draws of its own.
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

void transfer(Scene& scene, Image& from, Image& to, const std::function<void(VkCommandBuffer)>& record) {
  scene.device.submit([&](VkCommandBuffer commands) {
    from.change_layout(commands, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    to.change_layout(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    record(commands);
  });
}

void copy_levels(Scene& scene, Image& from, Image& to) {
  transfer(scene, from, to, [&](VkCommandBuffer commands) {
    for (uint32_t level = 0; level < from.levels; ++level) {
      const VkImageSubresourceLayers layers{from.first_aspect(), level, 0, from.layers};
      const VkImageCopy region{layers, {}, layers, {}, from.extent(level)};
      vkCmdCopyImage(commands, from.handle, from.layout, to.handle, to.layout, 1, &region);
    }
  });
}

// The driver reaches these levels through uncompressed views with another extent, address and level.
void odd_compressed_chains(Scene& scene) {
  for (const ImageSpec& spec :
       {ImageSpec{VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 22, 22, 1, 1, 5},
        ImageSpec{VK_FORMAT_BC3_UNORM_BLOCK, 83, 45, 1, 3, 7}, ImageSpec{VK_FORMAT_BC7_UNORM_BLOCK, 530, 138, 1, 2, 10},
        ImageSpec{VK_FORMAT_BC4_UNORM_BLOCK, 1030, 22, 1, 1, 11}}) {
    ImageSpec layered = spec;
    layered.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    Image& copy = scene.device.image(layered);
    copy_levels(scene, scene.random_image(spec), copy);
    // The last texels of each level are the ones that a wrong extent loses.
    Pass pass = scene.pass(kFullScreen, R"(
      layout(binding = 0) uniform sampler2DArray source;
      layout(location = 0) out vec4 result;
      void main() {
        ivec2 p = ivec2(gl_FragCoord.xy);
        int level = p.y % textureQueryLevels(source);
        ivec3 size = max(textureSize(source, 0) >> ivec3(level, level, 0), 1), any = ivec3(noise(p.x + 32 * p.y).xyz * size);
        result = texelFetch(source, p.x < 16 ? any : max(size - 1 - ivec3(p.x % 4, p.x / 4 % 4, p.y % 2), 0), level);
      })",
                           {.format = kFloats});
    pass.resources = {scene.sampled(copy)};
    scene.draw_and_report("width " + std::to_string(spec.width), pass, {0.02});
    if (spec.width < 100) scene.report("blocks of width " + std::to_string(spec.width), copy);
  }
}

void copies(Scene& scene) {
  for (const ImageSpec& spec :
       {ImageSpec{VK_FORMAT_R8_UNORM, 150, 70, 1, 2, 8}, ImageSpec{VK_FORMAT_D16_UNORM, 19, 33, 1, 2, 3},
        ImageSpec{.format = VK_FORMAT_R16G16_UINT,
        .width = 13,
        .height = 21,
        .depth = 9,
        .levels = 4,
        .type = VK_IMAGE_VIEW_TYPE_3D},
        ImageSpec{.width = 67, .height = 5, .tiling = VK_IMAGE_TILING_LINEAR}}) {
    Image& copy = scene.device.image(spec);
    copy_levels(scene, scene.random_image(spec), copy);
    scene.report("width " + std::to_string(spec.width), copy);
  }
}

void clears(Scene& scene) {
  Image& colour = scene.random_image({.width = 40, .height = 23, .layers = 3, .levels = 3});
  Image& depth = scene.random_image({.format = VK_FORMAT_D32_SFLOAT, .width = 9, .height = 20, .levels = 2});
  const VkClearColorValue value{.float32 = {0.2f, 0.4f, 0.6f, 1}};
  scene.device.submit([&](VkCommandBuffer commands) {
    for (Image* image : {&colour, &depth}) image->change_layout(commands, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    const VkImageSubresourceRange colours{colour.aspects, 1, 2, 1, 2}, depths{depth.aspects, 1, 1, 0, 1};
    const VkClearDepthStencilValue far{0.625, 0};
    vkCmdClearColorImage(commands, colour.handle, colour.layout, &value, 1, &colours);
    vkCmdClearDepthStencilImage(commands, depth.handle, depth.layout, &far, 1, &depths);
  });
  scene.report("depth", depth);

  Pass pass = scene.pass(kFullScreen, "");
  pass.colours = {&colour};
  pass.clears = false;
  pass.draw = [&](VkCommandBuffer commands) {
    const VkClearAttachment attachment{VK_IMAGE_ASPECT_COLOR_BIT, 0, {value}};
    const VkClearRect rectangle{{{3, 5}, {18, 9}}, 1, 2};
    vkCmdClearAttachments(commands, 1, &attachment, 1, &rectangle);
  };
  scene.draw_and_report("colour", pass);
}

void blits(Scene& scene) {
  Image& source = scene.random_image({.format = kFloats, .width = 13, .height = 9});
  for (const VkFilter filter : {VK_FILTER_NEAREST, VK_FILTER_LINEAR}) {
    Image& target = scene.random_image({.format = kFloats, .width = 40, .height = 40, .levels = 2});
    const VkImageBlit region{
        {source.aspects, 0, 0, 1}, {{0, 0, 0}, {13, 9, 1}}, {target.aspects, 1, 0, 1}, {{19, 2, 0}, {2, 19, 1}}};
    transfer(scene, source, target, [&](VkCommandBuffer commands) {
      vkCmdBlitImage(commands, source.handle, source.layout, target.handle, target.layout, 1, &region, filter);
    });
    scene.report("filter " + std::to_string(filter), target, {0.008});
  }
}

// A whole image resolves in the colour block, and a part in a shader that must look FMASK up.
void resolves(Scene& scene) {
  Pass pass = scene.pass(scattered(), kPassColour, {.format = kFloats, .samples = VK_SAMPLE_COUNT_4_BIT});
  pass.draw = Scene::vertices(15);
  scene.draw(pass);
  Image& copy = scene.device.image(*pass.colours[0]);
  copy_levels(scene, *pass.colours[0], copy);
  for (Image* source : {pass.colours[0], &copy}) {
    for (const int32_t offset : {0, 5}) {
      Image& target = scene.random_image({kFloats});
      const VkImageSubresourceLayers layers{target.aspects, 0, 0, 1};
      const VkImageResolve region{layers, {offset, 0, 0}, layers, {0, offset, 0}, {32u - offset, 32u - offset, 1}};
      transfer(scene, *source, target, [&](VkCommandBuffer commands) {
        vkCmdResolveImage(commands, source->handle, source->layout, target.handle, target.layout, 1, &region);
      });
      scene.report((source == &copy ? "a copy, offset " : "offset ") + std::to_string(offset), target, {0.003, 0.004});
    }
  }
}

}  // namespace

std::vector<SceneEntry> transfer_scenes() {
  return {{"odd_compressed_chains", odd_compressed_chains},
          {"copies", copies},
          {"clears", clears},
          {"blits", blits},
          {"resolves", resolves}};
}

}  // namespace vkgraft::test
