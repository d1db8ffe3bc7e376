#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"
#include "compiler/ir/value_table.h"

namespace vkgraft::ir {

struct Place;

using Values = std::span<const Value>;

// An arithmetic instruction that is about to be emitted.
struct Expression {
  Op op;
  Type type;
  std::array<Value, 3> operands;
  uint64_t payload;
};

// Appends instructions to a function. Each one is folded, simplified and numbered as it is made, so the value that
// comes back may be a constant, an older value or another operation: never patch it afterwards.
//
// Where nothing can reach (after a break, or on the dead side of a constant condition) every call is harmless: it
// leaves no trace and gives an undef. Spans of values may point anywhere but into the function being built.
class Builder {
 public:
  Builder(const ShaderFacts& facts, Switches switches, uint32_t expected_size = 256);

  // The facts, locals and constant data may be changed through this; the rest is the builder's.
  Function& function() { return function_; }
  const Function& function() const { return function_; }
  Switches switches() const { return switches_; }
  Function finish();

  Value emit(Op op, Type type, Values operands, uint64_t payload = 0);
  Value emit(Op op, Type type, std::initializer_list<Value> operands = {}) { return emit(op, type, Values(operands)); }
  template <typename Payload>
  requires std::is_class_v<Payload> Value emit(Op op, Type type, Values operands, const Payload& payload) {
    return emit(op, type, operands, to_bits(payload));
  }
  template <typename Payload>
  requires std::is_class_v<Payload> Value emit(Op op, Type type, std::initializer_list<Value> operands,
                                               const Payload& payload) {
    return emit(op, type, Values(operands), to_bits(payload));
  }

  // For pure arithmetic that is known to be as simple as it gets: it is only numbered.
  Value emit_as_is(Op op, Type type, Values operands, uint64_t payload) { return number(op, type, operands, payload); }

  // Constants are b1 to b64 and b16x2. Bits beyond the type are dropped.
  Value constant(Type type, uint64_t bits);
  Value undef(Type type);
  Value boolean(bool value) { return constant(Type::b1, value); }
  Value u32(uint32_t value) { return constant(Type::b32, value); }
  Value u64(uint64_t value) { return constant(Type::b64, value); }
  Value f32(float value) { return u32(std::bit_cast<uint32_t>(value)); }
  Value float_constant(Type type, double value);  // Rounded to nearest; both halves of a b16x2.

  Type type(Value value) const { return function_[value].type; }
  Op op(Value value) const { return function_[value].op; }
  Value operand(Value value, unsigned position) const { return function_.operand(value, position); }
  bool is_constant(Value value) const { return op(value) == Op::constant; }
  bool is_constant(Value value, uint64_t bits) const { return is_constant(value) && function_[value].payload == bits; }
  std::optional<uint64_t> constant_bits(Value value) const {
    return is_constant(value) ? std::optional(function_[value].payload) : std::nullopt;
  }

  // What is known of a b8, b16 or b32 as an unsigned number.
  uint32_t upper_bound(Value value) const { return known_[index(value)].upper_bound; }
  unsigned trailing_zeros(Value value) const { return known_[index(value)].trailing_zeros; }

  // What a b1 is in every lane that gets here, if it is a constant or the branches on the way have decided it.
  std::optional<bool> truth(Value condition) const;

  // The helpers below infer the result's type, and give float operations these flags. Conversions use convert().
  FloatFlags float_flags = {};
  Value alu(Op op, Value a);
  Value alu(Op op, Value a, Value b);
  Value alu(Op op, Value a, Value b, Value c);
  Value convert(Op op, Type to, Value a);  // A zext, sext, trunc, f2f or bitcast to the same type is the value itself.

