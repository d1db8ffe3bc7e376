#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "simulator/gpu/clock.h"
#include "simulator/gpu/memory.h"
#include "simulator/gpu/packets.h"
#include "simulator/gpu/registers.h"

namespace vkgraft::simulator {

class CodeCache;

enum class Stage : uint8_t { compute, vertex, fragment };

// What the kernel reports about the device.
struct DeviceInfo {
  const Chip* chip = nullptr;    // Nothing runs without one.
  uint32_t render_backends = 0;  // Slots in an occlusion query, enabled or not.
  uint32_t enabled_render_backends_mask = 0;
  uint32_t shader_engines = 0;
  uint32_t compute_units = 0;
  uint32_t min_compute_units_per_array = 0;
  uint32_t engine_clock_khz = 0;
  uint32_t timestamp_khz = 0;
  bool truncates_conformantly = false;  // A sampler's truncation leaves layers and gathers alone.
};

// Totals since the device was opened.
struct Counters {
  uint64_t modelled_cycles = 0;  // Summed over all waves.
  uint64_t instructions = 0;
  std::array<uint64_t, 3> waves{};  // By Stage.
  uint64_t compute_invocations = 0;
  uint64_t fragments = 0;  // Lanes of fragment waves that were not helpers at launch.
  uint64_t partial_quad_derivatives = 0;
};

// The state that all engines share. One submission runs at a time, so nothing here needs a lock.
struct Gpu {
  Gpu();
  ~Gpu();

  Generation generation() const { return device.chip->shaders.generation; }

  DeviceInfo device;
  Memory memory;
  Counters counters;
  Clock clock;
  std::array<uint32_t, 16384> gds{};
  uint64_t border_colour_table = 0;  // Of the queue whose draw or dispatch is running.
  std::unique_ptr<CodeCache> code;
  uint64_t step_limit = 0;
};

// The fixed-function part of the graphics queue.
class GraphicsEngine {
 public:
  virtual ~GraphicsEngine() = default;

  // Gets every type 3 packet that the command processor does not run itself, and every EVENT_WRITE. Packets
  // that fail their predicate never arrive. False means an unknown opcode.
  virtual bool execute(Packet packet, Body body) = 0;
};

// Defined in simulator/graphics. Both arguments outlive the engine.
std::unique_ptr<GraphicsEngine> make_graphics_engine(Gpu& gpu, Registers& registers);

}  // namespace vkgraft::simulator
