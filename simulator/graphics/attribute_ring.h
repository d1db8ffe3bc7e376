// The memory through which a GFX11 vertex shader hands its parameters to the fragment stage.
#pragma once

#include <array>

#include "simulator/wave/wave.h"

namespace vkgraft::simulator::graphics {

// Finds out what a subgroup's stores mean, and checks that they are finished in time. The values themselves stay with
// the vertex stage, which knows the unwritten ones.
class AttributeRing {
 public:
  struct Slot {
    unsigned thread, parameter, channel;
  };
  // The export that lets the hardware read a parameter.
  enum class Release : uint8_t { position, primitive };

  explicit AttributeRing(const Registers& registers);

  void begin_subgroup(unsigned threads);
  // The SGPR that tells a wave where its subgroup's part is.
  uint32_t offset_word() const;
  // Faults outside that part.
  Slot store(const Wave& wave, uint64_t address);
  void release(const Wave& wave, Release by);

 private:
  static constexpr unsigned kMaxWaves = 8;

  struct Progress {
    uint32_t last_store = 0;  // Its number among the wave's stores.
    bool is_released = false;
  };

  uint64_t base_ = 0;
  unsigned vertex_parameters_ = 0, parameters_ = 0;
  unsigned threads_ = 0;
  uint32_t offset_ = 0;
  std::array<std::array<Progress, 2>, kMaxWaves> progress_{};  // By wave and Release.
};

}  // namespace vkgraft::simulator::graphics
