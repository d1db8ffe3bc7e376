#include "compiler/opt/trip_count.h"

#include <algorithm>
#include <vector>

#include "compiler/ir/fold.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

constexpr size_t kMaxSliceSize = 32;

// The part of a loop that a value depends on, with the present bits of each value.
class Slice {
 public:
  Slice(const Function& function, ConstructId loop) : function_(function), loop_(function[loop]) {}

  bool collect(Value watched, const ConstantLookup& constant) {
    values_ = {watched};
    for (size_t i = 0; i < values_.size(); ++i) {
      if (values_.size() > kMaxSliceSize || !add_operands(values_[i])) return false;
    }
    std::sort(values_.begin(), values_.end());
    bits_.resize(values_.size());
    for (const Value value : values_) {
      if (is_computed(value)) continue;
      const std::optional<uint64_t> first = constant(is_phi(value) ? passed(loop_.begin, value) : value);
      if (!first) return false;
      bits(value) = *first;
    }
    return true;
  }

  bool compute() {
    for (const Value value : values_) {
      if (!is_computed(value)) continue;
      const Instruction& instruction = function_[value];
      const auto operands = function_.operands(instruction);
      Computation computation = {
          instruction.op, instruction.type, function_[operands[0]].type, {}, instruction.payload};
      for (size_t i = 0; i < operands.size(); ++i) computation.operands[i] = bits(operands[i]);
      const std::optional<uint64_t> result = evaluate(computation, function_.facts.float_mode);
      if (!result) return false;
      bits(value) = *result;
    }
    return true;
  }

  void next_round() {
    next_ = bits_;
    for (size_t i = 0; i < values_.size(); ++i) {
      if (is_phi(values_[i])) next_[i] = bits(passed(loop_.end, values_[i]));
    }
    bits_.swap(next_);
  }

  uint64_t& bits(Value value) {
    return bits_[std::lower_bound(values_.begin(), values_.end(), value) - values_.begin()];
  }

 private:
  bool is_phi(Value value) const { return value > loop_.begin && value <= after(loop_.begin, loop_.phi_count); }
  bool is_computed(Value value) const {
    return value > loop_.begin && !is_phi(value) && function_[value].op != Op::constant;
  }
  Value passed(Value marker, Value phi) const { return function_.operand(marker, function_[phi].as<Phi>().position); }

  void add(Value value) {
    if (std::find(values_.begin(), values_.end(), value) == values_.end()) values_.push_back(value);
  }

  bool add_operands(Value value) {
    if (is_phi(value)) add(passed(loop_.end, value));
    if (!is_computed(value)) return true;
    const Instruction& instruction = function_[value];
    if (instruction.op <= Op::extract || instruction.op >= Op::lane_index || is_tuple(instruction.type)) return false;
    for (const Value operand : function_.operands(instruction)) add(operand);
    return true;
  }

  const Function& function_;
  const Construct& loop_;
  std::vector<Value> values_;
  std::vector<uint64_t> bits_;
  std::vector<uint64_t> next_;
};

}  // namespace

std::optional<uint32_t> count_trips(const Function& function, ConstructId loop, EndCondition end, uint32_t limit,
                                    const ConstantLookup& constant) {
  Slice slice(function, loop);
  if (!slice.collect(end.watched, constant)) return std::nullopt;
  for (uint32_t trips = 0; trips <= limit && slice.compute(); ++trips) {
    if (const uint64_t bits = slice.bits(end.watched); bits >= end.least && bits <= end.most) return trips;
    slice.next_round();
  }
  return std::nullopt;
}

}  // namespace vkgraft::opt
