#include "compiler/opt/link.h"

#include <algorithm>
#include <vector>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/unsupported.h"
#include "compiler/opt/passes.h"

namespace vkgraft::opt {
namespace {

using ir::Instruction;
using ir::InterfaceSlot;
using ir::Op;
using ir::Value;

constexpr unsigned kComponents = 4;

// The hardware sets up a whole location in one way, so only varyings of one class can share it.
enum class Class : uint8_t { interpolated_32, interpolated_16, flat, per_vertex, count };
constexpr unsigned kClasses = static_cast<unsigned>(Class::count);

struct Varying {
  Value value;  // In the vertex shader.
  Class kind;
  uint8_t position = 0;  // Four for each location.
};

bool in_range(const InterfaceSlot& slot) { return slot.location < kLocations && slot.component < kComponents; }
unsigned position_of(const InterfaceSlot& slot) { return slot.location * kComponents + slot.component; }

template <typename Predicate>
void drop_outputs_if(ir::Function& function, Predicate dropped) {
  for (Instruction& instruction : function.instructions) {
    if (instruction.op == Op::store_output && dropped(instruction.as<InterfaceSlot>())) instruction = {};
  }
}

Class class_of(const Instruction& load) {
  const ir::Interpolation interpolation = load.as<InterfaceSlot>().interpolation;
  if (interpolation == ir::Interpolation::flat) return Class::flat;
  if (interpolation >= ir::Interpolation::vertex0) return Class::per_vertex;
  return load.type == ir::Type::b16 ? Class::interpolated_16 : Class::interpolated_32;
}

// By value: whether it is the same at every vertex of a draw.
std::vector<bool> find_draw_constants(const ir::Function& function) {
  std::vector<bool> constant(function.size());
  constant[0] = true;
  for (uint32_t i = 1; i < function.size(); ++i) {
    const Instruction& instruction = function.instructions[i];
    const ir::Effect effect = info(instruction.op).effect;
    const bool reads_constant = instruction.op == Op::descriptor ||
                                (instruction.op == Op::load && instruction.as<ir::MemoryAccess>().flags.readonly != 0);
    const bool computes = effect == ir::Effect::pure && instruction.operand_count != 0 &&
                          instruction.op != Op::mask_count && instruction.op != Op::first_lanes &&
                          instruction.op != Op::inverse_ballot;
    constant[i] = (effect == ir::Effect::floating || reads_constant || computes) &&
                  std::ranges::all_of(function.operands(instruction), [&](Value v) { return constant[index(v)]; });
  }
  return constant;
}

class Linker {
 public:
  Linker(ir::Function& vertex, ir::Function& fragment) : vertex_(vertex), fragment_(fragment) {}

  void run(ir::Switches switches) {
    take_outputs();
    for (uint32_t i = 0; i < fragment_.size(); ++i) {
      if (fragment_.instructions[i].op == Op::load_input) connect(static_cast<Value>(i));
    }
    assign_positions();
    rewrite_interface();
    if (has_unread_output()) remove_dead_code(vertex_);
    if (!folded_) return;
    fragment_ = ir::Rebuilder(fragment_, switches).run();
    remove_dead_code(fragment_);
  }

 private:
  struct Use {
    Value load;
    uint32_t varying;
  };

  void take_outputs() {
    for (Instruction& instruction : vertex_.instructions) {
      if (instruction.op != Op::store_output) continue;
      const auto slot = instruction.as<InterfaceSlot>();
      if (slot.builtin != ir::Builtin::none) continue;
      if (in_range(slot)) outputs_[position_of(slot)] = vertex_.operands(instruction)[0];
      instruction = {};
    }
  }

  bool has_unread_output() const {
    return std::ranges::any_of(outputs_, [&](Value output) {
      return output != Value::none && std::ranges::find(varyings_, output, &Varying::value) == varyings_.end();
    });
  }

