#include <algorithm>

#include "compiler/ir/fold.h"
#include "compiler/ir/memory.h"
#include "compiler/ir/uniformity.h"
#include "compiler/opt/reorder.h"
#include "compiler/opt/steps.h"
#include "compiler/opt/structure.h"

// Finds a place for each instruction: forwards for what leaves loops, then backwards for what sinks to its uses.
namespace vkgraft::opt {
namespace {

using namespace ir;

// The registers that hoisted values may hold throughout one loop.
constexpr int kScalarBudget = 32;
constexpr int kVectorBudget = 8;
constexpr int kVectorLoadBudget = 4;  // Besides: a load saves far more than arithmetic does.
constexpr unsigned kMaxLevels = 16;   // Of constructs that one instruction crosses; it keeps the pass linear.

// A run of code: a side of a branch, or the body of a loop or block.
struct Region {
  Value begin = Value::none;  // Its construct's first marker.
  Value end = static_cast<Value>(UINT32_MAX);
  uint32_t parent = 0;
  Op kind = Op::nop;
  int scalar_budget = kScalarBudget;
  int vector_budget = kVectorBudget;
  int load_budget = kVectorLoadBudget;
};

struct Uses {
  Value first = static_cast<Value>(UINT32_MAX);
  Value last = Value::none;
  bool by_other_lanes = false;
};

bool reads_other_lanes(const Instruction& instruction) {
  if (instruction.op == Op::hw_image_read) return instruction.as<HardwareImage>().needs_quads;
  return instruction.op >= Op::read_lane && instruction.op <= Op::derivative;
}

bool is_constant_load(const Instruction& instruction) {
  return instruction.op == Op::load && memory_flags(instruction).readonly && !memory_flags(instruction).is_volatile;
}

class Placement {
 public:
  explicit Placement(const Function& function)
      : function_(function), places_(function.size()), region_of_(function.size()) {
    uint32_t current = 0;
    for (Value at = Value::none; index(at) < function.size(); at = after(at)) {
      const Instruction& instruction = function[at];
      places_[index(at)] = at;
      region_of_[index(at)] = current;
      if (instruction.op < Op::if_begin || instruction.op > Op::block_end) continue;
      const Construct& construct = function[construct_of(instruction)];
      if (at != construct.begin) current = regions_[current].parent;
      if (at == construct.end) continue;
      regions_.push_back({construct.begin, instruction.op == Op::if_begin ? construct.middle : construct.end, current,
                          instruction.op});
      current = regions_.size() - 1;
    }
  }

  void hoist() {
    const Uniformity uniformity = analyse_uniformity(function_);
    std::vector<uint8_t> use_counts(function_.size());
    for (const Value operand : function_.operand_pool) use_counts[index(operand)] += use_counts[index(operand)] < 2;
    for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
      if (region_of_[index(at)] != 0 && may_hoist(at, uniformity)) hoist(at, uniformity, use_counts);
    }
  }

  void sink() {
    std::vector<Uses> uses(function_.size());
    Value next_fence = static_cast<Value>(function_.size());
    for (uint32_t number = function_.size() - 1; number > 0; --number) {
      const auto at = static_cast<Value>(number);
      const Instruction& instruction = function_[at];
      const Uses own = uses[number];
      if (info(instruction.op).effect == Effect::structure || instruction.op == Op::terminate) next_fence = at;
      if (places_[number] == at && own.last != Value::none && may_sink(instruction)) {
        // Lanes that a branch switches off would not compute it, and their neighbours' derivatives would be wrong.
        places_[number] = own.by_other_lanes ? std::min(own.first, next_fence) : place_before(own, at);
      }
      const bool shared = own.by_other_lanes || reads_other_lanes(instruction);
      for (const Value operand : function_.operands(instruction)) {
        Uses& theirs = uses[index(operand)];
        theirs = {std::min(theirs.first, places_[number]), std::max(theirs.last, places_[number]),
                  theirs.by_other_lanes || shared};
      }
    }
  }

  // Floating instructions go to the front, where they are before any use.
  std::vector<Value> finish() {
    for (Value at = Value::none; index(at) < function_.size(); at = after(at)) {
      if (is_floating(at)) places_[index(at)] = Value::none;
    }
    return std::move(places_);
  }

 private:
  bool is_floating(Value value) const { return info(function_[value].op).effect == Effect::floating; }

