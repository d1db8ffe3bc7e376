#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::Type::b1;
using ir::Type::b32;
using ir::Type::b64;

constexpr uint8_t kQuad = 4;

class Subgroup {
 public:
  Subgroup(Context& context, Instruction instruction) : c(context), b(context.b), in(instruction) {}

  bool translate_across_wave();
  bool translate_reduction();
  bool translate_in_quad();

 private:
  // The KHR instructions mostly have no scope before their operands.
  bool has_scope() const;
  Id operand(uint32_t position);
  Value lane() { return b.emit(Op::lane_index, b32); }
  Value ballot(Value condition) { return b.emit(Op::ballot, b64, {condition}); }
  Value any(Value condition) { return b.ine(ballot(condition), 0); }
  Value all(Value condition) { return b.ieq(ballot(b.bit_not(condition)), 0); }
  Value condition() { return c.scalar(operand(0), b1); }
  Value mask(uint32_t position);

  template <typename Move>
  void move_each(Move move) {
    const Type& type = c.type(in[1]);
    require(type.is_vector_or_scalar(), "the result is not a vector or a scalar");
    const Value* x = c.value(operand(0), type);
    c.define_each(in, type, [&](uint32_t i) { return move(x[i]); });
  }
  void read_from(Op op, Value source_lane) {
    move_each([&](Value x) { return b.emit(op, b.type(x), {x, source_lane}); });
  }
  void swizzle(ir::QuadSwizzle lanes) {
    move_each([&](Value x) { return b.emit(Op::quad_swizzle, b.type(x), {x}, lanes); });
  }
  void swap_in_quad(uint8_t bits) {
    swizzle({{bits, static_cast<uint8_t>(1 ^ bits), static_cast<uint8_t>(2 ^ bits), static_cast<uint8_t>(3 ^ bits)}});
  }

  void all_equal();
  void count_ballot();
  void shuffle_xor();
  void rotate();
  void reduce(Op op, const Type& type);
  void quad_broadcast();
  Value any_in_quad(Value condition);

  Context& c;
  ir::Builder& b;
  Instruction in;
};

bool Subgroup::has_scope() const {
  switch (in.opcode()) {
    case OpGroupNonUniformQuadAllKHR:
    case OpGroupNonUniformQuadAnyKHR:
    case OpSubgroupBallotKHR:
    case OpSubgroupFirstInvocationKHR:
    case OpSubgroupReadInvocationKHR:
    case OpSubgroupAllKHR:
    case OpSubgroupAnyKHR:
    case OpSubgroupAllEqualKHR: return false;
    default: return true;
  }
}

Id Subgroup::operand(uint32_t position) {
  if (!has_scope()) return in[3 + position];
  require(static_cast<spv::Scope>(c.constant(in[3])) == spv::Scope::Subgroup, "the scope is not the subgroup");
  return in[4 + position];
}

Value Subgroup::mask(uint32_t position) {
  const Value* dwords = c.value(operand(position), b32, 4);
  return b.pack64(dwords[0], c.source.subgroup_size == 64 ? dwords[1] : b.u32(0));
}

void Subgroup::all_equal() {
  const Operand x = c.value(operand(0));
  require(x.type->is_vector_or_scalar(), "the operand is not a vector or a scalar");
  const ir::Type type = x.type->scalar;
  b.float_flags = {.preserve_specials = true};
  Value equal = b.boolean(true);
  for (const Value part : x.span()) {
    const Value first = b.emit(Op::read_first, type, {part});
    const Op comparison = x.type->number == ir::NumberKind::floating ? Op::feq : Op::ieq;
    equal = b.bit_and(equal, type == b1 ? b.bit_not(b.bit_xor(part, first)) : b.alu(comparison, part, first));
  }
  c.define_result(in, all(equal));
}

void Subgroup::count_ballot() {
  const Value bits = mask(1);
  Value count = Value::none;
  switch (static_cast<spv::GroupOperation>(operand(0))) {
    case spv::GroupOperation::Reduce: count = b.alu(Op::bit_count, bits); break;
    case spv::GroupOperation::ExclusiveScan: count = b.emit(Op::mask_count, b32, {bits}); break;
    case spv::GroupOperation::InclusiveScan:
      count = b.emit(Op::mask_count, b32, {b.lshr(bits, 1)});
      count = b.iadd(count, b.bit_and(b.low32(bits), 1));
      break;
    default: unsupported("group operation", operand(0));
  }
  c.define_result(in, resize(b, count, c.integer_result(in).scalar, Op::zext));
}

