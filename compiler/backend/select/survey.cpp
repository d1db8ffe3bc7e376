#include "compiler/backend/select/survey.h"

#include <algorithm>

#include "compiler/backend/select/alu_table.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/markers.h"
#include "compiler/isa/fields.h"

namespace vkgraft::backend {
namespace {

using ir::Op;
using ir::Value;

bool needs_quads(const ir::Instruction& instruction) {
  if (instruction.op == Op::hw_image_read) return instruction.as<ir::HardwareImage>().needs_quads;
  return instruction.op == Op::derivative || instruction.op == Op::quad_swizzle;
}

// Helper lanes, if there are any, take part in these.
bool is_subgroup_operation(Op op) {
  return ir::info(op).effect == ir::Effect::lanes && op != Op::assume_uniform && op != Op::is_helper;
}

// The hardware ignores what helpers export.
bool is_changed_by_helpers(const ir::Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::store) return instruction.as<ir::MemoryAccess>().space != ir::Space::scratch;
  const ir::Effect effect = ir::info(op).effect;
  return (effect == ir::Effect::write && op != Op::hw_export) ||
         (effect == ir::Effect::lanes && op != Op::assume_uniform && !needs_quads(instruction));
}

// Whether there is a scalar form, given scalar operands.
bool has_scalar_form(const ir::Function& function, Value value, ir::Switches switches) {
  const ir::Instruction& instruction = function[value];
  switch (instruction.op) {
    case Op::tuple:
    case Op::extract:
    case Op::pack64:
    case Op::low32:
    case Op::high32:
    case Op::pack16:
    case Op::half:
    case Op::bitcast:
    case Op::zext:
    case Op::sext:
    case Op::trunc:
    case Op::select:
    case Op::ubfe:
    case Op::sbfe:
    case Op::find_umsb:
    case Op::find_smsb:
    case Op::fneg:
    case Op::fabs: return true;
    case Op::iadd:
    case Op::isub: return instruction.type != ir::Type::b16x2;
    case Op::load: return suits_scalar_load(instruction, switches);
    default:
      return instruction.operand_count != 0 &&
             alu_row(instruction.op).scalar(function[function.operand(value, 0)].type) != isa::Opcode::invalid;
  }
}

// A select on a float comparison gets its mask from the vector unit, and is done there.
bool is_integer_work(const ir::Function& function, const ir::Instruction& instruction) {
  const ir::Instruction& first = function[function.operands(instruction)[0]];
  if (instruction.op == Op::select) return !ir::is_comparison(first.op) || ir::is_integer_comparison(first.op);
  return instruction.op >= Op::iadd && instruction.op < Op::fadd && first.type != ir::Type::b1;
}

// What the vector unit is spared if the scalar one does it.
unsigned vector_cycles(Op op) { return op == Op::imul || op == Op::umul_high || op == Op::imul_high ? 4 : 1; }

// Of a uniform value.
bool always_scalar(const ir::Instruction& instruction) {
  switch (instruction.op) {
    case Op::ballot:
    case Op::read_first:
    case Op::assume_uniform:
    case Op::read_lane:
    case Op::shuffle:
    case Op::reduce:
    case Op::clock: return true;
    default: return ir::info(instruction.op).effect == ir::Effect::floating || instruction.type == ir::Type::b1;
  }
}

}  // namespace

bool suits_scalar_load(const ir::Instruction& load, ir::Switches switches) {
  const auto access = load.as<ir::MemoryAccess>();
  const bool is_cached = access.space == ir::Space::buffer || access.space == ir::Space::global;
  const bool is_constant = access.space == ir::Space::constant_data ||
                           (is_cached && access.flags.readonly != 0 && access.flags.is_volatile == 0);
  return is_constant && ir::bit_size(load.type) >= 32 && switches[ir::Switch::scalar_loads];
}

