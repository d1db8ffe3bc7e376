#pragma once

// How a program talks to the preloaded simulator. Look the functions up with dlsym(RTLD_DEFAULT, ...).

#include <cstdint>

namespace vkgraft::simulator {

// docs/simulator.md describes these.
inline constexpr const char* kNoExecuteVariable = "VKGRAFT_SIM_NO_EXECUTE";
inline constexpr const char* kStepLimitVariable = "VKGRAFT_SIM_STEP_LIMIT";
inline constexpr const char* kOnFaultVariable = "VKGRAFT_SIM_ON_FAULT";
inline constexpr const char* kNoiseVariable = "VKGRAFT_SIM_NOISE";
inline constexpr const char* kTraceVariable = "VKGRAFT_SIM_TRACE";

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
  uint64_t fragments = 0;  // Lanes of those waves that were not helpers at launch.
  // Samples whose level came from a quad that was only partly active, so that it may be undefined.
  uint64_t partial_quad_derivatives = 0;
};

inline constexpr const char* kTakeReportSymbol = "vkgraft_simulator_take_report";
using TakeReportFunction = void (*)(Report*);

// A vertex as the clipper gets it.
struct ExportedVertex {
  float position[4] = {};
  float clip_cull[8] = {};
  uint32_t clip_cull_mask = 0;  // The distances that the pipeline uses.
  float point_size = 1;
  uint32_t layer = 0;  // This and the viewport are set in the provoking vertex only.
  uint32_t viewport = 0;
};

// Is called, in draw order, for each primitive that the calling thread's submissions send to the clipper, the
// driver's own clears and copies included. It may change the vertices. A null observer turns this off.
using PrimitiveObserver = void (*)(void* user, ExportedVertex* vertices, uint32_t count);
inline constexpr const char* kObservePrimitivesSymbol = "vkgraft_simulator_observe_primitives";
using ObservePrimitivesFunction = void (*)(PrimitiveObserver observer, void* user);

}  // namespace vkgraft::simulator