void Subgroup::shuffle_xor() {
  const Value bits = c.integer(operand(1));
  const auto constant = b.constant_bits(bits);
  if (constant && *constant < kQuad) return swap_in_quad(*constant);
  read_from(Op::shuffle, b.bit_xor(lane(), bits));
}

void Subgroup::rotate() {
  const uint32_t cluster = in.size() > 6 ? c.constant(operand(2)) : c.source.subgroup_size;
  const Value own = lane();
  const Value moved = b.iadd(own, c.integer(operand(1)));
  read_from(Op::shuffle, b.alu(Op::bit_select, b.u32(cluster - 1), moved, own));
}

bool Subgroup::translate_across_wave() {
  switch (in.opcode()) {
    case OpGroupNonUniformElect: c.define_result(in, b.emit(Op::elect, b1)); break;
    case OpSubgroupAllKHR:
    case OpGroupNonUniformAll: c.define_result(in, all(condition())); break;
    case OpSubgroupAnyKHR:
    case OpGroupNonUniformAny: c.define_result(in, any(condition())); break;
    case OpSubgroupAllEqualKHR:
    case OpGroupNonUniformAllEqual: all_equal(); break;
    case OpSubgroupBallotKHR:
    case OpGroupNonUniformBallot: {
      const Value bits = ballot(condition());
      c.define_result(in, std::array{b.low32(bits), b.high32(bits), b.u32(0), b.u32(0)});
      break;
    }
    case OpGroupNonUniformInverseBallot:
      c.define_result(in, b.emit(Op::inverse_ballot, b1, {b.emit(Op::assume_uniform, b64, {mask(0)})}));
      break;
    case OpGroupNonUniformBallotBitExtract: {
      const Value bits = mask(0);
      c.define_result(in, b.ine(b.bit_and(b.low32(b.lshr(bits, c.integer(operand(1)))), 1), 0));
      break;
    }
    case OpGroupNonUniformBallotBitCount: count_ballot(); break;
    case OpGroupNonUniformBallotFindLSB:
    case OpGroupNonUniformBallotFindMSB: {
      const Op find = in.opcode() == OpGroupNonUniformBallotFindLSB ? Op::find_lsb : Op::find_umsb;
      c.define_result(in, resize(b, b.alu(find, mask(0)), c.integer_result(in).scalar, Op::sext));
      break;
    }
    case OpSubgroupFirstInvocationKHR:
    case OpGroupNonUniformBroadcastFirst:
      move_each([&](Value x) { return b.emit(Op::read_first, b.type(x), {x}); });
      break;
    case OpSubgroupReadInvocationKHR:
    case OpGroupNonUniformBroadcast:
      read_from(Op::read_lane, b.emit(Op::assume_uniform, b32, {c.integer(operand(1))}));
      break;
    case OpGroupNonUniformShuffle: read_from(Op::shuffle, c.integer(operand(1))); break;
    case OpGroupNonUniformShuffleXor: shuffle_xor(); break;
    case OpGroupNonUniformShuffleUp:
    case OpGroupNonUniformShuffleDown: {
      const Value distance = c.integer(operand(1));
      read_from(Op::shuffle, b.alu(in.opcode() == OpGroupNonUniformShuffleUp ? Op::isub : Op::iadd, lane(), distance));
      break;
    }
    case OpGroupNonUniformRotateKHR: rotate(); break;
    default: return false;
  }
  return true;
}

void Subgroup::reduce(Op op, const Type& type) {
  ir::Reduction reduction{op, ir::Scan::reduce, 0};
  const Value* x = c.value(operand(1), type);
  switch (static_cast<spv::GroupOperation>(operand(0))) {
    case spv::GroupOperation::Reduce: break;
    case spv::GroupOperation::InclusiveScan: reduction.scan = ir::Scan::inclusive; break;
    case spv::GroupOperation::ExclusiveScan: reduction.scan = ir::Scan::exclusive; break;
    case spv::GroupOperation::ClusteredReduce: {
      const uint32_t size = c.constant(operand(2));
      require(std::has_single_bit(size), "a cluster's size is not a power of two");
      if (size == 1) return c.define(in[2], type, x);
      if (size < c.source.subgroup_size) reduction.cluster_size = size;
      break;
    }
    default: unsupported("group operation", operand(0));
  }
  c.define_each(in, type, [&](uint32_t i) { return b.emit(Op::reduce, type.scalar, {x[i]}, reduction); });
}

