// One machine instruction with physical registers.
//
// Operands are in assembly order. Lane masks and carries are explicit in every encoding. So is a tied source, which
// is last unless it is an atomic's data. scc, m0 and exec are implicit: see OpcodeInfo::flags.
//
// An instruction has the same form on every generation. The encoder and decoder translate what GFX11 numbers
// differently: m0 and null, the immediate of s_waitcnt, buffer formats, and the order of ds_cmpst's data.
//
//   format           definitions    sources
//   sop1 sop2 sopc   [result]       as in the table. s_sendmsg_rtn: Modifiers::imm
//   sopk             [result]       [register], with Modifiers::imm. s_waitcnt_vscnt: null. s_setreg_imm32: literal
//   sopp                            Modifiers::imm only; a branch counts words from the next instruction
//   smem             data           base or descriptor, offset register or null
//   vop1 vop2 vop3   result [carry] a [b [c or lane mask]]. v_fmamk: a, literal, c. v_fmaak: a, b, literal.
//                                   v_swap_b32 x, y defines x, y from y, x
//   vopc             mask           a, b. v_cmpx has no definition
//   vopd             two results    see dual.h
//   vinterp          result         p10: parameters, i, parameters. p2: parameters, j, the result of p10. Parameters
//                                   are a result of lds_param_load, read from fixed lanes of the quad, active or not
//   vintrp           result         p1: i. p2: j, the result of p1. mov: none
//   ldsdir           result
//   ds               [result]       address [data0 [data1]]. ds_bvh_stack_rtn also defines its address
//   mubuf mtbuf      [result]       [data] address, descriptor, scalar offset. The address is off, an index, an
//                                   offset, or both in that order
//   global scratch   [result]       address [data] base. Global: a 64-bit address and off, or a 32-bit offset and a
//                                   64-bit base. Scratch: 32 bits each, and on GFX10.3 at least one is off
//   mimg             [result]       [data] address... descriptor [sampler]. Either one run of address registers, or
//                                   up to max_image_addresses() single ones. On GFX11 the fifth is a run of all the
//                                   rest
//   exp                             four, off where disabled. Compressed (GFX10.3): sources 0 and 1, two dmask
//                                   bits each
//
// Buffer, global and image atomics have their definition only with glc. An instruction with a 16-bit result leaves
// the other half of the register as it was.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "compiler/isa/modifiers.h"
#include "compiler/isa/opcode.h"
#include "compiler/isa/operand.h"

namespace vkgraft::isa {

inline constexpr unsigned kMaxDefinitions = 2;
inline constexpr unsigned kMaxImageAddresses = 13;
inline constexpr unsigned kMaxSources = kMaxImageAddresses + 2;

constexpr unsigned max_image_addresses(Generation generation) {
  return generation == Generation::gfx11 ? 5 : kMaxImageAddresses;
}

struct Instruction {
  Opcode opcode = Opcode::invalid;
  // The opcode's own format, vop3 for a VOP1, VOP2 or VOPC opcode in its long form, or vopd.
  Format encoding = Format::none;
  uint8_t definition_count : 3 = 0;
  uint8_t source_count : 5 = 0;
  uint32_t literal = 0;  // the value of every Reg::literal source
  Modifiers modifiers;
  Operand definitions[kMaxDefinitions];
  Operand sources[kMaxSources];
  Opcode second_opcode = Opcode::invalid;  // of a VOPD pair

  const OpcodeInfo& info() const { return isa::info(opcode); }
  std::span<const Operand> used_definitions() const { return {definitions, definition_count}; }
  std::span<const Operand> used_sources() const { return {sources, source_count}; }
  void add_definition(Operand operand) { definitions[definition_count++] = operand; }
  void add_source(Operand operand) { sources[source_count++] = operand; }

  bool has_literal() const {
    for (const Operand source : used_sources()) {
      if (source.is_literal()) return true;
    }
    return false;
  }

  bool operator==(const Instruction&) const = default;
};

// An instruction in its opcode's own format.
inline Instruction make(Opcode opcode, std::initializer_list<Operand> definitions = {},
                        std::initializer_list<Operand> sources = {}, const Modifiers& modifiers = {},
                        uint32_t literal = 0) {
  Instruction instruction{
      .opcode = opcode, .encoding = info(opcode).format, .literal = literal, .modifiers = modifiers};
  for (const Operand operand : definitions) instruction.add_definition(operand);
  for (const Operand operand : sources) instruction.add_source(operand);
  return instruction;
}

// v_fma_mix*: VOP3P with single results, whose opsel_hi and abs have meanings of their own.
constexpr bool is_mixed_precision(Opcode opcode) {
  return opcode >= Opcode::v_fma_mix_f32 && opcode <= Opcode::v_fma_mixhi_f16;
}

// Whether an export reads its source `index`.
constexpr bool exports_source(const Modifiers& modifiers, unsigned index) {
  return (modifiers.compressed ? modifiers.dmask >> 2 * index & 3 : modifiers.dmask >> index & 1) != 0;
}

// The sources of an image instruction, by role. Those it lacks are off.
struct ImageOperands {
  Operand data;
  std::span<const Operand> addresses;
  Operand resource;
  Operand sampler;
};

inline ImageOperands image_operands(const Instruction& instruction) {
  const unsigned first = instruction.info().has(kStore | kAtomic) ? 1 : 0;
  const bool samples = instruction.info().has(kSampler);
  const unsigned resource = instruction.source_count - (samples ? 2 : 1);
  const Operand* sources = instruction.sources;
  return {first != 0 ? sources[0] : kOff,
          {sources + first, resource - first},
          sources[resource],
          samples ? sources[resource + 1] : kOff};
}

}  // namespace vkgraft::isa