  Value select(Value condition, Value a, Value b) { return emit(Op::select, type(a), {condition, a, b}); }
  Value tuple(Values parts);  // One part is itself; a tuple with room to spare is filled with undef.
  Value tuple(std::initializer_list<Value> parts) { return tuple(Values(parts)); }
  Value extract(Value tuple, unsigned dword);  // Also of a b32 or a b64.
  Value half(Value a, unsigned which) { return emit(Op::half, Type::b16, {a}, Index{which}); }
  Value pack16(Value low, Value high) { return emit(Op::pack16, Type::b32, {low, high}); }
  Value pack64(Value low, Value high) { return emit(Op::pack64, Type::b64, {low, high}); }
  Value low32(Value a) { return emit(Op::low32, Type::b32, {a}); }
  Value high32(Value a) { return emit(Op::high32, Type::b32, {a}); }

  Value iadd(Value a, Value b) { return alu(Op::iadd, a, b); }
  Value isub(Value a, Value b) { return alu(Op::isub, a, b); }
  Value imul(Value a, Value b) { return alu(Op::imul, a, b); }
  Value ineg(Value a) { return isub(constant(type(a), 0), a); }
  Value bit_and(Value a, Value b) { return alu(Op::bit_and, a, b); }
  Value bit_or(Value a, Value b) { return alu(Op::bit_or, a, b); }
  Value bit_xor(Value a, Value b) { return alu(Op::bit_xor, a, b); }
  Value bit_not(Value a) { return alu(Op::bit_not, a); }
  Value shl(Value a, Value count) { return alu(Op::shl, a, count); }
  Value lshr(Value a, Value count) { return alu(Op::lshr, a, count); }
  Value ashr(Value a, Value count) { return alu(Op::ashr, a, count); }
  Value ieq(Value a, Value b) { return alu(Op::ieq, a, b); }
  Value ine(Value a, Value b) { return alu(Op::ine, a, b); }
  Value ilt(Value a, Value b) { return alu(Op::ilt, a, b); }
  Value ult(Value a, Value b) { return alu(Op::ult, a, b); }

  Value iadd(Value a, uint64_t b) { return iadd(a, constant(type(a), b)); }
  Value imul(Value a, uint64_t b) { return imul(a, constant(type(a), b)); }
  Value bit_and(Value a, uint64_t b) { return bit_and(a, constant(type(a), b)); }
  Value bit_or(Value a, uint64_t b) { return bit_or(a, constant(type(a), b)); }
  Value shl(Value a, uint32_t count) { return shl(a, u32(count)); }
  Value lshr(Value a, uint32_t count) { return lshr(a, u32(count)); }
  Value ashr(Value a, uint32_t count) { return ashr(a, u32(count)); }
  Value ieq(Value a, uint64_t b) { return ieq(a, constant(type(a), b)); }
  Value ine(Value a, uint64_t b) { return ine(a, constant(type(a), b)); }
  Value ult(Value a, uint64_t b) { return ult(a, constant(type(a), b)); }
  Value ubfe(Value a, uint32_t offset, uint32_t count) { return alu(Op::ubfe, a, u32(offset), u32(count)); }
  Value sbfe(Value a, uint32_t offset, uint32_t count) { return alu(Op::sbfe, a, u32(offset), u32(count)); }

  Value fadd(Value a, Value b) { return alu(Op::fadd, a, b); }
  Value fsub(Value a, Value b) { return fadd(a, fneg(b)); }
  Value fmul(Value a, Value b) { return alu(Op::fmul, a, b); }
  Value ffma(Value a, Value b, Value c) { return alu(Op::ffma, a, b, c); }
  Value fneg(Value a) { return alu(Op::fneg, a); }
  Value fabs(Value a) { return alu(Op::fabs, a); }

  uint32_t add_local(uint32_t slot_count);

  // Control flow. `passed` become the values of the construct's phis, which come back in a span that lasts until the
  // next call of this group. A side that is unreachable may pass nothing. A constant condition leaves no markers.
  bool reachable() const { return reachable_; }
  void begin_if(Value condition, ControlHint hint = ControlHint::none);
  void begin_else(Values passed = {});
  Values end_if(Values passed = {});  // Makes the empty else side if there was no begin_else().
  Values begin_loop(Values first = {}, ControlHint hint = ControlHint::none);
  void end_loop(Values next = {});  // What follows is unreachable: a loop is left by a break to a block around it.
  ConstructId begin_block();
  void break_to(ConstructId block, Values passed = {});
  void break_if(Value condition, ConstructId block, Values passed = {});
  Values end_block(Values passed = {});

