#include <algorithm>
#include <utility>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// A packed instruction reads any half of each of its registers. So two operations in straight code pair up if, operand
// by operand, their values lie in the same register. Phis of one construct count as lying in one, and pair up, too.
namespace vkgraft::opt {
namespace {

using namespace ir;

bool has_packed_form(const Instruction& instruction) {
  if (instruction.type != Type::b16) return false;
  const Op op = instruction.op;
  return (op >= Op::iadd && op <= Op::imul) || (op >= Op::imin && op <= Op::iadd_sat) ||
         (op >= Op::fadd && op <= Op::ffma) || (op >= Op::fsat && op <= Op::fmax);
}

class Pairing {
 public:
  explicit Pairing(const Function& function)
      : function_(function), partners_(function.size()), waiting_(function.size() / 8) {}

  // Gives each value's partner; the earlier of the two is the low half.
  std::vector<Value> run() {
    Value region = Value::none;
    for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
      const Instruction& instruction = function_[at];
      if (instruction.op == Op::if_end || instruction.op == Op::block_end)
        pair_merged_phis(function_[construct_of(instruction)]);
      if (info(instruction.op).effect == Effect::structure) region = at;
      if (has_packed_form(instruction)) offer(at, region);
    }
    return std::move(partners_);
  }

  // The operands in an order that does not depend on which half this is.
  static std::array<Value, 3> ordered_operands(const Function& function, const std::vector<Value>& partners,
                                               Value value) {
    std::array<Value, 3> operands = {};
    std::ranges::copy(function.operands(value), operands.begin());
    if (info(function[value].op).commutes &&
        register_of(function, partners, operands[0]) > register_of(function, partners, operands[1])) {
      std::swap(operands[0], operands[1]);
    }
    return operands;
  }

 private:
  static Value register_of(const Function& function, const std::vector<Value>& partners, Value value) {
    if (function[value].op == Op::fneg) value = function.operand(value, 0);
    if (partners[index(value)] != Value::none) return std::min(value, partners[index(value)]);
    switch (function[value].op) {
      case Op::constant: return Value::none;
      case Op::half: return function.operand(value, 0);
      case Op::phi: return function[function[value].as<Phi>().construct].begin;
      default: return value;
    }
  }

  std::array<Value, 3> registers(Value value) const {
    std::array<Value, 3> result = ordered_operands(function_, partners_, value);
    for (Value& operand : result) operand = register_of(function_, partners_, operand);
    return result;
  }

  bool is_single(Value value) const { return partners_[index(value)] == Value::none; }

  void pair(Value a, Value b) {
    partners_[index(a)] = b;
    partners_[index(b)] = a;
  }

  // Neighbours from one vector of the source still pair up if one operand must be packed and another is a pair.
  bool suits_neighbour(Value previous, Value value) const {
    const Instruction& instruction = function_[value];
    if (function_[previous].op != instruction.op || function_[previous].payload != instruction.payload ||
        !is_single(previous))
      return false;
    const std::array<Value, 3> low = ordered_operands(function_, partners_, previous);
    const std::array<Value, 3> high = ordered_operands(function_, partners_, value);
    unsigned apart = 0;
    bool shares = false;
    for (size_t i = 0; i < instruction.operand_count; ++i) {
      const Value source = register_of(function_, partners_, high[i]);
      if (source >= previous) return false;
      const bool together = source == register_of(function_, partners_, low[i]);
      apart += together ? 0 : 1;
      shares |= together && low[i] != high[i];
    }
    return apart <= 1 && shares;
  }

  void pair_operations(Value earlier, Value later) {
    const std::array<Value, 3> low = ordered_operands(function_, partners_, earlier);
    const std::array<Value, 3> high = ordered_operands(function_, partners_, later);
    pair(earlier, later);
    for (size_t i = 0; i < low.size(); ++i) pair_phis(low[i], high[i]);
  }

  void offer(Value value, Value region) {
    const Value previous = std::exchange(previous_, value);
    if (previous > region && suits_neighbour(previous, value)) return pair_operations(previous, value);
    const Instruction& instruction = function_[value];
    const std::array<Value, 3> own = registers(value);
    uint64_t hash = static_cast<uint64_t>(instruction.op);
    for (const Value source : own) hash = mix_hash(hash, index(source));
    Value& other = waiting_.find(hash >> 32, [&](Value candidate) {
      return function_[candidate].op == instruction.op && function_[candidate].payload == instruction.payload &&
             registers(candidate) == own;
    });
    if (other <= region || !is_single(other)) {
      other = value;
    } else {
      pair_operations(other, value);
    }
  }

