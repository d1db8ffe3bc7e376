#pragma once

#include <cstdint>

namespace vkgraft::ir {

// Every optimisation has a switch, on by default. Users write its name with hyphens, and `no-` before it for off.
// X(name, what it does)
// clang-format off
#define VKGRAFT_SWITCHES(X) \
  X(contract, "Fuse a multiply and an add that are not `precise`") \
  X(algebraic, "Apply the algebraic rules") \
  X(value_numbering, "Compute equal values once") \
  X(unroll, "Unroll loops with a known count") \
  X(if_convert, "Turn short branches into selects") \
  X(hoist, "Move loop-invariant work out of loops") \
  X(sink, "Move values to the branch that needs them") \
  X(divide_by_constant, "Divide by a constant with a multiplication") \
  X(narrow_multiply, "Use 24-bit multiplications where the operands fit") \
  X(wide_memory, "Merge neighbouring loads and stores") \
  X(fold_offsets, "Put constant parts of an address in the instruction") \
  X(pack_16bit, "Pair 16-bit operations into packed ones") \
  X(link, "Remove dead, constant and duplicate varyings, and pack the rest") \
  X(inline_push_constants, "Take push constants in registers") \
  X(scalar_loads, "Load uniform read-only data with scalar instructions") \
  X(modifiers, "Fold negation, absolute value, clamping and scaling into instructions") \
  X(three_operand, "Combine two operations into one with three operands") \
  X(packed_fma, "Fuse a packed 16-bit add with the multiply that feeds it") \
  X(constants_64, "Keep 64-bit constants as inline operands") \
  X(sdwa, "Fold byte and half-word selection into instructions") \
  X(dpp, "Fold lane swizzles into instructions") \
  X(constant_exec, "Restore exec from a constant where it is known") \
  X(schedule, "Issue loads early and in groups, within a register budget") \
  X(affinity, "Give phis, their sources and accumulators one register") \
  X(rematerialise, "Make constants again where they are needed instead of spilling them") \
  X(short_branches, "Remove branches over a few harmless instructions") \
  X(short_encodings, "Choose the shortest encoding of each instruction") \
  X(clauses, "Mark runs of loads as clauses") \
  X(late_schedule, "Reorder instructions after allocation to hide latency") \
  X(counted_waits, "Wait only for the loads whose results are needed") \
  X(align_loops, "Start small loops on a cache line") \
  X(built_in_waits, "Wait for interpolation parameters within the instruction that uses them (GFX11)") \
  X(dual_issue, "Pair vector instructions in wave32 (GFX11)") \
  X(alu_delays, "Announce ALU stalls, so that other waves can run in them (GFX11)") \
  X(free_vgprs, "Give the vector registers back before the last stores are complete (GFX11)") \
  X(late_peepholes, "Remove copies and comparisons after allocation") \
  X(wave_atomics, "Combine a wave's atomics on one address into one") \
  X(distinct_bindings, "Take bindings to share no memory, unless the shader says that something is aliased") \
  X(forward_memory, "Reuse a loaded or stored value across writes to other places") \
  X(known_conditions, "Fold a condition that the branches around it have decided") \
  X(trim_texels, "Store only the channels of an image's declared format") \
  X(scalarise, "Move a uniform value to a scalar register if much integer work depends on it") \
  X(reassociate, "Regroup float sums so that more of them fuse, outside vertex shaders") \
  X(half_texels, "Let the texture unit convert texels that the shader has as halves")
// clang-format on

enum class Switch : uint8_t {
#define X(name, description) name,
  VKGRAFT_SWITCHES(X)
#undef X
      count
};

class Switches {
 public:
  constexpr bool operator[](Switch which) const { return (off_ & bit(which)) == 0; }
  constexpr void set(Switch which, bool on) { off_ = on ? off_ & ~bit(which) : off_ | bit(which); }

 private:
  static constexpr uint64_t bit(Switch which) { return uint64_t{1} << static_cast<unsigned>(which); }
  uint64_t off_ = 0;
};

}  // namespace vkgraft::ir
