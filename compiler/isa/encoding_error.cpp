// The limits that the hardware puts on one instruction.
#include <algorithm>

#include "compiler/isa/decode.h"
#include "compiler/isa/dual.h"
#include "compiler/isa/encode.h"

namespace vkgraft::isa {
namespace {

bool is_misaligned(Operand operand) {
  return operand.is_scalar_register() && operand.index() % std::min(operand.dwords(), 4U) != 0;
}

const char* bank_error(Operand operand, OperandInfo wanted) {
  if (operand.is_off()) return wanted.type == Type::any ? nullptr : "an operand is missing";
  if (wanted.bank == Bank::vector && !operand.is_vgpr()) return "an operand must be a VGPR";
  if (wanted.bank == Bank::scalar && operand.is_vgpr()) return "an operand must be scalar";
  return nullptr;
}

const char* operand_error(const Instruction& in) {
  const OpcodeInfo& row = in.info();
  const bool is_image = row.format == Format::mimg;
  const bool returns_nothing = is_vmem(row.format) && row.has(kAtomic) && !in.modifiers.glc;
  if (in.definition_count != (returns_nothing ? 0 : row.definition_count)) return "wrong number of definitions";
  if (is_image ? in.source_count < row.source_count : in.source_count != row.source_count) {
    return "wrong number of sources";
  }
  for (unsigned i = 0; i < in.definition_count; ++i) {
    const Operand definition = in.definitions[i];
    if (!definition.is_register() && definition.reg() != Reg::null) return "a definition is no register";
    if (is_misaligned(definition)) return "misaligned SGPRs";
    if (const char* error = bank_error(definition, row.definitions[i])) return error;
  }
  for (unsigned i = 0; i < in.source_count; ++i) {
    if (is_misaligned(in.sources[i])) return "misaligned SGPRs";
    if (const char* error = is_image ? nullptr : bank_error(in.sources[i], row.sources[i])) return error;
  }
  if (row.tied_source != kNotTied && in.definition_count != 0 &&
      in.sources[row.tied_source].reg() != in.definitions[0].reg()) {
    return "the tied source is not in the result's register";
  }
  return nullptr;
}

// A vector ALU instruction reads at most two different scalar values, and a 64-bit shift one.
bool overloads_constant_bus(const Instruction& in) {
  const bool is_wide_shift =
      in.opcode == Opcode::v_lshlrev_b64 || in.opcode == Opcode::v_lshrrev_b64 || in.opcode == Opcode::v_ashrrev_i64;
  unsigned values = in.info().has(kReadsVcc) ? 1 : 0;
  for (unsigned i = 0; i < in.source_count; ++i) {
    const Operand source = in.sources[i];
    if (source.is_vgpr() || source.is_inline_constant() || source.reg() == Reg::null) continue;
    const auto same = [source](Operand other) { return other.reg() == source.reg(); };
    if (std::none_of(in.sources, in.sources + i, same)) ++values;
  }
  return values > (is_wide_shift ? 1U : 2U);
}

const char* valu_error(const Instruction& in, Generation generation) {
  const OpcodeInfo& row = in.info();
  const Modifiers& mods = in.modifiers;
  if (overloads_constant_bus(in)) return "too many scalar sources";
  if (((mods.neg | mods.abs | mods.neg_hi) & ~row.sign_sources) != 0) return "neg or abs on a source that takes none";
  if (mods.clamp && !row.has(kClamp)) return "the opcode takes no clamp";
  if (mods.omod != Omod::none && !row.has(kOmod)) return "the opcode takes no output modifier";
  if ((mods.opsel & ~row.selectable_halves(generation)) != 0 && !row.has(kOpsel)) return "the opcode takes no op_sel";
  if (mods.extension == Extension::none) return nullptr;
  if (in.encoding > Format::vopc && generation == Generation::gfx10_3) return "DPP and SDWA need a short encoding";
  const bool is_sdwa = mods.extension == Extension::sdwa;
  if (!(is_sdwa ? row.takes_sdwa(generation) : row.takes_dpp(generation)))
    return "the opcode does not take this extension";
  if (!is_sdwa && in.source_count > 1 && !in.sources[1].is_vgpr()) return "DPP needs a VGPR as the second source";
  return in.has_literal() ? "DPP and SDWA take no literal" : nullptr;
}

// The width of a constant or of null is not in the encoding.
bool same_operand(Operand a, Operand b) { return a.is_register() || b.is_register() ? a == b : a.reg() == b.reg(); }

// Whatever does not fit its field, or has no field, comes back changed from the decoder.
const char* round_trip_error(const Instruction& in, unsigned wave_size, Generation generation) {
  uint32_t words[kMaxInstructionWords];
  const unsigned count = encode(in, words, generation);
  const Instruction back = decode({words, count}, 0, wave_size, generation).instruction;
  const auto same_operands = [](std::span<const Operand> a, std::span<const Operand> b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_operand);
  };
  if (back.opcode != in.opcode || !same_operands(back.used_definitions(), in.used_definitions()) ||
      !same_operands(back.used_sources(), in.used_sources())) {
    return "an operand has the wrong size or does not fit the encoding";
  }
  return back.modifiers == in.modifiers ? nullptr : "a modifier or offset does not fit the encoding";
}

const char* pair_error(const Instruction& pair, unsigned wave_size, Generation generation) {
  if (generation != Generation::gfx11 || wave_size != 32) return "dual issue needs GFX11 and wave32";
  const auto [first, second] = dual_halves(pair);
  if (const char* error = pairing_error(first, second)) return error;
  return round_trip_error(pair, wave_size, generation);
}

bool has_export_target(ExportTarget target, Generation generation) {
  if (generation == Generation::gfx11) return target != ExportTarget::null && !is_parameter(target);
  return target <= ExportTarget::prim || is_parameter(target);
}

}  // namespace

const char* encoding_error(const Instruction& instruction, unsigned wave_size, Generation generation) {
  const OpcodeInfo& row = instruction.info();
  if (instruction.opcode == Opcode::invalid) return "no opcode";
  if (!row.exists_on(generation)) return "this generation lacks the opcode";
  if (instruction.encoding == Format::vopd) return pair_error(instruction, wave_size, generation);
  const bool is_promoted = instruction.encoding == Format::vop3 && row.format >= Format::vop1 &&
                           row.format <= Format::vopc && !row.has(kNoVop3);
  if (instruction.encoding != row.format && !is_promoted) return "the opcode has no such encoding";
  if (const char* error = operand_error(instruction)) return error;
  if (const char* error = is_valu(row.format) ? valu_error(instruction, generation) : nullptr) return error;
  if (row.format == Format::smem && row.sources[0].type == Type::b128 && instruction.modifiers.offset < 0) {
    return "a buffer offset is negative";
  }
  if (!has_export_target(instruction.modifiers.target, generation)) return "this generation lacks the export target";
  if (row.format == Format::mimg && image_operands(instruction).addresses.size() > max_image_addresses(generation)) {
    return "too many separate addresses";
  }
  return round_trip_error(instruction, wave_size, generation);
}

}  // namespace vkgraft::isa
