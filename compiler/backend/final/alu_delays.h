// Finds where a GFX11 wave would stall for an ALU result. Unless s_delay_alu announces that, the stall holds up the
// other waves too. A wrong answer costs time only, so this follows the layout order and ignores other paths.
#pragma once

#include <cstdint>

#include "compiler/isa/instruction.h"

namespace vkgraft::backend::final {

class AluDelays {
 public:
  // One s_delay_alu has room for two. `second` is none if `first` is.
  struct Delays {
    isa::AluDelay first = isa::AluDelay::none;
    isa::AluDelay second = isa::AluDelay::none;
  };

  explicit AluDelays(unsigned wave_size) : wave_size_(wave_size) {}

  // Returns what the instruction has to wait for.
  Delays issue(const isa::Instruction& instruction);
  // All results are there, as after a wait for the ALU or a jump.
  void drain() { now_ = all_ready_ > now_ ? all_ready_ : now_; }

 private:
  enum Pipe : uint8_t { kVector, kTranscendental, kScalar, kPipeCount };

  struct Result {
    uint32_t ready = 0;
    uint16_t number = 0;  // of its instruction, among those of its pipe
    Pipe pipe = kScalar;
  };

  Delays wait_for_sources(const isa::Instruction& instruction);

  unsigned wave_size_;
  uint32_t now_ = 0;
  uint32_t all_ready_ = 0;
  uint16_t issued_[kPipeCount] = {};
  Result results_[isa::kRegCodeCount];
};

}  // namespace vkgraft::backend::final
