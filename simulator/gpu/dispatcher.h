#pragma once

#include <array>
#include <cstdint>

#include "simulator/gpu/gpu.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator {

// Turns a dispatch packet and the compute registers into workgroups.
class Dispatcher {
 public:
  using Extent = std::array<uint32_t, 3>;

  Dispatcher(Gpu& gpu, const Registers& registers) : gpu_(gpu), registers_(registers), group_(gpu) {}

  // `end` is the packet's three dimensions, `initiator` its COMPUTE_DISPATCH_INITIATOR.
  void run(Extent end, uint32_t initiator);

 private:
  ShaderSetup shader_setup(uint32_t initiator) const;
  void run_group(const ShaderSetup& shader, const Extent& id, const Extent& size);
  void set_scalar_inputs(Wave wave, const Extent& id, unsigned wave_count);
  void set_local_ids(Wave wave, const Extent& size, LaneMask lanes);

  Gpu& gpu_;
  const Registers& registers_;
  WaveGroup group_;
  StageHooks hooks_;
};

}  // namespace vkgraft::simulator
