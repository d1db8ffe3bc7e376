#include "compiler/ir/builder.h"

#include <algorithm>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/rules.h"
#include "compiler/ir/simplify.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::ir {
namespace {

// Rules emit through the builder, and so call each other. This bounds the stack and ends any cycle among them.
constexpr unsigned kMaxRuleDepth = 12;
constexpr uint8_t kMostListedUsers = 4;

Type result_type(Op op, Type operand) {
  if (is_comparison(op)) return Type::b1;
  switch (op) {
    case Op::bit_count:
    case Op::find_lsb:
    case Op::find_umsb:
    case Op::find_smsb:
    case Op::frexp_exp:
    case Op::pack16:
    case Op::low32:
    case Op::high32:
    case Op::mask_count: return Type::b32;
    case Op::pack64:
    case Op::ballot: return Type::b64;
    case Op::inverse_ballot: return Type::b1;
    default: return operand;
  }
}

}  // namespace

Builder::Builder(const ShaderFacts& facts, Switches switches, uint32_t expected_size)
    : switches_(switches), table_(expected_size / 4) {
  function_.facts = facts;
  function_.instructions.reserve(expected_size);
  function_.operand_pool.reserve(2 * expected_size);
  known_.reserve(expected_size);
  known_.emplace_back().listed_users = kMostListedUsers;
}

Function Builder::finish() {
  if (!open_.empty()) throw InternalError("a construct was begun and not ended");
  return std::move(function_);
}

Value Builder::emit(Op op, Type type, Values operands, uint64_t payload) {
  const Effect effect = info(op).effect;
  if (effect == Effect::floating) {
    return op == Op::nop ? Value::none
                         : number_by_hash(op, type, {}, op == Op::constant ? payload & bit_mask(type) : payload);
  }
  if (!reachable_) return undef(type);
  if (effect == Effect::pure && op > Op::extract && op <= Op::inverse_ballot && !operands.empty()) {
    return emit_arithmetic(op, type, operands, payload);
  }
  if (effect == Effect::write) {
    if (has_no_effect(*this, op, operands)) return Value::none;
    const Value value = append(op, type, operands, payload);
    note_write(value);
    return value;
  }
  const Value simpler = op == Op::load
                            ? known_contents(type, operands, Instruction{.payload = payload}.as<MemoryAccess>())
                            : simplify(*this, op, type, operands, payload);
  if (simpler != Value::none) return simpler;
  return op == Op::load_local ? append(op, type, operands, payload) : number(op, type, operands, payload);
}

Value Builder::emit_arithmetic(Op op, Type type, Values given, uint64_t payload) {
  if (given.size() != static_cast<size_t>(info(op).operand_count)) throw InternalError("wrong number of operands");
  Expression e = {op, type, {}, payload};
  bool all_floating = true;
  for (unsigned i = 0; i < given.size(); ++i) {
    e.operands[i] = given[i];
    all_floating &= function_[given[i]].op <= Op::undef;
  }
  if (all_floating) {
    if (const Value folded = fold(e); folded != Value::none) return folded;
  }
  // One order for equal expressions: a constant last, else the older value first.
  if (info(op).commutes && !is_constant(e.operands[1]) &&
      (is_constant(e.operands[0]) || e.operands[0] > e.operands[1])) {
    std::swap(e.operands[0], e.operands[1]);
  }
  if (rule_depth_ < kMaxRuleDepth) {
    ++rule_depth_;
    Value simpler = simplify_arithmetic(*this, e);
    if (simpler == Value::none && switches_[Switch::algebraic]) simpler = apply_rules(*this, e);
    --rule_depth_;
    if (simpler != Value::none) return simpler;
  }
  return number(op, type, Values(e.operands.data(), given.size()), payload);
}

// An undef counts as zero.
Value Builder::fold(const Expression& e) {
  Computation computation = {e.op, e.type, type(e.operands[0]), {}, e.payload};
  if (is_tuple(e.type) || computation.operand_type == Type::none) return Value::none;
  for (unsigned i = 0; i < e.operands.size(); ++i) computation.operands[i] = function_[e.operands[i]].payload;
  const std::optional<uint64_t> bits = evaluate(computation, function_.facts.float_mode);
  return bits ? constant(e.type, *bits) : Value::none;
}

[[gnu::always_inline]] inline Value Builder::append_inline(Op op, Type type, Values operands, uint64_t payload) {
  const auto value = static_cast<Value>(function_.size());
  const Instruction instruction = {op, type, static_cast<uint16_t>(operands.size()),
                                   static_cast<uint32_t>(function_.operand_pool.size()), payload};
  function_.instructions.push_back(instruction);
  for (const Value operand : operands) function_.operand_pool.push_back(operand);
  const bool may_be_integer = type >= Type::b8 && type <= Type::b32 && !has_float_flags(op);
  const Known known = may_be_integer ? deduce(value) : Known{type == Type::b16 ? UINT16_MAX : UINT32_MAX};
  known_.push_back(known);
  if (is_integer_comparison(op)) {
    recent_masks_[next_mask_] = value;
    next_mask_ = (next_mask_ + 1) % recent_masks_.size();
  }
  return value;
}

