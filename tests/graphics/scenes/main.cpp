// draw_scenes [--libraries] [--guard-stores] [--all-features] [--share=I/N] WHAT...
//
// Draws scenes with the first Vulkan GPU and writes their results to standard output. WHAT is a group, a scene, or a
// seed or range FIRST-LAST of the fragment shader generator. A scene that fails is named on standard error.
// A share is every Nth of those scenes, from the Ith on.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <stdexcept>

#include "simulator/control.h"
#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

constexpr std::string_view kShareOption = "--share=";

void throw_if_simulator_stopped() {
  const auto take = reinterpret_cast<simulator::TakeReportFunction>(dlsym(RTLD_DEFAULT, simulator::kTakeReportSymbol));
  simulator::Report report;
  if (take != nullptr) take(&report);
  if (report.outcome != simulator::Outcome::ok) throw std::runtime_error(report.message);
}

class Runner {
 public:
  void take(const std::string& argument) {
    if (argument == "--libraries" || argument == "--guard-stores") {
      (argument == "--libraries" ? from_libraries_ : guards_stores_) = true;
      return;
    }
    if (argument == "--all-features") {
      device_.emplace(offscreen::Kind::translation_layer);
      return;
    }
    char* rest = nullptr;
    if (argument.starts_with(kShareOption)) {
      share_ = std::strtoul(&argument[kShareOption.size()], &rest, 10);
      shares_ = *rest == '/' ? std::strtoul(rest + 1, nullptr, 10) : 0;
      if (share_ >= shares_) throw std::runtime_error("a share is I/N, with I below N");
      return;
    }
    const uint32_t first = std::strtoul(argument.c_str(), &rest, 10);
    if (rest == argument.c_str()) return draw_named(argument);
    const uint32_t last = *rest == '-' ? std::strtoul(rest + 1, nullptr, 10) : first;
    for (uint32_t seed = first; seed <= last; ++seed) {
      draw("seed " + std::to_string(seed), [&](Scene& scene) { draw_generated(scene, seed, guards_stores_); });
    }
  }

  bool has_failed() const { return has_failed_; }

 private:
  void draw_named(const std::string& name) {
    const std::pair<const char*, std::vector<SceneEntry>> groups[] = {{"geometry", geometry_scenes()},
                                                                      {"output", output_scenes()},
                                                                      {"texture", texture_scenes()},
                                                                      {"transfer", transfer_scenes()},
                                                                      {"miscompile", miscompile_scenes()},
                                                                      {"simulator", simulator_scenes()},
                                                                      {"helper_lane", helper_lane_scenes()},
                                                                      {"binding", binding_scenes()},
                                                                      {"interface", interface_scenes()},
                                                                      {"radv_binding", radv_binding_scenes()},
                                                                      {"radv_interface", radv_interface_scenes()},
                                                                      {"radv_image", radv_image_scenes()},
                                                                      {"radv_direct3d", radv_direct3d_scenes()},
                                                                      {"special", special_scenes()}};
    bool is_known = false;
    for (const auto& [group, scenes] : groups) {
      for (const SceneEntry& entry : scenes) {
        if (name != group && name != entry.name) continue;
        is_known = true;
        draw(entry.name, entry.draw);
      }
    }
    if (!is_known) throw std::runtime_error("there is no scene or group " + name);
  }

  void draw(const std::string& name, const std::function<void(Scene&)>& function) {
    if (seen_++ % shares_ != share_) return;
    if (!device_) device_.emplace();
    try {
      Scene scene(*device_, name, from_libraries_);
      function(scene);
      throw_if_simulator_stopped();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
      has_failed_ = true;
    }
    device_->release();
  }

  std::optional<offscreen::Device> device_;
  size_t share_ = 0, shares_ = 1, seen_ = 0;
  bool from_libraries_ = false;
  bool guards_stores_ = false;
  bool has_failed_ = false;
};

}  // namespace
}  // namespace vkgraft::test

int main(int argc, char** argv) try {
  vkgraft::test::Runner runner;
  for (int i = 1; i < argc; ++i) runner.take(argv[i]);
  return runner.has_failed() ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "draw_scenes: %s\n", error.what());
  return EXIT_FAILURE;
}