  // A loop may run no rounds. A load before it must not fault then: one from a table at a fixed offset cannot, and
  // neither can one through a descriptor.
  bool may_hoist(Value at, const Uniformity& uniformity) const {
    const Instruction& instruction = function_[at];
    if (info(instruction.op).effect == Effect::pure)
      return instruction.type != Type::b1 && !is_modifier(instruction.op);
    if (!is_constant_load(instruction)) return false;
    const Value base = function_.operands(instruction)[0];
    if (instruction.as<MemoryAccess>().space == Space::buffer) return !uniformity.is_divergent(base);
    return function_.operands(instruction)[1] == Value::none && function_[base].op == Op::pack64 &&
           is_floating(function_.operand(base, 0)) && function_[function_.operand(base, 1)].op == Op::constant;
  }

  static bool is_modifier(Op op) { return op == Op::fneg || op == Op::fabs; }

  void hoist(Value at, const Uniformity& uniformity, const std::vector<uint8_t>& use_counts) {
    const Instruction& instruction = function_[at];
    const bool divergent = uniformity.is_divergent(at);
    Value latest = Value::none;
    int cost = instruction.op == Op::extract ? 0 : dword_count(instruction.type);
    for (const Value operand : function_.operands(instruction)) {
      if (is_floating(operand)) continue;
      latest = std::max(latest, places_[index(operand)] == operand ? after(operand) : places_[index(operand)]);
      const bool dies =
          places_[index(operand)] != operand && use_counts[index(operand)] == 1 && function_[operand].op != Op::extract;
      if (dies && uniformity.is_divergent(operand) == divergent) cost -= dword_count(function_[operand].type);
    }
    uint32_t number = region_of_[index(at)];
    for (unsigned level = 0; level < kMaxLevels && latest <= regions_[number].begin; ++level) {
      Region& region = regions_[number];
      if (region.kind == Op::loop_begin) {
        int& budget = divergent && instruction.op == Op::load        ? region.load_budget
                      : divergent || has_float_flags(instruction.op) ? region.vector_budget
                                                                     : region.scalar_budget;
        if (cost > budget) return;
        budget -= cost;
        places_[index(at)] = region.begin;
      } else if (region.kind != Op::block_begin) {
        return;
      }
      number = region.parent;
    }
  }

  // Sinking must not make more values live than it frees.
  bool may_sink(const Instruction& instruction) const {
    if (is_constant_load(instruction)) return true;
    if (info(instruction.op).effect != Effect::pure) return false;
    if (instruction.op <= Op::bitcast || is_comparison(instruction.op) || instruction.op == Op::hw_interpolate)
      return true;
    const auto operands = function_.operands(instruction);
    return std::count_if(operands.begin(), operands.end(),
                         [&](Value operand) { return function_[operand].op != Op::constant; }) <= 1;
  }

  // Before the first use, in the innermost region that holds all uses and lies in no further loop.
  Value place_before(const Uses& uses, Value at) const {
    const uint32_t home = region_of_[index(at)];
    if (uses.last > regions_[home].end) return at;
    Value place = uses.first;
    unsigned level = 0;
    for (uint32_t number = region_of_[index(uses.first)]; number != home; number = regions_[number].parent) {
      if (++level > kMaxLevels) return at;
      const Region& region = regions_[number];
      if (region.end < uses.last || region.kind == Op::loop_begin) place = region.begin;
    }
    return place;
  }

  const Function& function_;
  std::vector<Region> regions_ = {Region{}};
  std::vector<Value> places_;
  std::vector<uint32_t> region_of_;  // Of what would stand just before each instruction.
};

}  // namespace

bool gather_inputs(Function& function, Switches /*switches*/) {
  if (function.facts.stage != Stage::fragment || function.constructs.size() == 1) return false;
  std::vector<Value> places(function.size());
  for (Value at = Value::none; index(at) < function.size(); at = after(at)) {
    const bool is_plain_input = function[at].op == Op::load_input && function.operand(at, 0) == Value::none;
    places[index(at)] = is_plain_input ? Value::none : at;
  }
  reorder(function, places);
  return true;
}

bool move_code(Function& function, Switches switches) {
  const bool hoists = switches[Switch::hoist] && has_loops(function);
  if (!hoists && !switches[Switch::sink]) return false;
  Placement placement(function);
  if (hoists) placement.hoist();
  if (switches[Switch::sink]) placement.sink();
  reorder(function, placement.finish());
  return true;
}

}  // namespace vkgraft::opt
