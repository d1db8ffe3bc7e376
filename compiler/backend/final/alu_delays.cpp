#include "compiler/backend/final/alu_delays.h"

#include <algorithm>

#include "compiler/isa/cost.h"
#include "compiler/isa/registers.h"

namespace vkgraft::backend::final {
namespace {

using isa::AluDelay;
using isa::Instruction;
using isa::Opcode;

// By Pipe: the delay for a distance of one, and the longest distance that has one.
constexpr AluDelay kNearest[] = {AluDelay::valu1, AluDelay::trans1, AluDelay::salu1};
constexpr unsigned kDelayReach[] = {4, 3, 3};
constexpr unsigned kOutOfReach = 5;

// A select gets its mask straight from the comparison.
bool forwards_masks(const Instruction& in) {
  return in.opcode == Opcode::v_cndmask_b32 || in.opcode == Opcode::v_cndmask_b16 ||
         in.second_opcode == Opcode::v_cndmask_b32;
}

}  // namespace

AluDelays::Delays AluDelays::wait_for_sources(const Instruction& instruction) {
  const bool is_vector = isa::is_valu(instruction.encoding);
  unsigned distances[kPipeCount] = {kOutOfReach, kOutOfReach, kOutOfReach};
  uint32_t start = now_;
  isa::for_each_read(instruction, wave_size_, [&](unsigned reg) {
    const Result& result = results_[reg];
    if (result.ready <= now_) return;
    const bool is_vector_mask = result.pipe != kScalar && reg < isa::code(isa::Reg::v0);
    if (is_vector_mask && is_vector && forwards_masks(instruction)) return;
    start = std::max(start, result.ready);
    // The scalar unit waits for the vector ALU without holding anything up.
    if (is_vector_mask && !is_vector) return;
    const unsigned distance =
        result.pipe == kScalar ? result.ready - now_ : static_cast<uint16_t>(issued_[result.pipe] - result.number);
    distances[result.pipe] = std::min(distances[result.pipe], distance);
  });
  Delays delays;
  if (start == now_) return delays;
  now_ = start;
  for (const Pipe pipe : {kScalar, kVector, kTranscendental}) {
    if (distances[pipe] > kDelayReach[pipe]) continue;
    delays = {static_cast<AluDelay>(static_cast<unsigned>(kNearest[pipe]) + distances[pipe] - 1), delays.first};
  }
  return delays;
}

AluDelays::Delays AluDelays::issue(const Instruction& instruction) {
  const isa::Cost cost = isa::cost(instruction);
  if (cost.latency == 0) {
    // Vector memory instructions and exports wait for the ALU by themselves.
    if (instruction.encoding > isa::Format::ldsdir || instruction.modifiers.wait_vdst == 0) drain();
    ++now_;
    return {};
  }
  const Delays delays = all_ready_ > now_ ? wait_for_sources(instruction) : Delays{};
  const Pipe pipe = cost.unit == isa::Unit::scalar                          ? kScalar
                    : instruction.info().cost == isa::CostClass::valu_trans ? kTranscendental
                                                                            : kVector;
  const Result result{now_ + cost.latency, issued_[pipe]++, pipe};
  if (pipe == kTranscendental) ++issued_[kVector];
  isa::for_each_write(instruction, wave_size_, [&](unsigned reg) { results_[reg] = result; });
  all_ready_ = std::max(all_ready_, result.ready);
  now_ += isa::issue_cycles(instruction, wave_size_, isa::Generation::gfx11);
  return delays;
}

}  // namespace vkgraft::backend::final
