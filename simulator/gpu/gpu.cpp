#include "simulator/gpu/gpu.h"

#include "simulator/wave/code_cache.h"

namespace vkgraft::simulator {
namespace {

constexpr uint64_t kDefaultStepLimit = 100'000'000;

}  // namespace

Gpu::Gpu() : code(std::make_unique<CodeCache>(memory)), step_limit(kDefaultStepLimit) {}
Gpu::~Gpu() = default;

}  // namespace vkgraft::simulator
