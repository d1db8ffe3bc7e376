#include "compiler/ir/uniformity.h"

#include <algorithm>

namespace vkgraft::ir {
namespace {

// Loops carry divergence backwards, so a few walks may be needed. After so many, everything that could still change
// is taken as divergent, which bounds the time.
constexpr unsigned kMaxWalks = 8;
constexpr uint32_t kNoDepth = UINT32_MAX;

enum class Source : uint8_t { uniform, divergent, operands, both_operands };

Source builtin_source(Builtin builtin) {
  switch (builtin) {
    case Builtin::workgroup_id:
    case Builtin::workgroup_count:
    case Builtin::subgroup_id:
    case Builtin::subgroup_count:
    case Builtin::base_vertex:
    case Builtin::base_instance:
    case Builtin::draw_index:
    case Builtin::view_index: return Source::uniform;
    default: return Source::divergent;
  }
}

Source source_of(const Instruction& instruction, unsigned wave_size) {
  switch (instruction.op) {
    case Op::ballot:
    case Op::read_first:
    case Op::assume_uniform:
    case Op::read_lane:
    case Op::clock: return Source::uniform;
    case Op::lane_index:
    case Op::mask_count:
    case Op::first_lanes:
    case Op::inverse_ballot:
    case Op::elect:
    case Op::is_helper:
    case Op::atomic:
    case Op::load_local:
    case Op::load_input:
    case Op::image_write:
    case Op::hw_interpolate:
    case Op::hw_attribute:
    case Op::hw_buffer_write:
    case Op::hw_image_write: return Source::divergent;
    case Op::shuffle: return Source::both_operands;
    case Op::builtin: return builtin_source(instruction.as<BuiltinAccess>().builtin);
    case Op::argument: return instruction.as<Argument>().is_vector != 0 ? Source::divergent : Source::uniform;
    case Op::load: return instruction.as<MemoryAccess>().space == Space::scratch ? Source::divergent : Source::operands;
    case Op::reduce: {
      const auto reduction = instruction.as<Reduction>();
      const bool whole = reduction.cluster_size == 0 || reduction.cluster_size >= wave_size;
      return reduction.scan == Scan::reduce && whole ? Source::uniform : Source::divergent;
    }
    default: return Source::operands;
  }
}

class Analysis {
 public:
  explicit Analysis(const Function& function)
      : function_(function),
        loop_of_(function.size()),
        outer_loop_(function.constructs.size()),
        depth_(function.constructs.size()) {
    result_.values.resize(function.size());
    result_.constructs.resize(function.constructs.size());
  }

  Uniformity run() {
    for (unsigned walks = 1; walk(); ++walks) {
      if (walks == kMaxWalks) assume_the_worst();
    }
    return std::move(result_);
  }

 private:
  struct Open {
    ConstructId id;
    ConstructId loop;
    uint32_t deepest_divergent;  // Depth of the innermost divergent construct up to this one, or 0.
    uint32_t farthest_leak;      // Depth of the outermost target of a divergent break inside.
  };

  // Returns whether it found something that an earlier instruction depends on.
  bool walk() {
    changed_ = false;
    open_.assign(1, {ConstructId::none, ConstructId::none, 0, kNoDepth});
    for (uint32_t i = 1; i < function_.size(); ++i) {
      const Value value{i};
      const Instruction& instruction = function_[value];
      const Effect effect = info(instruction.op).effect;
      if (effect != Effect::floating) loop_of_[i] = open_.back().loop;
      if (effect == Effect::structure) {
        visit_marker(value, instruction);
      } else {
        visit_value(value, instruction);
      }
    }
    return changed_;
  }

  void assume_the_worst() {
    for (size_t i = 1; i < function_.constructs.size(); ++i) {
      const Construct& construct = function_.constructs[i];
      if (construct.kind == ConstructKind::block) result_.constructs[i].divergent = true;
      if (construct.kind != ConstructKind::loop) continue;
      for (unsigned k = 1; k <= construct.phi_count; ++k) result_.values[index(construct.begin) + k].divergent = true;
    }
  }