  void connect(Value value) {
    Instruction& load = fragment_[value];
    const auto slot = load.as<InterfaceSlot>();
    if (!in_range(slot)) throw ir::InvalidInput("an input's location is too high");
    const Value output = outputs_[position_of(slot)];
    const Instruction& source = vertex_[output];
    // What the vertex shader does not write reads as zero, as it does without linking.
    const bool unwritten = output == Value::none || source.op == Op::undef;
    if (unwritten || (source.op == Op::constant && source.type == load.type)) {
      load = {.op = Op::constant, .type = load.type, .payload = unwritten ? 0 : source.payload};
      folded_ = true;
      return;
    }
    const Class kind = class_of(load);
    const auto same =
        std::ranges::find_if(varyings_, [&](const Varying& v) { return v.value == output && v.kind == kind; });
    uses_.push_back({value, static_cast<uint32_t>(same - varyings_.begin())});
    if (same == varyings_.end()) varyings_.push_back({output, kind});
  }

  std::array<unsigned, kClasses> class_sizes() const {
    std::array<unsigned, kClasses> sizes{};
    for (const Varying& varying : varyings_) ++sizes[static_cast<unsigned>(varying.kind)];
    return sizes;
  }

  // In the order in which the vertex shader computes them, so that each export can leave early.
  void assign_positions() {
    const auto sizes = class_sizes();
    std::array<unsigned, kClasses> next{};
    unsigned end = 0;
    for (unsigned kind = 0; kind < kClasses; ++kind) {
      next[kind] = end;
      end += (sizes[kind] + kComponents - 1) / kComponents * kComponents;
    }
    if (end > kLocations * kComponents) throw ir::Unsupported("varyings that need more than 32 locations");
    std::vector<Varying*> order;
    order.reserve(varyings_.size());
    for (Varying& varying : varyings_) order.push_back(&varying);
    std::ranges::sort(order, {}, [](const Varying* varying) { return varying->value; });
    for (Varying* varying : order) varying->position = next[static_cast<unsigned>(varying->kind)]++;
  }

  void rewrite_interface() {
    if (varyings_.empty()) return;
    const std::vector<bool> constant = find_draw_constants(vertex_);
    const auto placed = [](InterfaceSlot slot, const Varying& varying) {
      slot.location = varying.position / kComponents;
      slot.component = varying.position % kComponents;
      return slot;
    };
    for (const Varying& varying : varyings_) {
      vertex_.instructions.push_back({.op = Op::store_output,
                                      .operand_count = 1,
                                      .first_operand = static_cast<uint32_t>(vertex_.operand_pool.size()),
                                      .payload = ir::to_bits(placed({}, varying))});
      vertex_.operand_pool.push_back(varying.value);
    }
    // What is equal at all vertices can be read from the first, for half the cost, whatever its location's class.
    for (const Use& use : uses_) {
      Instruction& load = fragment_[use.load];
      const Varying& varying = varyings_[use.varying];
      InterfaceSlot slot = placed(load.as<InterfaceSlot>(), varying);
      if (varying.kind == Class::interpolated_32 && constant[index(varying.value)])
        slot.interpolation = ir::Interpolation::flat;
      load.payload = ir::to_bits(slot);
    }
  }

  ir::Function& vertex_;
  ir::Function& fragment_;
  std::array<Value, kLocations * kComponents> outputs_{};
  std::vector<Varying> varyings_;
  std::vector<Use> uses_;
  bool folded_ = false;
};

}  // namespace

ComponentMasks inputs_read(const ir::Function& function) {
  ComponentMasks masks{};
  for (const Instruction& instruction : function.instructions) {
    if (instruction.op != Op::load_input) continue;
    const auto slot = instruction.as<InterfaceSlot>();
    if (in_range(slot)) masks[slot.location] |= 1U << slot.component;
  }
  return masks;
}

void keep_outputs(ir::Function& function, const ComponentMasks& needed) {
  drop_outputs_if(function, [&](const InterfaceSlot& slot) {
    const unsigned location = slot.location + slot.blend_index;
    return slot.builtin == ir::Builtin::none &&
           (location >= kLocations || (needed[location] >> slot.component & 1) == 0);
  });
}

void drop_output(ir::Function& function, ir::Builtin builtin) {
  drop_outputs_if(function, [&](const InterfaceSlot& slot) { return slot.builtin == builtin; });
}

void link_varyings(ir::Function& vertex, ir::Function& fragment, ir::Switches switches) {
  Linker(vertex, fragment).run(switches);
}

}  // namespace vkgraft::opt
