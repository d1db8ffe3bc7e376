// Attribute interpolation: P0 + i * P10 in the first instruction, and j * P20 added in the second.

#include <cmath>

#include "simulator/wave/modifiers.h"

namespace vkgraft::simulator {
namespace {

using isa::Opcode;
using isa::Type;

// A source as floats, and the lanes in which it is unwritten.
struct Floats {
  WideLanes room;
  const Lanes* lanes = nullptr;
  LaneMask unwritten = 0;
};

void read_as_floats(const WaveState& wave, const Lanes& raw, const SourceForm& form, Floats& floats) {
  floats.lanes = apply_source_modifiers({&raw}, form, Sources::usual, wave.mode, wave.size, floats.room).low;
}

LaneMask fetch_parameter(WaveState& wave, const isa::Modifiers& modifiers, Parameter which, Lanes& values) {
  Wave view(wave);
  return wave.group->hooks->interpolation_parameter(view, modifiers.attribute, modifiers.channel, which, values);
}

void read_parameter(WaveState& wave, const isa::Instruction& instruction, Parameter which, Floats& floats) {
  floats.unwritten = fetch_parameter(wave, instruction.modifiers, which, floats.room.low);
  SourceForm form{.type = Type::f32};
  if (instruction.encoding != isa::Format::vintrp) {
    form = {.type = Type::f16, .select = instruction.modifiers.high ? isa::Select::word1 : isa::Select::word0};
  }
  read_as_floats(wave, floats.room.low, form, floats);
}

void read_register(const WaveState& wave, const isa::Instruction& instruction, unsigned index, Floats& floats) {
  const Vector& source = wave.read_vgpr(instruction.sources[index].index(), wave.exec());
  floats.unwritten = source.unwritten;
  const isa::Modifiers& modifiers = instruction.modifiers;
  read_as_floats(wave, source.value,
                 {.type = Type::f32, .absolute = bit(modifiers.abs, index), .negated = bit(modifiers.neg, index)},
                 floats);
}

void interpolate(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const bool is_second = instruction.source_count == 2;
  Floats slope, weight, base;
  read_parameter(wave, instruction, is_second ? Parameter::p20 : Parameter::p10, slope);
  read_register(wave, instruction, 0, weight);
  if (is_second) {
    read_register(wave, instruction, 1, base);
  } else {
    read_parameter(wave, instruction, Parameter::p0, base);
  }

  Vector result;
  const Lanes &a = *slope.lanes, &b = *weight.lanes, &c = *base.lanes;
  for_lanes(wave.size, [&](size_t lane) {
    const auto value = [lane](const Lanes& lanes) { return std::bit_cast<float>(lanes[lane]); };
    result.value[lane] = std::bit_cast<uint32_t>(std::fma(value(a), value(b), value(c)));
  });
  const Type type = instruction.info().definitions[0].type;
  finish_float_result(result.value, result.value, type, instruction.modifiers, wave.mode, wave.size);
  const bool high = (instruction.modifiers.opsel & isa::kOpselResult) != 0;
  const isa::Select part = type == Type::f32 ? isa::Select::dword : high ? isa::Select::word1 : isa::Select::word0;
  const uint32_t written_bits = place_result(result.value, part, isa::Unused::preserve, wave.size);
  result.spoil((slope.unwritten | weight.unwritten | base.unwritten) & wave.exec());
  wave.write_vgpr(instruction.definitions[0].index(), result, wave.exec(), written_bits);
}

// GFX11 interpolates in the vector ALU. Each quad with an active lane gets P0, P10, P20 and zero.
void load_parameters(WaveState& wave, const Op& op) {
  constexpr Parameter kOrder[] = {Parameter::p0, Parameter::p10, Parameter::p20};
  const LaneMask quads = any_in_quad(wave.exec());
  Vector result;
  result.value = {};
  LaneMask unwritten = 0;
  for (unsigned position = 0; quads != 0 && position < std::size(kOrder); ++position) {
    Lanes values{};
    unwritten |= fetch_parameter(wave, op.instruction.modifiers, kOrder[position], values) & quads << position;
    for (const unsigned first : EachLane(quads)) result.value[first + position] = values[first];
  }
  result.spoil(unwritten);
  wave.begin(Queue::parameter_load);
  wave.load_vgpr_lanes(op.instruction.definitions[0].index(), result, whole_quads(quads));
}

void move_parameter(WaveState& wave, const Op& op) {
  const isa::Modifiers& modifiers = op.instruction.modifiers;
  Vector result;
  result.spoil(fetch_parameter(wave, modifiers, static_cast<Parameter>(modifiers.parameter), result.value) &
               wave.exec());
  wave.write_vgpr(op.instruction.definitions[0].index(), result, wave.exec());
}

}  // namespace

Handler prepare_interpolation(Op& op) {
  if (op.instruction.opcode == Opcode::lds_param_load) return load_parameters;
  if (op.instruction.opcode == Opcode::v_interp_p1lv_f16) return nullptr;  // For GPUs with 16 LDS banks.
  return op.instruction.opcode == Opcode::v_interp_mov_f32 ? move_parameter : interpolate;
}

}  // namespace vkgraft::simulator