  bool read(Value operand, Value user) {
    Uniformity::ValueFacts& facts = result_.values[index(operand)];
    for (ConstructId loop = loop_of_[index(operand)]; loop != ConstructId::none && function_[loop].end < user;
         loop = outer_loop_[index(loop)]) {
      if (!result_[loop].leaks) continue;
      facts.escapes_at = function_[loop].end;
      return true;
    }
    return facts.divergent;
  }

  void visit_value(Value value, const Instruction& instruction) {
    bool any = false;
    for (const Value operand : function_.operands(instruction)) any |= read(operand, value);
    bool& divergent = result_.values[index(value)].divergent;
    switch (source_of(instruction, function_.facts.wave_size)) {
      case Source::uniform: break;
      case Source::divergent: divergent = true; break;
      case Source::operands: divergent = any; break;
      case Source::both_operands:
        divergent = read(function_.operand(value, 0), value) && read(function_.operand(value, 1), value);
        break;
    }
  }

  // Returns whether a phi became divergent.
  bool pass_values(Value marker, Value before_phis) {
    bool news = false;
    uint32_t phi = index(before_phis);
    for (const Value operand : function_.operands(marker)) {
      bool& divergent = result_.values[++phi].divergent;
      if (read(operand, marker) && !divergent) divergent = news = true;
    }
    return news;
  }

  void visit_marker(Value value, const Instruction& instruction) {
    if (instruction.op == Op::block_break) return visit_break(value, instruction.as<Break>().target);
    if (instruction.op == Op::phi) {
      if (result_[instruction.as<Phi>().construct].divergent) result_.values[index(value)].divergent = true;
      return;
    }
    const ConstructId id = instruction.as<Marker>().construct;
    const Construct& construct = function_[id];
    switch (instruction.op) {
      case Op::if_begin: result_.constructs[index(id)].divergent = read(function_.operand(value, 0), value); break;
      case Op::loop_begin: pass_values(value, construct.begin); break;
      case Op::loop_end: changed_ |= pass_values(value, construct.begin); break;
      case Op::block_begin: break;
      default: pass_values(value, construct.end); break;
    }
    if (value == construct.begin) open(id);
    if (value == construct.end) close();
  }

  void open(ConstructId id) {
    const Open parent = open_.back();
    const uint32_t depth = depth_[index(id)] = open_.size();
    outer_loop_[index(id)] = parent.loop;
    open_.push_back({id, function_[id].kind == ConstructKind::loop ? id : parent.loop,
                     result_[id].divergent ? depth : parent.deepest_divergent, kNoDepth});
  }

  void close() {
    const Open closed = open_.back();
    open_.pop_back();
    result_.constructs[index(closed.id)].leaks = closed.farthest_leak < open_.size();
    open_.back().farthest_leak = std::min(open_.back().farthest_leak, closed.farthest_leak);
  }

  void visit_break(Value value, ConstructId target) {
    pass_values(value, function_[target].end);
    const uint32_t depth = depth_[index(target)];
    if (open_.back().deepest_divergent <= depth) return;
    open_.back().farthest_leak = std::min(open_.back().farthest_leak, depth);
    if (result_[target].divergent) return;
    result_.constructs[index(target)].divergent = changed_ = true;
    for (uint32_t d = depth; d < open_.size() && open_[d].deepest_divergent < depth; ++d) {
      open_[d].deepest_divergent = depth;
    }
  }

  const Function& function_;
  Uniformity result_;
  std::vector<ConstructId> loop_of_;
  std::vector<ConstructId> outer_loop_;
  std::vector<uint32_t> depth_;
  std::vector<Open> open_;
  bool changed_ = false;
};

}  // namespace

Uniformity analyse_uniformity(const Function& function) { return Analysis(function).run(); }

}  // namespace vkgraft::ir