  // And those of the loops around, from which a loop's phis get their first values.
  void pair_phis(Value a, Value b) {
    while (a != b && function_[a].op == Op::phi && function_[b].op == Op::phi && is_single(a) && is_single(b)) {
      const auto first = function_[a].as<Phi>();
      const auto second = function_[b].as<Phi>();
      if (first.construct != second.construct) return;
      pair(a, b);
      const Construct& construct = function_[first.construct];
      if (construct.kind != ConstructKind::loop) return;
      a = function_.operand(construct.begin, first.position);
      b = function_.operand(construct.begin, second.position);
    }
  }

  // Neighbouring phis pair up if one path passes them a pair.
  void pair_merged_phis(const Construct& construct) {
    for_each_incoming(function_, construct, [&](Value from) {
      for (unsigned i = 1; i < construct.phi_count; ++i) {
        if (partners_[index(function_.operand(from, i - 1))] == function_.operand(from, i))
          pair_phis(after(construct.end, i), after(construct.end, i + 1));
      }
    });
  }

  const Function& function_;
  std::vector<Value> partners_;
  ValueTable waiting_;
  Value previous_ = Value::none;
};

class Packer : public Rebuilder {
 public:
  Packer(const Function& function, Switches switches, std::vector<Value> partners)
      : Rebuilder(function, switches, Source::simplified), partners_(std::move(partners)) {}

 private:
  Value pack(Value low, Value high) { return b.emit(Op::pack16, Type::b16x2, {low, high}); }

  // The later half's operands may stand behind the earlier half, but their registers do not.
  Value early(Value old) {
    const Instruction& instruction = source[old];
    if (instruction.op == Op::half) return b.half(mapped(source.operand(old, 0)), instruction.payload);
    if (instruction.op != Op::fneg) return mapped(old);
    const Value negated = source.operand(old, 0);
    const Value operand = source[negated].op == Op::half ? early(negated) : mapped(negated);
    return copy(instruction, Values(&operand, 1));
  }

  Value rewrite(Value old, const Instruction& instruction, Values operands) override {
    const Value partner = partners_[index(old)];
    if (partner == Value::none) return copy(instruction, operands);
    if (partner < old) return mapped(old);
    const std::array<Value, 3> low = Pairing::ordered_operands(source, partners_, old);
    const std::array<Value, 3> high = Pairing::ordered_operands(source, partners_, partner);
    std::array<Value, 3> packed = {};
    for (size_t i = 0; i < operands.size(); ++i) {
      const Value first = early(low[i]);
      packed[i] = pack(first, early(high[i]));
    }
    const Value both = b.emit(instruction.op, Type::b16x2, Values(packed.data(), operands.size()), instruction.payload);
    set_mapped(partner, b.half(both, 1));
    return b.half(both, 0);
  }

  // A pair travels in the place of its low half. The other phi is left dead.
  Values pass(ConstructId to, const Instruction& from) override {
    const Values given = mapped_operands(from);
    passed_.assign(given.begin(), given.end());
    for_each_pair(to, [&](unsigned low, unsigned high) { passed_[low] = pack(given[low], given[high]); });
    return passed_;
  }

  Value receive(Value marker, Values values) override {
    const ConstructId id = construct_of(source[marker]);
    passed_.assign(values.begin(), values.end());
    if (b.reachable()) {
      for_each_pair(id, [&](unsigned low, unsigned high) {
        passed_[high] = b.half(passed_[low], 1);
        passed_[low] = b.half(passed_[low], 0);
      });
    }
    return map_phis(marker, passed_);
  }

  template <typename Visit>
  void for_each_pair(ConstructId id, const Visit& visit) const {
    const Value first = first_phi(source[id]);
    for (unsigned i = 0; i < source[id].phi_count; ++i) {
      const Value partner = partners_[index(first) + i];
      if (partner > after(first, i)) visit(i, index(partner) - index(first));
    }
  }

  std::vector<Value> partners_;
  std::vector<Value> passed_;
};

}  // namespace

bool pair_halves(Function& function, Switches switches) {
  if (!switches[Switch::pack_16bit] ||
      std::none_of(function.instructions.begin(), function.instructions.end(), has_packed_form))
    return false;
  std::vector<Value> partners = Pairing(function).run();
  if (std::all_of(partners.begin(), partners.end(), [](Value partner) { return partner == Value::none; })) return false;
  function = Packer(function, switches, std::move(partners)).run();
  return true;
}

}  // namespace vkgraft::opt
