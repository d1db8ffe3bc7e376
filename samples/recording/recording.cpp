// Measures the CPU time of recording a draw, on a plain device and on one in an A/B test, in turns.
// Run it under the layer. It prints one line for each kind of draw: its name, then both times in nanoseconds.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

#include "samples/offscreen/pipeline.h"

namespace {

using namespace vkgraft::offscreen;

constexpr uint32_t kDraws = 4000;
constexpr int kRounds = 200;
constexpr size_t kPipelines = 32;
constexpr VkShaderStageFlags kStages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;

struct Workload {
  const char* name;
  bool pushes;
  uint32_t draws_per_bind;
};

constexpr Workload kWorkloads[] = {{"draw alone", false, kDraws},
                                   {"push, draw", true, kDraws},
                                   {"bind every 8th", true, 8},
                                   {"bind every draw", true, 1}};

double cpu_ns() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

class Recorder {
 public:
  Recorder() {
    pass_.vertex_shader = {
#include "recording.vert.inc"
    };
    pass_.fragment_shader = {
#include "recording.frag.inc"
    };
    pass_.colours = {&device_.image({})};
    const VkPushConstantRange range{kStages, 0, kPushConstantBytes};
    layout_ = device_.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                             {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &range});
    for (VkPipeline& pipeline : pipelines_) pipeline = create_pipeline(device_, pass_, layout_);
  }

  double ns_per_draw(const Workload& workload) {
    // As a game does, it calls the device's functions directly.
    const auto bind = function<PFN_vkCmdBindPipeline>("vkCmdBindPipeline");
    const auto push = function<PFN_vkCmdPushConstants>("vkCmdPushConstants");
    const auto draw = function<PFN_vkCmdDraw>("vkCmdDraw");
    double taken = 0;
    pass_.draw = [&](VkCommandBuffer commands) {
      const double start = cpu_ns();
      for (uint32_t binds = 0; binds < kDraws / workload.draws_per_bind; ++binds) {
        bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines_[binds % kPipelines]);
        for (uint32_t i = 0; i < workload.draws_per_bind; ++i) {
          if (workload.pushes) push(commands, layout_, kStages, 0, sizeof i, &i);
          draw(commands, 3, 1, 3 * i, 0);
        }
      }
      taken = cpu_ns() - start;
    };
    run(device_, pass_);
    return taken / kDraws;
  }

 private:
  template <typename Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(device_.handle(), name));
  }

  Device device_;
  Pass pass_;
  VkPipelineLayout layout_;
  std::array<VkPipeline, kPipelines> pipelines_{};
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

int main() try {
  Recorder plain;
  setenv("VKGRAFT_B", "default", 1);
  Recorder tested;
  for (const Workload& workload : kWorkloads) {
    std::vector<double> times[2];
    for (int round = 0; round < kRounds; ++round) {
      times[0].push_back(plain.ns_per_draw(workload));
      times[1].push_back(tested.ns_per_draw(workload));
    }
    std::printf("%s\t%.2f\t%.2f\n", workload.name, median(times[0]), median(times[1]));
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sample_recording: %s\n", error.what());
  return EXIT_FAILURE;
}
