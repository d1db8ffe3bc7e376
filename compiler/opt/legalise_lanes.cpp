#include "compiler/opt/legalise_expansions.h"

namespace vkgraft::opt {
namespace {

using namespace ir;
using enum Type;

Value as_number(Builder& b, Value condition) { return b.select(condition, b.u32(1), b.u32(0)); }

// Counts the lanes that decide the result: the false ones for an and, else the true ones.
Value reduce_booleans(Builder& b, Reduction reduction, Value x) {
  if (reduction.cluster_size != 0) return b.ine(b.emit(Op::reduce, b32, {as_number(b, x)}, reduction), 0);
  const Value decides = reduction.op == Op::bit_and ? b.bit_not(x) : x;
  const Value mask = b.emit(Op::ballot, b64, {decides});
  if (reduction.scan == Scan::reduce && reduction.op != Op::bit_xor) {
    return reduction.op == Op::bit_and ? b.ieq(mask, 0) : b.ine(mask, 0);
  }
  Value count = b.emit(reduction.scan == Scan::reduce ? Op::bit_count : Op::mask_count, b32, {mask});
  if (reduction.scan == Scan::inclusive) count = b.iadd(count, as_number(b, decides));
  if (reduction.op == Op::bit_xor) count = b.bit_and(count, 1);
  return reduction.op == Op::bit_and ? b.ieq(count, 0) : b.ine(count, 0);
}

// For a minimum or maximum the value stands in the top bits, where the identity of an exclusive scan is right too.
Value reduce_narrow(Builder& b, Reduction reduction, Type type, Value x) {
  const unsigned shift = is_min_or_max(reduction.op) ? 32 - bit_size(type) : 0;
  const Value wide = b.shl(b.convert(Op::zext, b32, x), shift);
  return b.convert(Op::trunc, b.type(x), b.lshr(b.emit(Op::reduce, b32, {wide}, reduction), shift));
}

uint64_t identity_of(Op op) {
  switch (op) {
    case Op::imul: return 1;
    case Op::imin: return INT64_MAX;
    case Op::imax: return uint64_t{1} << 63;
    case Op::umin: return UINT64_MAX;
    default: return 0;
  }
}

Value counts_towards_result(Builder& b, Reduction reduction, Value other_lane) {
  const Value own = b.emit(Op::lane_index, b32);
  if (reduction.scan == Scan::exclusive) return b.ult(other_lane, own);
  if (reduction.scan == Scan::inclusive) return b.alu(Op::uge, own, other_lane);
  return reduction.cluster_size == 0 ? b.boolean(true) : b.ult(b.bit_xor(own, other_lane), reduction.cluster_size);
}

// Visits the active lanes one by one.
Value reduce_in_loop(Builder& b, Reduction reduction, Value x) {
  const Value active = b.emit(Op::ballot, b64, {b.boolean(true)});
  const ConstructId done = b.begin_block();
  const Values state = b.begin_loop(std::array{active, b.u64(identity_of(reduction.op))}, ControlHint::keep);
  const Value waiting = state[0];
  const Value so_far = state[1];
  const Value lane = b.alu(Op::find_lsb, waiting);
  const Value operand = expand_lane_move(b, Op::read_lane, std::array{x, lane}, 0);
  const Value combined = expand_64_bit(b, reduction.op, std::array{so_far, operand});
  const Value result = b.select(counts_towards_result(b, reduction, lane), combined, so_far);
  const Value rest = b.bit_and(waiting, b.iadd(waiting, UINT64_MAX));
  b.break_if(b.ieq(rest, 0), done, Values(&result, 1));
  b.end_loop(std::array{rest, result});
  return b.end_block()[0];
}

}  // namespace

Value expand_lane_move(Builder& b, Op op, Values operands, uint64_t payload) {
  const auto move = [&](Value dword) {
    const std::array moved{dword, operands.back()};
    return b.emit(op, b32, Values(moved.data(), operands.size()), payload);
  };
  if (b.type(operands[0]) == b1) return b.ine(move(as_number(b, operands[0])), 0);
  const Value low = move(b.low32(operands[0]));
  return b.pack64(low, move(b.high32(operands[0])));
}

Value expand_reduction(Builder& b, Reduction reduction, Type type, Value x) {
  if (type == b1) return reduce_booleans(b, reduction, x);
  return type == b64 ? reduce_in_loop(b, reduction, x) : reduce_narrow(b, reduction, type, x);
}

}  // namespace vkgraft::opt
