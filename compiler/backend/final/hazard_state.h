// What recent instructions have left in GFX11's ALU pipelines, as far as hazards go. docs/hardware.md has the rules.
#pragma once

#include <cstdint>

#include "compiler/backend/final/scalar_liveness.h"
#include "compiler/isa/instruction.h"

namespace vkgraft::backend::final {

// A set of VGPRs in one word. Those that are 64 apart share a bit, which can only cause a needless wait.
using VgprSet = uint64_t;

inline bool is_transcendental(const isa::Instruction& instruction) {
  const isa::CostClass cost = instruction.info().cost;
  return cost == isa::CostClass::valu_trans || cost == isa::CostClass::valu_double_trans;
}

// The registers of one instruction.
struct Footprint {
  VgprSet vector_reads = 0;
  VgprSet vector_writes = 0;
  ScalarSet scalar_reads = 0;  // SGPRs, vcc and m0; not exec
  ScalarSet scalar_writes = 0;

  explicit Footprint(const isa::Instruction& instruction);
};

// Every member only grows when paths are merged, and a larger state never needs fewer waits.
class HazardState {
 public:
  explicit HazardState(unsigned wave_size) : is_wave64_(wave_size == 64) {}

  // Makes this state cover `other` too. Returns whether that changed it.
  bool merge(const HazardState& other);

  // Tightens `wait` to what the instruction needs before it.
  void require(const isa::Instruction& instruction, const Footprint& footprint, isa::Dependencies& wait) const;
  // The same for code that we do not know.
  void require_all(isa::Dependencies& wait) const;

  void complete(const isa::Dependencies& wait);
  void issue(const isa::Instruction& instruction, const Footprint& footprint);

  bool has_vector_work() const { return has_vector_work_; }
  bool follows_cmpx() const { return follows_cmpx_; }
  bool holds_lane_mask() const { return lane_masks_ != 0; }

  bool operator==(const HazardState&) const = default;

 private:
  // These count vector ALU instructions: a hazard is over once that many lie between its two ends.
  static constexpr unsigned kTranscendentalDistance = 6;
  static constexpr unsigned kWriteDistance = 3;
  static constexpr unsigned kReadDistance = 5;

  struct SlowResult {
    VgprSet registers = 0;
    unsigned distance_left = 0;
    bool operator==(const SlowResult&) const = default;
  };

  // Results from just before and just after a scalar write of exec.
  struct SplitResults {
    VgprSet before = 0;
    VgprSet after = 0;
    bool operator==(const SplitResults&) const = default;
  };

  // All of it is forgotten when the vector ALU runs empty. Index i of an array is for i instructions ago.
  struct VectorResults {
    SlowResult transcendental[2];  // the last, and the one before
    VgprSet recent[kWriteDistance] = {};
    VgprSet before_exec[kWriteDistance] = {};
    SplitResults split[kReadDistance];
    unsigned split_distance_left = 0;  // zero: `before_exec` and `split` are empty
    bool operator==(const VectorResults&) const = default;
  };

  bool reads_split_results(const isa::Instruction& instruction, VgprSet reads) const;
  void require_mask_writes(ScalarSet reads, bool is_vector, isa::Dependencies& wait) const;
  void issue_vector(const isa::Instruction& instruction, const Footprint& footprint);
  void issue_wave64_vector(const isa::Instruction& instruction, const Footprint& footprint);
  void issue_scalar(const isa::Instruction& instruction, const Footprint& footprint);

  ScalarSet lane_masks_ = 0;  // read as a mask by the last vector instruction that read any SGPR
  ScalarSet masks_written_by_scalar_ = 0;
  ScalarSet masks_written_by_vector_ = 0;
  VectorResults results_;
  VgprSet used_by_memory_ = 0;  // since the last vector ALU instruction or export
  bool has_vector_work_ = false;
  bool follows_cmpx_ = false;
  bool is_wave64_;
};

}  // namespace vkgraft::backend::final
