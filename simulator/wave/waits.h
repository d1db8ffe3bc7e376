#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "compiler/isa/fields.h"
#include "compiler/isa/operand.h"
#include "simulator/wave/lanes.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator {

// Operations of one queue finish in order. Queues that share a counter finish in any order among each other.
enum class Queue : uint8_t {
  vector_memory,
  store,
  lds,
  gds,
  color_export,
  position_export,
  other_export,
  gds_read,
  parameter_load,
  count
};

// What a wave has started and not waited for. The simulator performs each operation at once, and keeps its
// registers off limits until a wait proves that hardware would have finished it.
class Waits {
 public:
  void reset(Generation generation);

  // Starts an operation, which is done at the modelled time `ready`.
  void begin(Queue queue, uint64_t ready, LoadPath path = LoadPath::memory);
  // The operation just begun writes these lanes, or reads them late.
  void will_write(unsigned vgpr, LaneMask lanes);
  void will_read(unsigned vgpr, LaneMask lanes);
  void begin_scalar_load(unsigned first, unsigned count, uint64_t ready);

  // Returns the modelled time at which the wait ends.
  uint64_t wait(isa::WaitCounts counts);
  void wait_for_stores(uint32_t outstanding) { leave_at_most(Queue::store, outstanding); }

  void check_read(unsigned vgpr, LaneMask lanes) const {
    if ((loading_[vgpr] & lanes) != 0) report(vgpr, lanes, "read");
  }
  void check_write(unsigned vgpr, LaneMask lanes) const {
    if ((loading_[vgpr] | in_use_[vgpr]) != 0) check_claims(vgpr, lanes);
  }
  void check_scalar(unsigned code, const char* access) const {
    if (scalar_loading_[code]) report_scalar(code, access);
  }
  void check_exec_write() const;

  uint32_t issued(Queue queue) const { return issued_[index(queue)]; }
  uint32_t finished(Queue queue) const { return finished_[index(queue)]; }

 private:
  struct Claim {
    Queue queue = Queue::vector_memory;
    LoadPath path = LoadPath::memory;
    bool writes = false;
    uint8_t vgpr = 0;
    uint32_t number = 0;  // In its queue, from 1.
    LaneMask lanes = 0;
    uint64_t ready = 0;
  };

  static constexpr size_t index(Queue queue) { return static_cast<size_t>(queue); }
  bool leave_at_most(Queue queue, uint32_t outstanding);
  uint64_t release_claims();
  void check_claims(unsigned vgpr, LaneMask lanes) const;
  [[noreturn]] void report(unsigned vgpr, LaneMask lanes, const char* access) const;
  [[noreturn]] static void report(const Claim& claim, const char* access);
  [[noreturn]] static void report_scalar(unsigned code, const char* access);

  std::array<uint32_t, static_cast<size_t>(Queue::count)> issued_{}, finished_{};
  bool loads_hold_all_lanes_ = false;  // Against the ALU, even those that they do not write.
  Claim current_;
  std::vector<Claim> claims_;
  std::array<LaneMask, isa::kVgprCount> loading_{}, in_use_{};  // The claims, by register.
  std::bitset<isa::code(isa::Reg::zero)> scalar_loading_;
  uint64_t scalar_ready_ = 0;
};

}  // namespace vkgraft::simulator
