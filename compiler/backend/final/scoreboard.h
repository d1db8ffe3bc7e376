// The memory operations that may be in flight at one point of a program, and the registers they hold.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/final/code.h"
#include "compiler/isa/registers.h"

namespace vkgraft::backend::final {

// Those before `gds_read` have yet to write their registers; the others have yet to read them.
enum class Event : uint8_t {
  vector_load,
  sample,
  lds,
  gds,
  scalar_load,
  lds_direct,
  gds_read,
  export_colour,
  export_position,
  export_primitive,
  export_parameter,  // or, on GFX11, of a dual-source colour
  count,
};

// A scoreboard in a form that is small and can be merged where control flow joins.
struct InFlight {
  struct Hold {
    Event event;
    uint8_t age;  // the fewest operations issued since that complete after it
    uint16_t reg;
  };
  std::vector<Hold> holds;    // sorted by event, then register
  uint8_t busy_counters = 0;  // a bit for each Counter that may be above zero
};

class Scoreboard {
 public:
  explicit Scoreboard(unsigned wave_size) : wave_size_(wave_size) {}

  void load(const InFlight& state);
  // Makes `state` cover this scoreboard too. Returns whether that changed it.
  bool merge_into(InFlight& state);

  // Tightens `wait` to what the instruction's registers need.
  void require(const isa::Instruction& instruction, Wait& wait) const;
  // Tightens `wait` to zero on the counter, unless that is known to be zero.
  void require_idle(Counter counter, Wait& wait) const;
  bool is_busy(Counter counter) const { return (busy_counters_ >> counter & 1) != 0; }
  bool is_exporting() const { return holding_events_ >> static_cast<unsigned>(Event::export_colour) != 0; }

  void complete(const Wait& wait);
  void issue(const isa::Instruction& instruction);
  void issue(Event event, isa::Operand held);

 private:
  static constexpr unsigned kEvents = static_cast<unsigned>(Event::count);

  uint8_t age(unsigned event, unsigned reg) const;
  void require_register(unsigned reg, unsigned events, Wait& wait) const;
  void hold(Event event, isa::Operand operand);
  void hold(unsigned event, unsigned reg, uint32_t stamp);

  unsigned wave_size_;
  uint8_t busy_counters_ = 0;
  uint16_t holding_events_ = 0;                   // a bit for each event that may hold a register
  uint16_t holders_[isa::kRegCodeCount] = {};     // by register: a bit for each event that holds it
  isa::RegisterSet held_[kEvents];                // the same, by event
  uint32_t issued_[kEvents] = {};                 // by queue
  uint32_t stamps_[kEvents][isa::kRegCodeCount];  // where held: the queue's count at issue
  std::vector<InFlight::Hold> merged_;
};

}  // namespace vkgraft::backend::final