bool Subgroup::translate_reduction() {
  switch (in.opcode()) {
    case OpGroupNonUniformIAdd: reduce(Op::iadd, c.integer_result(in)); break;
    case OpGroupNonUniformIMul: reduce(Op::imul, c.integer_result(in)); break;
    case OpGroupNonUniformSMin: reduce(Op::imin, c.integer_result(in)); break;
    case OpGroupNonUniformUMin: reduce(Op::umin, c.integer_result(in)); break;
    case OpGroupNonUniformSMax: reduce(Op::imax, c.integer_result(in)); break;
    case OpGroupNonUniformUMax: reduce(Op::umax, c.integer_result(in)); break;
    case OpGroupNonUniformBitwiseAnd: reduce(Op::bit_and, c.integer_result(in)); break;
    case OpGroupNonUniformBitwiseOr: reduce(Op::bit_or, c.integer_result(in)); break;
    case OpGroupNonUniformBitwiseXor: reduce(Op::bit_xor, c.integer_result(in)); break;
    case OpGroupNonUniformFAdd: reduce(Op::fadd, c.float_result(in)); break;
    case OpGroupNonUniformFMul: reduce(Op::fmul, c.float_result(in)); break;
    case OpGroupNonUniformFMin: reduce(Op::fmin, c.float_result(in)); break;
    case OpGroupNonUniformFMax: reduce(Op::fmax, c.float_result(in)); break;
    case OpGroupNonUniformLogicalAnd: reduce(Op::bit_and, c.boolean_result(in)); break;
    case OpGroupNonUniformLogicalOr: reduce(Op::bit_or, c.boolean_result(in)); break;
    case OpGroupNonUniformLogicalXor: reduce(Op::bit_xor, c.boolean_result(in)); break;
    default: return false;
  }
  return true;
}

// An index that is not constant picks among the four broadcasts, which keeps the helper lanes taking part.
void Subgroup::quad_broadcast() {
  const Value index = b.bit_and(c.integer(operand(1)), kQuad - 1);
  move_each([&](Value x) {
    const auto from = [&](uint8_t i) {
      return b.emit(Op::quad_swizzle, b.type(x), {x}, ir::QuadSwizzle{{i, i, i, i}});
    };
    if (const auto constant = b.constant_bits(index)) return from(*constant);
    Value chosen = from(0);
    for (uint8_t i = 1; i < kQuad; ++i) {
      const Value candidate = from(i);
      chosen = b.select(b.ieq(index, i), candidate, chosen);
    }
    return chosen;
  });
}

// A swizzle would also read the lanes that have branched off.
Value Subgroup::any_in_quad(Value condition) {
  const Value lanes = ballot(condition);
  const Value from_own_quad = b.low32(b.lshr(lanes, b.bit_and(lane(), ~(kQuad - 1U))));
  return b.ine(b.bit_and(from_own_quad, (1U << kQuad) - 1), 0);
}

bool Subgroup::translate_in_quad() {
  switch (in.opcode()) {
    case OpGroupNonUniformQuadAnyKHR: c.define_result(in, any_in_quad(condition())); break;
    case OpGroupNonUniformQuadAllKHR: c.define_result(in, b.bit_not(any_in_quad(b.bit_not(condition())))); break;
    case OpGroupNonUniformQuadBroadcast: quad_broadcast(); break;
    case OpGroupNonUniformQuadSwap: {
      const uint32_t direction = c.constant(operand(1));  // Horizontal, vertical or diagonal.
      require(direction < 3, "a quad has no such direction");
      swap_in_quad(direction + 1);
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace

bool translate_subgroup(Context& c, Instruction in) {
  Subgroup subgroup(c, in);
  if (subgroup.translate_in_quad()) return true;
  if (!subgroup.translate_across_wave() && !subgroup.translate_reduction()) return false;
  c.module.uses_subgroup_operations = true;
  return true;
}

}  // namespace vkgraft::spirv