Survey::Survey(const ir::Function& function, ir::Switches switches)
    : uniformity(ir::analyse_uniformity(function)), values(function.size()), kills(function.constructs.size()) {
  count_uses(function);
  if (switches[ir::Switch::scalarise]) find_scalar_work(function, switches);
  find_lane_needs(function);
  // This only picks the register file of phis, and either is right for a uniform one. So two walks are enough.
  if (function.constructs.size() > 1 && find_vector_values(function, switches)) find_vector_values(function, switches);
}

void Survey::count_uses(const ir::Function& function) {
  bool has_later_export = false;
  for (uint32_t i = function.size() - 1; i > 0; --i) {
    const ir::Instruction& instruction = function[Value{i}];
    const bool fuses = instruction.op == Op::fneg
                           ? !values[i].has_unfusable_use
                           : instruction.op == Op::fadd && instruction.as<ir::FloatFlags>().exact == 0;
    for (const Value operand : function.operands(instruction)) {
      ValueFacts& facts = values[ir::index(operand)];
      ++facts.uses;
      facts.has_unfusable_use |= !fuses;
    }
    if (instruction.op == Op::argument && values[i].uses != 0) {
      const auto argument = instruction.as<ir::Argument>();
      unsigned& count = argument.is_vector != 0 ? vector_arguments : scalar_arguments;
      count = std::max(count, argument.first_register + ir::dword_count(instruction.type));
    }
    if (instruction.op == Op::hw_export || instruction.op == Op::hw_epilog) {
      exports_only_depth = !has_later_export && instruction.op == Op::hw_export &&
                           instruction.as<ir::Export>().target == static_cast<uint8_t>(isa::ExportTarget::mrtz);
      has_later_export = true;
    }
    if (instruction.op == Op::hw_interpolate || instruction.op == Op::hw_attribute) {
      primitive_mask = function.operands(instruction).back();
    }
  }
}

// Uniform results of float arithmetic and of vector loads arrive in vector registers, and draw what follows after them.
void Survey::find_scalar_work(const ir::Function& function, ir::Switches switches) {
  // The move waits for the value, and so does all that follows it.
  constexpr unsigned kWorthAMove = 16;
  for (uint32_t i = function.size() - 1; i > 0; --i) {
    const Value value{i};
    if (uniformity.is_divergent(value)) continue;
    const ir::Instruction& instruction = function[value];
    values[i].goes_on_as_scalar =
        values[i].scalar_work >= kWorthAMove && instruction.type == ir::Type::b32 && instruction.op != Op::phi;
    if (instruction.operand_count == 0 || !is_integer_work(function, instruction)) continue;
    if (!has_scalar_form(function, value, switches)) continue;
    const unsigned work = values[i].scalar_work + vector_cycles(instruction.op);
    for (const Value operand : function.operands(instruction)) {
      uint8_t& total = values[ir::index(operand)].scalar_work;
      total = std::min<unsigned>(total + work, UINT8_MAX);
    }
  }
}

void Survey::find_lane_needs(const ir::Function& function) {
  std::vector<ir::ConstructId> open = {ir::ConstructId::none};
  bool has_quads = function.facts.needs_helpers;
  unsigned divergent_depth = 0;
  for (uint32_t i = 1; i < function.size(); ++i) {
    const Value value{i};
    const ir::Instruction& instruction = function[value];
    const Op op = instruction.op;
    if (op == Op::if_begin || op == Op::loop_begin || op == Op::block_begin) {
      open.push_back(instruction.as<ir::Marker>().construct);
      divergent_depth += uniformity[open.back()].divergent;
    } else if (op == Op::if_end || op == Op::loop_end || op == Op::block_end) {
      const bool inner_kills = kills[ir::index(open.back())];
      divergent_depth -= uniformity[open.back()].divergent;
      open.pop_back();
      if (inner_kills) kills[ir::index(open.back())] = true;
    } else if (op == Op::demote || op == Op::terminate) {
      kills[ir::index(open.back())] = true;
    } else if (const bool in_quads = needs_quads(instruction); in_quads || is_subgroup_operation(op)) {
      has_quads |= in_quads;
      if (in_quads && divergent_depth != 0) add_early_coordinates(function, open[1], value);

      quads_until = open.size() > 1 ? function[open[1]].end : value;
    }
    minds_helpers = minds_helpers || is_changed_by_helpers(instruction);
    if (instruction.type == ir::Type::b1 && uniformity.escapes(value)) {
      // The mask gathers lanes over all the rounds of all the loops around it.
      const auto is_loop = [&](ir::ConstructId id) { return function[id].kind == ir::ConstructKind::loop; };
      escaping_booleans.emplace_back(*std::find_if(open.begin() + 1, open.end(), is_loop), value);
    }
  }
  if (!has_quads || function.facts.stage != ir::Stage::fragment) quads_until = Value::none;
  std::sort(early_coordinates.begin(), early_coordinates.end(), [](auto a, auto b) { return a.second < b.second; });
}

