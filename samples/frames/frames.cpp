// A game's main loop in small, without a window: each frame is recorded anew and runs every pipeline once.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <string>

#include "samples/offscreen/compute.h"

namespace {

using namespace vkgraft::offscreen;

constexpr uint32_t kWords = 64;  // As in frames.comp.
constexpr uint32_t kHeavyFactor = 12;
constexpr uint32_t kShader[] = {
#include "frames.comp.inc"
};

struct Options {
  unsigned long frames = 400;
  unsigned long pipelines = 8;
  unsigned long rounds = 2;  // Of a light pass.
};

Options read_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; i += 2) {
    const std::string name = argv[i];
    char* end = nullptr;
    const unsigned long number = i + 1 < argc ? std::strtoul(argv[i + 1], &end, 10) : 0;
    unsigned long* target = name == "--frames"      ? &options.frames
                            : name == "--pipelines" ? &options.pipelines
                            : name == "--rounds"    ? &options.rounds
                                                    : nullptr;
    if (!target || number == 0 || *end != '\0')
      throw std::runtime_error("the options are --frames N, --pipelines N and --rounds N");
    *target = number;
  }
  return options;
}

void run_frames(const Options& options) {
  Device device;
  std::vector<uint32_t> words(kWords);
  std::iota(words.begin(), words.end(), 0);
  const Buffer buffer = device.buffer(words);
  const ComputeLayout layout = make_compute_layout(device, {{.buffer = buffer.handle}}, 0);
  std::vector<VkPipeline> pipelines(options.pipelines);
  for (uint32_t i = 0; i < pipelines.size(); ++i) {
    const uint32_t constants[] = {i, static_cast<uint32_t>(options.rounds) * (i % 4 == 3 ? kHeavyFactor : 1)};
    pipelines[i] = make_compute_pipeline(device, layout, kShader, constants);
    device.name(pipelines[i], ((i % 4 == 3 ? "heavy pass " : "light pass ") + std::to_string(i)).c_str());
  }

  for (unsigned long frame = 0; frame < options.frames; ++frame) {
    device.submit([&](VkCommandBuffer commands) {
      layout.bind(commands);
      for (VkPipeline pipeline : pipelines) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdDispatch(commands, 1, 1, 1);
        wait_for_earlier_work(commands);
      }
    });
  }
  const uint64_t checksum = std::accumulate(buffer.bytes.begin(), buffer.bytes.end(), uint64_t{0},
                                            [](uint64_t sum, uint8_t byte) { return sum * 1'000'003 + byte; });
  std::printf("%lu frames of %lu pipelines, checksum %016" PRIx64 "\n", options.frames, options.pipelines, checksum);
}

}  // namespace

int main(int argc, char** argv) try {
  run_frames(read_options(argc, argv));
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sample_frames: %s\n", error.what());
  return EXIT_FAILURE;
}
