#include <algorithm>
#include <bit>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/narrow_multiply.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// Brings the constant terms of an offset to the outside: (i + 1) * 16 + j becomes (i * 16 + j) + 16. Value numbering
// then gives neighbouring accesses one varying part.
//
// An offset wraps at 32 bits. The hardware's sum of a register and the instruction's field does so, too, for shared
// memory and for a buffer's vector offset. Elsewhere the constant goes into the payload only if the sum cannot wrap.
namespace vkgraft::opt {
namespace {

using namespace ir;

constexpr unsigned kMaxDepth = 8;
constexpr uint32_t kMaxFolded = 1 << 20;
constexpr unsigned kMaxAlignment = 64;

bool is_access(Op op) { return op == Op::load || op == Op::store || op == Op::atomic; }

struct Sum {
  Value varying = Value::none;
  uint32_t constant = 0;
};

class AddressSplitter : public Rebuilder {
 public:
  AddressSplitter(const Function& function, Switches switches)
      : Rebuilder(function, switches, Source::simplified), uniformity_(function) {}

 private:
  // The constant term of a value; it emits nothing.
  uint32_t constant_term(Value value, unsigned depth) const {
    if (b.is_constant(value)) return b.function()[value].payload;
    if (depth == kMaxDepth || !is_linear(value)) return 0;
    const uint32_t first = constant_term(b.operand(value, 0), depth + 1);
    const uint32_t second = constant_term(b.operand(value, 1), depth + 1);
    switch (b.op(value)) {
      case Op::isub: return first - second;
      case Op::imul:
      case Op::umul24:
      case Op::imul24: return first * second;
      case Op::shl: return first << (second & 31);
      // Direct3D's raw buffers round a byte address down. A term that lies wholly above the cleared bits passes that.
      case Op::bit_and: return first != 0 && (second | ((first & -first) - 1)) == UINT32_MAX ? first : 0;
      default: return first + second;
    }
  }

  bool is_linear(Value value) const {
    switch (b.op(value)) {
      case Op::iadd:
      case Op::isub: return true;
      case Op::imul:
      case Op::umul24:
      case Op::imul24:
      case Op::bit_and:
      case Op::shl: return b.is_constant(b.operand(value, 1));
      case Op::bit_or: {
        const auto is_below = [&](Value low, Value high) {
          return uint64_t{b.upper_bound(low)} >> b.trailing_zeros(high) == 0;
        };
        return is_below(b.operand(value, 0), b.operand(value, 1)) || is_below(b.operand(value, 1), b.operand(value, 0));
      }
      default: return false;
    }
  }

  Value varying_term(Value value, unsigned depth) {
    if (b.is_constant(value)) return b.u32(0);
    if (constant_term(value, depth) == 0) return value;
    const Op op = b.op(value);
    const Value second = b.operand(value, 1);
    const Value first = varying_term(b.operand(value, 0), depth + 1);
    if (op == Op::shl || op == Op::bit_and) return b.alu(op, first, second);
    if (op == Op::imul || op == Op::umul24 || op == Op::imul24) return narrow_multiply(b, b.imul(first, second));
    return b.alu(op == Op::isub ? Op::isub : Op::iadd, first, varying_term(second, depth + 1));
  }

  Sum split(Value offset) {
    if (offset == Value::none) return {};
    const Sum sum = {varying_term(offset, 0), constant_term(offset, 0)};
    if (!b.is_constant(sum.varying)) return sum;
    return {Value::none, sum.constant + static_cast<uint32_t>(b.function()[sum.varying].payload)};
  }

  // A 64-bit address gives up a small constant, and an index that was widened for it.
  void split_pointer(Value& pointer, Value& offset, MemoryAccess& access) {
    if (b.op(pointer) == Op::iadd && b.constant_bits(b.operand(pointer, 1)).value_or(kMaxFolded) < kMaxFolded &&
        access.offset < kMaxFolded) {
      access.offset += b.function()[b.operand(pointer, 1)].payload;
      pointer = b.operand(pointer, 0);
    }
    for (unsigned i = 0; i < 2 && b.op(pointer) == Op::iadd && offset == Value::none; ++i) {
      const Value term = b.operand(pointer, i);
      const bool is_widened = b.op(term) == Op::pack64
                                  ? b.is_constant(b.operand(term, 1), 0)
                                  : b.op(term) == Op::zext && b.type(b.operand(term, 0)) == Type::b32;
      if (!is_widened) continue;
      offset = b.operand(term, 0);
      pointer = b.operand(pointer, 1 - i);
    }
  }

  bool may_fold(Sum sum, const MemoryAccess& access, Value old) {
    if (sum.varying == Value::none) return sum.constant < kMaxFolded;
    if (!b.switches()[Switch::fold_offsets] || sum.constant >= kMaxFolded || access.offset >= kMaxFolded) return false;
    if (access.space == Space::shared || b.upper_bound(sum.varying) <= UINT32_MAX - sum.constant) return true;
    return access.space == Space::buffer && uniformity_->is_divergent_at(source.operand(old, 1), old);
  }

  void raise_alignment(MemoryAccess& access, Sum sum) const {
    if (access.space == Space::global || access.space == Space::gds) return;
    unsigned zeros = std::countr_zero((access.offset + sum.constant) | kMaxAlignment);
    if (sum.varying != Value::none) zeros = std::min(zeros, b.trailing_zeros(sum.varying));
    access.alignment = std::max<unsigned>(access.alignment, 1U << zeros);
  }

  Value rewrite(Value old, const Instruction& instruction, Values given) override {
    if (instruction.op == Op::imul) return narrow_multiply(b, copy(instruction, given));
    if (!is_access(instruction.op)) return copy(instruction, given);
    std::array<Value, 4> operands = {};
    std::copy(given.begin(), given.end(), operands.begin());
    auto access = instruction.as<MemoryAccess>();
    if (access.space == Space::global && b.switches()[Switch::fold_offsets])
      split_pointer(operands[0], operands[1], access);

    const Sum sum = split(operands[1]);
    raise_alignment(access, sum);
    if (may_fold(sum, access, old)) {
      access.offset += sum.constant;
      operands[1] = sum.varying;
    } else if (sum.varying != Value::none) {
      operands[1] = b.iadd(sum.varying, sum.constant);
    }
    return b.emit(instruction.op, instruction.type, Values(operands.data(), given.size()), access);
  }

  LazyUniformity uniformity_;
};

bool needs_work(const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::imul) return true;
  if (!is_access(instruction.op)) return false;
  const auto operands = function.operands(instruction);
  return function[operands[0]].op == Op::iadd || function[operands[1]].op > Op::undef;
}

}  // namespace

bool split_addresses(Function& function, Switches switches) {
  const auto varies = [&](const Instruction& instruction) { return needs_work(function, instruction); };
  if (std::none_of(function.instructions.begin(), function.instructions.end(), varies)) return false;
  function = AddressSplitter(function, switches).run();
  return true;
}

}  // namespace vkgraft::opt