void Survey::add_early_coordinates(const ir::Function& function, ir::ConstructId outermost, Value user) {
  // Enough for the face and the coordinates of a cube map. Each result holds a register throughout the construct.
  constexpr size_t kLongestComputation = 16;
  constexpr size_t kMostValues = 128;
  const auto is_made_inside = [&](Value value) {
    return value > function[outermost].begin && ir::info(function[value].op).effect != ir::Effect::floating;
  };
  // Interpolation, and what lowering does to an input on its way to the sampler.
  const auto may_move = [&](Value value) {
    const Op op = function[value].op;
    return !uniformity.escapes(value) && (op == Op::hw_interpolate || op == Op::hw_alu || op == Op::fround_even ||
                                          op == Op::fabs || op == Op::frcp || op == Op::ffma);
  };
  for (const Value coordinate : function.operands(user)) {
    std::vector<Value> steps;
    if (is_made_inside(coordinate)) steps.push_back(coordinate);
    size_t next = 0;
    for (; next < steps.size() && steps.size() <= kLongestComputation && may_move(steps[next]); ++next) {
      for (const Value operand : function.operands(steps[next])) {
        if (is_made_inside(operand) && std::find(steps.begin(), steps.end(), operand) == steps.end())
          steps.push_back(operand);
      }
    }
    if (next != steps.size() || early_coordinates.size() > kMostValues) continue;
    for (const Value step : steps) early_coordinates.emplace_back(outermost, step);
  }
}

// Returns whether a loop's phi changed.
bool Survey::find_vector_values(const ir::Function& function, ir::Switches switches) {
  bool changed = false;
  const auto is_vector = [&](Value value) { return (*this)[value].in_vector; };
  for (uint32_t i = 1; i < function.size(); ++i) {
    const Value value{i};
    const ir::Instruction& instruction = function[value];
    const auto operands = function.operands(instruction);
    if (ir::info(instruction.op).effect != ir::Effect::structure) {
      values[i].in_vector =
          (uniformity.is_divergent(value) && instruction.type != ir::Type::b1) ||
          (!always_scalar(instruction) && !values[i].goes_on_as_scalar &&
           (!has_scalar_form(function, value, switches) ||
            (instruction.op != Op::load && std::any_of(operands.begin(), operands.end(), is_vector))));
    } else if (instruction.op == Op::phi) {
      values[i].in_vector |= uniformity.is_divergent(value) && instruction.type != ir::Type::b1;
    } else if (instruction.op != Op::if_begin) {
      uint32_t next_phi = ir::index(first_phi(function[instruction.as<ir::Marker>().construct]));
      for (const Value operand : operands) {
        ValueFacts& phi = values[next_phi++];
        if (phi.in_vector || !is_vector(operand)) continue;
        phi.in_vector = true;
        changed |= instruction.op == Op::loop_end;
      }
    }
  }
  return changed;
}

}  // namespace vkgraft::backend
