#include "compiler/opt/narrow_multiply.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

bool fits_unsigned(const Builder& b, Value value) { return b.upper_bound(value) < 1 << 24; }

bool fits_signed(const Builder& b, Value value) {
  if (b.upper_bound(value) < 1 << 23) return true;
  const auto is_small = [&](Value term) {
    constexpr uint32_t kLimit = 1 << 22;
    return b.upper_bound(term) < kLimit || (b.is_constant(term) && b.upper_bound(term) > 0U - kLimit);
  };
  switch (b.op(value)) {
    case Op::constant: return b.upper_bound(value) >= 0U - (1 << 23);
    case Op::sext: return true;
    case Op::sbfe: return b.upper_bound(b.operand(value, 2)) <= 24;
    case Op::ashr: return (b.constant_bits(b.operand(value, 1)).value_or(0) & 31) >= 8;
    case Op::iadd:
    case Op::isub: return is_small(b.operand(value, 0)) && is_small(b.operand(value, 1));
    case Op::sdot4: {  // Each adds at most 2^16 to a chain that starts from zero.
      constexpr unsigned kMaxChain = 16;
      for (unsigned length = 0; length < kMaxChain && b.op(value) == Op::sdot4; ++length) value = b.operand(value, 2);
      return is_small(value);
    }
    default: return false;
  }
}

}  // namespace

Value narrow_multiply(Builder& b, Value product) {
  if (b.op(product) != Op::imul || b.type(product) != Type::b32 || !b.switches()[Switch::narrow_multiply])
    return product;
  const Value first = b.operand(product, 0);
  const Value second = b.operand(product, 1);
  if (fits_unsigned(b, first) && fits_unsigned(b, second)) return b.alu(Op::umul24, first, second);
  return fits_signed(b, first) && fits_signed(b, second) ? b.alu(Op::imul24, first, second) : product;
}

}  // namespace vkgraft::opt
