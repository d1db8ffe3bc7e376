#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"
#include "compiler/isa/opcode.h"

// From legal, lowered IR to machine code.
//
// Legal IR has no locals and none of the API's operations, and keeps to what the hardware has:
// - b8 only as the type of a load, a stored value, a trunc's result, and the operand of zext and sext.
// - No division or remainder, and no fdiv.
// - b64 integers: iadd, isub, bit_and/or/xor/not, shifts, comparisons, select, bit_count and find_lsb.
// - b16 and b16x2 integers: iadd, isub, imul, minima, maxima, the saturating forms, bit_and/or/xor/not, shifts (with a
//   count of the same type for b16x2), and for b16 comparisons.
// - b16x2 floats: fadd, fmul, ffma, fneg, fsat, fmin and fmax.
// - b64 floats: no fexp2, flog2, fsin_turns or fcos_turns; frcp, frsq and fsqrt are the hardware's estimates.
// - f2f between b32 and the other widths. f2i, f2u, i2f and u2f between b32 integers and b32 or b64 floats, and
//   between b16 and b16. zext, sext and trunc among b8, b16 and b32.
// - read_first, assume_uniform, read_lane, shuffle and quad_swizzle of b16 and b32; assume_uniform of b64 and tuples
// too.
// - reduce of b32 and b64 (of b64 integers only iadd and the bit_ operations), and of b16 floats.
// - Accesses of four bytes or more are aligned to four, and have at most four dwords unless they are read-only.
//
// A descriptor that differs between lanes is allowed: the access then runs once for each distinct one.
namespace vkgraft::backend {

// How a wave finds its scratch memory. The registers are read only if the code needs scratch.
struct ScratchSetup {
  uint8_t wave_offset_sgpr = 0;
  bool through_ring_table = false;  // s[0:1] points to the address, rather than holding it.
};

struct Options {
  ir::Switches switches;
  bool validate = false;
  std::string* trace = nullptr;  // If set, gets the machine IR after each pass.

  isa::Generation generation = isa::Generation::gfx10_3;
  bool large_register_file = false;  // Half as large again.
  ScratchSetup scratch;
  bool exec_undefined_on_entry = false;  // An NGG shader: it starts by setting exec to all ones.
  // The arguments whose loads a prolog has issued and not waited for: four for each attribute, in the order of issue.
  uint8_t first_loading_vgpr = 0;
  uint8_t loading_vgprs = 0;
  bool workgroup_spans_two_cus = false;  // WGP mode.
  uint16_t fewest_vgprs = 0;             // Those that the hardware or a prolog fills.
  bool has_driver_parts = false;         // A prolog or an epilog, for which the driver may give the wave more VGPRs.
};

struct Output {
  std::vector<uint32_t> words;  // The instructions, the end padding, then the constant data.
  uint32_t instruction_bytes = 0;
  uint16_t vgprs = 0;  // One more than the highest that the code names.
  uint16_t sgprs = 0;
  uint8_t shared_vgprs = 0;  // They follow the others.
  uint32_t spilled_vgprs = 0;
  uint32_t spilled_sgprs = 0;
  uint32_t scratch_bytes_per_lane = 0;
};

// A fragment shader's exports and its hw_epilog stand at its end, outside all constructs, and run for the live pixels.
// If every pixel is killed early, the backend ends the wave with a null export itself.
Output compile(const ir::Function& function, const Options& options);

}  // namespace vkgraft::backend