  // The common case of one value.
  void begin_else(Value passed) { begin_else(Values(&passed, 1)); }
  Value end_if(Value passed) { return end_if(Values(&passed, 1))[0]; }

 private:
  enum class Truth : uint8_t { unknown, holds, fails };

  struct Known {
    uint32_t upper_bound = UINT32_MAX;
    uint8_t trailing_zeros = 0;
    bool out_of_scope = false;  // It no longer dominates the end of the list.
    // Equal instructions have the same newest operand, so each value lists the first few whose newest operand it is.
    // Only the rest need the hash table.
    uint8_t listed_users = 0;
    Truth truth = Truth::unknown;
    Value last_user = Value::none;
    Value earlier_user = Value::none;  // In the list that this value is in.
  };

  // The values after `after`, up to `last`.
  struct Run {
    Value after;
    Value last;
  };

  // A construct that has begun and not ended. One without an id leaves no markers.
  struct Open {
    ConstructId id = ConstructId::none;
    bool entered = false;
    bool in_else = false;
    bool then_taken = false;  // Of a constant condition.
    bool then_falls_through = false;
    uint32_t first_held = 0;  // In held_: what the then-side of a constant condition passed.
    uint32_t first_assumed = 0;
    Value outer_loop = Value::none;
  };

  static constexpr unsigned kMemoryKinds = 3;

  Value emit_arithmetic(Op op, Type type, Values given, uint64_t payload);
  Value fold(const Expression& e);
  Value append(Op op, Type type, Values operands, uint64_t payload);
  Value append_inline(Op op, Type type, Values operands, uint64_t payload);
  Value number(Op op, Type type, Values operands, uint64_t payload);
  Value number_by_hash(Op op, Type type, Values operands, uint64_t payload);
  bool is_instruction(Value value, Op op, Type type, Values operands, uint64_t payload) const;
  bool still_holds(Value value) const;
  Known deduce(Value value) const;

  void note_write(Value value);
  bool may_overwrite(const Instruction& write, const Place& place) const;
  Value last_write_to(const Place& place) const;
  bool read_still_holds(Value read) const;
  Value known_contents(Type type, Values operands, const MemoryAccess& access);
  Value constant_contents(Type type, const Place& place);

  void assume(Value condition, bool holds);
  void forget_assumptions(const Open& since);

  void open_construct(Open& open, ConstructKind kind, ControlHint hint);
  Value append_marker(Op op, ConstructId id, Values passed);
  Open close_construct();
  Value common_value(unsigned position, Value construct_begin) const;
  Values merge_incoming(ConstructId id, Values passed);
  Values undo_last_break(Construct& block);
  Values give_back(Values passed);
  void leave_scope(Value after);

  Function function_;
  Switches switches_;
  std::vector<Known> known_;  // By value.
  ValueTable table_;
  std::vector<Run> out_of_scope_;  // In order.
  std::vector<Open> open_;
  std::vector<Value> saved_;
  std::vector<Value> results_;
  std::vector<Value> held_;
  std::vector<Value> incoming_;
  ConstructId current_ = ConstructId::none;
  Value innermost_loop_ = Value::none;
  Value last_lane_change_ = Value::none;
  std::vector<Value> writes_[kMemoryKinds];  // From the last barrier on.
  std::vector<Value> assumed_;
  std::array<Value, 40> recent_masks_ = {};  // A ring of the last integer comparisons.
  unsigned next_mask_ = 0;                   // The oldest.
  unsigned rule_depth_ = 0;
  bool reachable_ = true;
};

}  // namespace vkgraft::ir
