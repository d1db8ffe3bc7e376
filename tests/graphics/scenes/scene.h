// What a scene draws with. A scene reports its results, and the test compares them between drivers.
#pragma once

#include <random>
#include <string>

#include "samples/offscreen/pass.h"
#include "tests/graphics/scenes/result.h"
#include "tests/support/text.h"

namespace vkgraft::test {

using offscreen::Buffer;
using offscreen::Image;
using offscreen::ImageSpec;
using offscreen::Pass;
using offscreen::Resource;

constexpr VkFormat kFloats = VK_FORMAT_R32G32B32A32_SFLOAT;
constexpr VkFormat kUints = VK_FORMAT_R32G32B32A32_UINT;
constexpr auto kCombined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
constexpr Tolerance kEdges{0.003, 0.004};

// Every shader may call `vec4 noise(uint)`, which gives exact multiples of 1/256 below 1, and read `uint mode`
// unless it declares push constants of its own.

// Covers the target, with `uv` at location 0 running from 0 to 1.
extern const std::string kFullScreen;
// Scatters vertices in perspective, some beyond each side of the view, with a `colour` at location 0.
// `declarations` and `statements` are added.
std::string scattered(const std::string& declarations = "", const std::string& statements = "");
// Writes the input at location 0.
extern const std::string kPassColour;

class Scene {
 public:
  Scene(offscreen::Device& device, std::string name, bool from_libraries);

  // With one colour target of this kind.
  Pass pass(const std::string& vertex, const std::string& fragment, const ImageSpec& target = {});
  static std::vector<uint32_t> compute_shader(const std::string& body);
  void draw(const Pass& pass) { offscreen::run(device, pass); }
  static auto vertices(uint32_t count, uint32_t instances = 1) {
    return [=](VkCommandBuffer commands) { vkCmdDraw(commands, count, instances, 0, 0); };
  }

  std::vector<uint8_t> random_bytes(size_t count);
  // With random contents in every level; 32-bit floats lie between 0 and 1.
  Image& random_image(const ImageSpec& spec);
  Resource sampled(Image& image, VkSamplerCreateInfo sampler = {}, const VkComponentMapping& swizzle = {});
  Resource storage(Image& image);

  // Reports every level: floats as such, other 32-bit channels and 16-bit depth as integers, the rest by the byte.
  void report(const std::string& label, Image& image, Tolerance tolerance = {}, VkImageAspectFlags aspect = 0);
  void report(const std::string& label, const Buffer& words);
  void draw_and_report(const std::string& label, const Pass& pass, Tolerance tolerance = {});

  offscreen::Device& device;

 private:
  void write(const std::string& label, Result result, const std::vector<double>& values) const;

  std::string name_;
  bool from_libraries_;
  std::mt19937 random_;
};

struct SceneEntry {
  const char* name;
  void (*draw)(Scene&);
};

std::vector<SceneEntry> geometry_scenes();
std::vector<SceneEntry> output_scenes();
std::vector<SceneEntry> texture_scenes();
std::vector<SceneEntry> transfer_scenes();
std::vector<SceneEntry> miscompile_scenes();
// These ask the simulator, so they compare compilers only.
std::vector<SceneEntry> simulator_scenes();
// lavapipe loses helper lanes after divergence and demotion, so SwiftShader is the reference for these.
std::vector<SceneEntry> helper_lane_scenes();
// These need --all-features. Those named radv are beyond lavapipe, so ACO's code is their reference.
std::vector<SceneEntry> binding_scenes();
std::vector<SceneEntry> interface_scenes();
std::vector<SceneEntry> radv_binding_scenes();
std::vector<SceneEntry> radv_interface_scenes();
std::vector<SceneEntry> radv_image_scenes();
std::vector<SceneEntry> radv_direct3d_scenes();
// Each needs a test of its own: an option of the driver, or a module that only one compiler takes.
std::vector<SceneEntry> special_scenes();
void draw_generated(Scene& scene, uint32_t seed, bool guards_stores);

}  // namespace vkgraft::test
