#pragma once

// How a program talks to the preloaded simulator. Look the functions up with dlsym(RTLD_DEFAULT, ...).
//
//   VKGRAFT_SIM_NO_EXECUTE=1        submissions complete at once and run nothing
//   VKGRAFT_SIM_STEP_LIMIT=N        instructions that one wave may execute
//   VKGRAFT_SIM_ON_FAULT=continue   a fault ends its submission, not the process, and waits in the report

#include <cstdint>

namespace vkgraft::simulator {

// After a fault the process ends with this status and a message on stderr, unless it asked to continue.
inline constexpr int kFaultExitStatus = 86;

enum class Outcome : uint32_t { ok, violation, unmodelled, step_limit };

// What the calling thread's submissions did since it last took a report. A submission runs inside vkQueueSubmit,
// on the thread that makes it, unless it waits for a timeline value that is not signalled yet.
struct Report {
  Outcome outcome = Outcome::ok;  // Of the first fault.
  char message[1024] = {};
  uint64_t modelled_cycles = 0;  // Summed over all waves.
  uint64_t instructions = 0;
  uint64_t compute_waves = 0;
  uint64_t vertex_waves = 0;
  uint64_t fragment_waves = 0;
};

inline constexpr const char* kTakeReportSymbol = "vkgraft_simulator_take_report";
using TakeReportFunction = void (*)(Report*);

}  // namespace vkgraft::simulator