Value Builder::append(Op op, Type type, Values operands, uint64_t payload) {
  if (operands.size() > UINT16_MAX) throw Unsupported("more than 65535 values meet at one point of the control flow");
  return append_inline(op, type, operands, payload);
}

inline bool Builder::is_instruction(Value value, Op op, Type type, Values operands, uint64_t payload) const {
  const Instruction& other = function_[value];
  if (other.op != op || other.payload != payload || other.type != type || other.operand_count != operands.size())
    return false;
  const Value* theirs = function_.operands(other).data();
  return std::ranges::all_of(operands, [&](Value operand) { return operand == *theirs++; });
}

Value Builder::number(Op op, Type type, Values operands, uint64_t payload) {
  if (!switches_[Switch::value_numbering]) return append(op, type, operands, payload);
  Value newest = Value::none;
  for (const Value operand : operands) newest = std::max(newest, operand);
  const Value last_user = known_[index(newest)].last_user;
  for (Value user = last_user; user != Value::none; user = known_[index(user)].earlier_user) {
    if (is_instruction(user, op, type, operands, payload) && still_holds(user)) return user;
  }
  if (known_[index(newest)].listed_users == kMostListedUsers) return number_by_hash(op, type, operands, payload);

  const Value value = append_inline(op, type, operands, payload);
  known_.back().earlier_user = last_user;
  known_[index(newest)].last_user = value;
  ++known_[index(newest)].listed_users;
  return value;
}

Value Builder::number_by_hash(Op op, Type type, Values operands, uint64_t payload) {
  uint64_t hash = mix_hash(static_cast<uint64_t>(op) << 20 | static_cast<uint64_t>(type) << 16, payload);
  for (const Value operand : operands) hash = mix_hash(hash, index(operand));
  Value& entry =
      table_.find(hash >> 32, [&](Value candidate) { return is_instruction(candidate, op, type, operands, payload); });
  if (entry != Value::none && (info(op).effect == Effect::floating || still_holds(entry))) return entry;
  return entry = append_inline(op, type, operands, payload);
}

// Whether the same instruction, emitted now, would give the same result.
bool Builder::still_holds(Value value) const {
  if (known_[index(value)].out_of_scope) return false;
  const Instruction& instruction = function_[value];
  const Effect effect = info(instruction.op).effect;
  // Unrolled loops repeat their bounds checks, and indexed arrays their tests for each element. A mask kept for each
  // would not fit the scalar registers.
  constexpr uint32_t kLongestMaskLife = 512;
  if (is_integer_comparison(instruction.op))
    return function_.size() - index(value) < kLongestMaskLife && value >= recent_masks_[next_mask_];
  if (effect == Effect::pure) return true;
  if (effect == Effect::lanes) return instruction.op == Op::load_input || value > last_lane_change_;
  return read_still_holds(value);
}

Value Builder::constant(Type type, uint64_t bits) {
  return number_by_hash(Op::constant, type, {}, bits & bit_mask(type));
}

Value Builder::undef(Type type) { return type == Type::none ? Value::none : number_by_hash(Op::undef, type, {}, 0); }

Value Builder::float_constant(Type type, double value) {
  if (type == Type::b16x2) return constant(type, encode_float(Type::b16, value) * 0x10001);
  return constant(type, encode_float(type, value));
}

Value Builder::alu(Op op, Value a) {
  return emit(op, result_type(op, type(a)), Values(&a, 1), has_float_flags(op) ? to_bits(float_flags) : 0);
}

Value Builder::alu(Op op, Value a, Value b) {
  const Value operands[] = {a, b};
  return emit(op, result_type(op, type(a)), operands, has_float_flags(op) ? to_bits(float_flags) : 0);
}

Value Builder::alu(Op op, Value a, Value b, Value c) {
  const Value operands[] = {a, b, c};
  return emit(op, type(op == Op::select ? b : a), operands, has_float_flags(op) ? to_bits(float_flags) : 0);
}

Value Builder::convert(Op op, Type to, Value a) {
  return emit(op, to, Values(&a, 1), has_float_flags(op) ? to_bits(float_flags) : 0);
}

Value Builder::tuple(Values parts) {
  if (parts.size() == 1) return parts[0];
  const Type type = dwords_type(parts.size());
  std::array<Value, dword_count(Type::dwords16)> padded = {};
  if (parts.size() > padded.size()) throw InternalError("a tuple of more than 16 dwords");
  std::copy(parts.begin(), parts.end(), padded.begin());
  for (unsigned i = parts.size(); i < dword_count(type); ++i) padded[i] = undef(Type::b32);
  return emit(Op::tuple, type, Values(padded.data(), dword_count(type)));
}

Value Builder::extract(Value tuple, unsigned dword) {
  if (type(tuple) == Type::b64) return dword == 0 ? low32(tuple) : high32(tuple);
  return is_tuple(type(tuple)) ? emit(Op::extract, Type::b32, {tuple}, Index{dword}) : tuple;
}

uint32_t Builder::add_local(uint32_t slot_count) {
  function_.locals.push_back({slot_count});
  return function_.locals.size() - 1;
}

}  // namespace vkgraft::ir
