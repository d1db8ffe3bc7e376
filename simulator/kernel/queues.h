#pragma once

#include <amdgpu_drm.h>

#include <map>
#include <span>
#include <utility>

#include "simulator/control.h"
#include "simulator/gpu/command_processor.h"

namespace vkgraft::simulator {

// Runs command buffers on the GPU's queues, and deals with faults as the environment asks.
class Queues {
 public:
  explicit Queues(Gpu& gpu);

  void run(std::span<const drm_amdgpu_cs_chunk_ib> buffers);

  // The calling thread's.
  static Report take_report();

 private:
  void execute(std::span<const drm_amdgpu_cs_chunk_ib> buffers);
  void report(const Fault& fault) const;

  Gpu& gpu_;
  std::map<std::pair<uint32_t, uint32_t>, CommandProcessor> processors_;  // By engine type and ring.
  bool execute_ = true;
  bool continue_after_fault_ = false;
};

}  // namespace vkgraft::simulator
