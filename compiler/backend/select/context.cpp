#include "compiler/backend/select/context.h"

#include <algorithm>
#include <bit>

#include "compiler/ir/unsupported.h"

namespace vkgraft::backend {

using ir::Op;
using ir::Value;

Context::Context(const ir::Function& function, const Options& options, Program& program)
    : Emitter(program, options.switches[ir::Switch::sdwa]),
      function(function),
      options(options),
      survey(function, options.switches),
      locations_(function.size()) {
  const auto& values = survey.uniformity.values;
  if (std::any_of(values.begin(), values.end(), [](const auto& facts) { return facts.escapes_at != Value::none; })) {
    escaped_.resize(function.size());
  }
}

Operand Context::operand(Value value) {
  const Operand& known = locations_[ir::index(value)].operand;
  if (known.is_off()) return floating_operand(function[value]);
  if (!escaped_.empty() && survey.uniformity.has_escaped(value, current)) return escaped(value);
  return known;
}

Operand Context::floating_operand(const ir::Instruction& instruction) {
  const unsigned dwords = dwords_of(instruction.type);
  switch (instruction.op) {
    case Op::nop: return {};
    case Op::undef: return Operand::constant(0, dwords);
    case Op::constant: {
      if (instruction.type == ir::Type::b1) return mask_constant(instruction.payload != 0 ? ~uint64_t{0} : 0);
      // Extending the sign gives small negative numbers their inline form.
      if (instruction.type == ir::Type::b16) return Operand::constant(static_cast<int16_t>(instruction.payload));
      const Operand constant = Operand::constant(instruction.payload, dwords);
      if (dwords != 2 || is_on(ir::Switch::constants_64)) return constant;
      return concatenate({constant.part(0), constant.part(1)}, Operand::Kind::scalar);
    }
    case Op::argument: {
      const auto argument = instruction.as<ir::Argument>();
      const Operand all = argument.is_vector != 0 ? program().vector_arguments : program().scalar_arguments;
      const Operand registers = all.part(argument.first_register, dwords);
      const bool misaligned =
          registers.is_scalar() && argument.first_register % std::min(std::bit_ceil(dwords), 4U) != 0;
      return misaligned ? concatenate({registers}, Operand::Kind::scalar) : registers;
    }
    default:
      throw ir::InternalError("the result of " + std::string(ir::info(instruction.op).name) + " has no register");
  }
}

Operand Context::vector_operand(Value value) {
  const Operand whole = operand(value);
  if (whole.is_vector() || !(made_by(value, Op::tuple) || made_by(value, Op::pack64))) return in_vector(whole);
  std::array<Operand, ir::dword_count(ir::Type::dwords16)> dwords;
  std::ranges::transform(function.operands(value), dwords.begin(), [&](Value part) { return operand(part); });
  return in_vector(whole, std::span(dwords).first(whole.dwords));
}

Operand Context::quad_operand(Value value) {
  const Operand result = vector_operand(value);
  program().virtuals[result.value].read_by_neighbours = true;
  return result;
}

std::optional<uint64_t> Context::constant_of(Value value) const {
  if (function[value].op != Op::constant) return std::nullopt;
  return function[value].payload;
}

Instruction* Context::private_maker(Value value) {
  const Location& location = locations_[ir::index(value)];
  if (survey[value].uses != 1 || location.maker == kNone || survey.uniformity.escapes(value)) return nullptr;
  return &program().instructions[location.maker];
}

void Context::define(Value value, Operand operand) {
  if (survey[value].goes_on_as_scalar) operand = not_in_vector(operand);
  Location& location = locations_[ir::index(value)];
  location.operand = operand;
  // Only a register that was made for this value: an alias shares its maker with another.
  if (!program().instructions.empty() && last().definition_count == 1 && program().definitions(last())[0] == operand &&
      operand.is_virtual() && operand.value >= first_own_register) {
    location.maker = program().instructions.size() - 1;
  }
  if (escaped_.empty() || !survey.uniformity.escapes(value)) return;
  if (type_of(value) == ir::Type::b1) {
    const Operand gathered = escaped(value);
    const Operand active = alu(masks().bit_and, {operand, exec()});
    last().order = Order::lanes;
    const Operand others = alu(masks().and_not, {gathered, exec()});
    last().order = Order::fence;
    fence(masks().bit_or, gathered, {others, active});
  } else if (operand.is_scalar()) {
    escaped(value) = new_vector(operand.dwords);
    copy(escaped(value), operand);
  } else {
    escaped(value) = operand;
  }
}

void Context::define_as_changed(Value value) {
  const Location changed = locations_[ir::index(value)];
  define(changed.operand);
  locations_[ir::index(current)].maker = changed.maker;
}

Operand Context::whole_wave_registers(unsigned slot, unsigned dwords) {
  // Outside all constructs no lane waits with values of its own.
  if (outermost_begin_ == kNone) return new_vector(dwords);
  if (whole_wave_[slot].is_off()) whole_wave_[slot] = new_unspillable(2);
  return whole_wave_[slot].part(0, dwords);
}

Operand Context::next_whole_quad_register() {
  Operand& registers = whole_wave_[2 + whole_quad_turn_++ % 2];
  if (registers.is_off()) registers = new_unspillable();
  return registers;
}

void Context::begin_outermost_construct() { outermost_begin_ = block_index(); }

void Context::end_outermost_construct() {
  for (Operand& registers : whole_wave_) {
    if (!registers.is_off()) program().whole_wave.push_back({registers, outermost_begin_, block_index()});
    registers = {};
  }
  outermost_begin_ = kNone;
}

void Context::reject() const {
  throw ir::InternalError("no instruction for " + std::string(ir::info(instruction().op).name) + " with a result of " +
                          std::to_string(ir::bit_size(instruction().type)) + " bits");
}

}  // namespace vkgraft::backend
