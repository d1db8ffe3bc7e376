#include <algorithm>
#include <bit>

#include "compiler/ir/builder.h"
#include "compiler/ir/fold.h"

// What the builder knows of each integer: an upper bound and a count of low zero bits, from those of its operands.
namespace vkgraft::ir {
namespace {

constexpr uint32_t kUnknown = UINT32_MAX;

uint64_t fill_below(uint64_t bound) { return bound == 0 ? 0 : UINT64_MAX >> std::countl_zero(bound); }

uint32_t builtin_bound(BuiltinAccess access, const ShaderFacts& facts) {
  const auto& size = facts.workgroup_size;
  switch (access.builtin) {
    case Builtin::local_id: return size[access.component % size.size()] - 1;
    case Builtin::local_index: return facts.invocations() - 1;
    default: return kUnknown;
  }
}

}  // namespace

Builder::Known Builder::deduce(Value value) const {
  const Instruction& instruction = function_[value];
  const uint64_t all_ones = bit_mask(instruction.type);
  const unsigned width = bit_size(instruction.type);
  const auto known = [&](uint64_t bound, unsigned zeros = 0) {
    return Known{static_cast<uint32_t>(std::min(bound, all_ones)), static_cast<uint8_t>(std::min(zeros, width))};
  };
  const Value* operands = function_.operand_pool.data() + instruction.first_operand;
  const auto bound = [&](unsigned position) -> uint64_t { return upper_bound(operands[position]); };
  const auto zeros = [&](unsigned position) { return trailing_zeros(operands[position]); };
  const auto is_positive = [&](unsigned position) { return bound(position) <= all_ones / 2; };
  const auto least_shift = [&]() -> unsigned { return is_constant(operands[1]) ? bound(1) & (width - 1) : 0; };

  switch (instruction.op) {
    case Op::constant: return known(instruction.payload, std::countr_zero(instruction.payload));
    case Op::zext:
    case Op::trunc: return known(bound(0), zeros(0));
    case Op::select: return known(std::max(bound(1), bound(2)), std::min(zeros(1), zeros(2)));
    case Op::iadd: return known(bound(0) + bound(1), std::min(zeros(0), zeros(1)));
    case Op::isub: return known(kUnknown, std::min(zeros(0), zeros(1)));
    case Op::imul:
    case Op::umul24: return known(bound(0) * bound(1), zeros(0) + zeros(1));
    case Op::umul_high: return known(bound(0) * bound(1) >> width);
    case Op::umin: return known(std::min(bound(0), bound(1)));
    case Op::imin: return known(is_positive(0) && is_positive(1) ? std::min(bound(0), bound(1)) : kUnknown);
    case Op::umax: return known(std::max(bound(0), bound(1)));
    case Op::imax:
      if (!is_positive(0) && !is_positive(1)) return known(kUnknown);
      return known(std::min(std::max(bound(0), bound(1)), all_ones / 2));
    case Op::usub_sat: return known(bound(0));
    case Op::bit_and: return known(std::min(bound(0), bound(1)), std::max(zeros(0), zeros(1)));
    case Op::bit_or:
    case Op::bit_xor:
      return known(std::min(fill_below(bound(0) | bound(1)), bound(0) + bound(1)), std::min(zeros(0), zeros(1)));
    case Op::shl: return known(bound(1) < width ? bound(0) << bound(1) : kUnknown, zeros(0) + least_shift());
    case Op::lshr:
      return known(bound(0) >> least_shift(),
                   is_constant(operands[1]) ? zeros(0) - std::min(zeros(0), least_shift()) : 0);
    case Op::ubfe:
      return known(std::min(bound(0) >> least_shift(), (uint64_t{1} << std::min<uint64_t>(bound(2), 31)) - 1));
    case Op::bit_count: return known(bit_size(type(operands[0])));
    case Op::lane_index:
    case Op::mask_count: return known(function_.facts.wave_size - 1);
    case Op::read_first:
    case Op::assume_uniform: return known(bound(0), zeros(0));
    case Op::builtin: return known(builtin_bound(instruction.as<BuiltinAccess>(), function_.facts));
    case Op::argument: {
      const uint32_t promised = instruction.as<Argument>().upper_bound;
      return known(promised != 0 ? promised : kUnknown);
    }
    default: return known(kUnknown);
  }
}

}  // namespace vkgraft::ir
