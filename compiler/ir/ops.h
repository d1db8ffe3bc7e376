#pragma once

#include <cstdint>
#include <string_view>

namespace vkgraft::ir {

// What a pass may do with an instruction.
enum class Effect : uint8_t {
  floating,   // No operands and valid everywhere, wherever it stands in the list.
  pure,       // A function of its operands: may be merged, moved and speculated.
  lanes,      // Depends on which lanes are active: may be removed, but stays in its control flow and behind kills.
  read,       // Reads memory: may be removed. With MemoryFlags::readonly it may be merged and sunk, too.
  write,      // Stays, in order.
  structure,  // Control flow markers and phis.
};

// X(name, operand count or -1 if it varies, effect, commutes in its first two operands).
// Payloads, in brackets, are in payloads.h. A `?` operand may be Value::none.
// clang-format off
#define VKGRAFT_IR_OPS(X) \
  X(nop, 0, floating, false) \
  X(constant, 0, floating, false)   /* [the bits, zero-extended] */ \
  X(undef, 0, floating, false) \
  \
  /* Control flow: see Construct. Markers carry [Marker]; the values that they pass become the phis' values. */ \
  X(if_begin, 1, structure, false)      /* condition */ \
  X(if_else, -1, structure, false)      /* what the then-side passes */ \
  X(if_end, -1, structure, false)       /* what the else-side passes */ \
  X(loop_begin, -1, structure, false)   /* first values */ \
  X(loop_end, -1, structure, false)     /* next values */ \
  X(block_begin, 0, structure, false) \
  X(block_end, -1, structure, false)    /* what falling through passes */ \
  X(block_break, -1, structure, false)  /* [Break] what it passes to the end of its target */ \
  X(phi, 0, structure, false)           /* [Phi] */ \
  \
  /* Moves between types. */ \
  X(tuple, -1, pure, false)       /* b32 parts */ \
  X(extract, 1, pure, false)      /* [Index] a dword of a tuple, as b32 or b16x2 */ \
  X(pack64, 2, pure, false)       /* low, high */ \
  X(low32, 1, pure, false) \
  X(high32, 1, pure, false) \
  X(pack16, 2, pure, false)       /* low, high: two b16 to a b32 or b16x2 */ \
  X(half, 1, pure, false)         /* [Index] a b16 of a b32 or b16x2 */ \
  X(bitcast, 1, pure, false)      /* between b32 and b16x2 */ \
  X(zext, 1, pure, false)         /* not from b1: that is a select */ \
  X(sext, 1, pure, false) \
  X(trunc, 1, pure, false)        /* not to b1 */ \
  X(select, 3, pure, false)       /* b1 condition, if true, if false; any type */ \
  \
  /* Integers. The bit_ operations also take b1. */ \
  X(iadd, 2, pure, true) X(isub, 2, pure, false) X(imul, 2, pure, true) \
  X(umul_high, 2, pure, true) X(imul_high, 2, pure, true) \
  X(umul24, 2, pure, true) X(imul24, 2, pure, true)  /* an imul whose operands are known to fit 24 bits */ \
  X(udiv, 2, pure, false) X(urem, 2, pure, false) \
  X(sdiv, 2, pure, false) X(srem, 2, pure, false) X(smod, 2, pure, false) \
  X(iabs, 1, pure, false) \
  X(imin, 2, pure, true) X(imax, 2, pure, true) X(umin, 2, pure, true) X(umax, 2, pure, true) \
  X(uadd_sat, 2, pure, true) X(usub_sat, 2, pure, false) X(iadd_sat, 2, pure, true) \
  X(bit_and, 2, pure, true) X(bit_or, 2, pure, true) X(bit_xor, 2, pure, true) X(bit_not, 1, pure, false) \
  X(shl, 2, pure, false) X(lshr, 2, pure, false) X(ashr, 2, pure, false)  /* b32 count, modulo the width */ \
  X(ubfe, 3, pure, false) X(sbfe, 3, pure, false)  /* b32 value, offset, count; the last two modulo 32 */ \
  X(bit_select, 3, pure, false)   /* b32 mask, bits where it is set, bits where it is clear */ \
  X(bit_reverse, 1, pure, false) \
  X(bit_count, 1, pure, false) X(find_lsb, 1, pure, false)    /* b32 results; the finds give -1 for no bit */ \
  X(find_umsb, 1, pure, false) X(find_smsb, 1, pure, false) \
  X(udot4, 3, pure, true) X(sdot4, 3, pure, true)  /* [Saturate] four packed bytes each, b32 accumulator */ \
  X(udot2, 3, pure, true) X(sdot2, 3, pure, true)  /* [Saturate] two packed halves each, b32 accumulator */ \
  X(ieq, 2, pure, true) X(ine, 2, pure, true)      /* comparisons give b1, and do not take b1 */ \
  X(ilt, 2, pure, false) X(ige, 2, pure, false) X(ult, 2, pure, false) X(uge, 2, pure, false) \
  \
  /* Floats, with [FloatFlags]. Subtraction is fadd of fneg. fmin, fmax and fsat drop a NaN operand. */ \
  X(fadd, 2, pure, true) X(fmul, 2, pure, true) X(ffma, 3, pure, true) X(fdiv, 2, pure, false) \
  X(fmul_legacy, 2, pure, true) X(ffma_legacy, 3, pure, true)  /* b32; zero times anything is +0 */ \
  X(fneg, 1, pure, false) X(fabs, 1, pure, false) X(fsat, 1, pure, false) \
  X(fmin, 2, pure, true) X(fmax, 2, pure, true) \
  X(frcp, 1, pure, false) X(frsq, 1, pure, false) X(fsqrt, 1, pure, false) \
  X(fexp2, 1, pure, false) X(flog2, 1, pure, false) \
  X(fsin_turns, 1, pure, false) X(fcos_turns, 1, pure, false)  /* of an angle in whole turns */ \
  X(ffloor, 1, pure, false) X(fceil, 1, pure, false) X(ftrunc, 1, pure, false) \
  X(fround_even, 1, pure, false) X(ffract, 1, pure, false) \
  X(fldexp, 2, pure, false)       /* value, b32 exponent */ \
  X(frexp_mant, 1, pure, false) X(frexp_exp, 1, pure, false)   /* the exponent is b32 */ \
  X(feq, 2, pure, true) X(flt, 2, pure, false) X(fge, 2, pure, false)  /* all false on NaN: bit_not gives the rest */ \
  X(flg, 2, pure, true) X(fordered, 2, pure, true) \
  X(f2f, 1, pure, false)          /* to another width, to nearest even */ \
  X(pack_half_rtz, 2, pure, false)  /* two b32 floats to a b32 or b16x2, towards zero */ \
  X(f2i, 1, pure, false) X(f2u, 1, pure, false) X(i2f, 1, pure, false) X(u2f, 1, pure, false) \
  \
  /* Across lanes. Masks are b64 in both wave sizes. */ \
  X(lane_index, 0, pure, false) \
  X(mask_count, 1, pure, false)       /* the bits of a mask below this lane */ \
  X(first_lanes, 1, pure, false)      /* true in so many lanes: a uniform count, at most the wave size */ \
  X(inverse_ballot, 1, pure, false)   /* this lane's bit of a mask that is the same in all lanes */ \
  X(ballot, 1, lanes, false) \
  X(elect, 0, lanes, false) \
  X(read_first, 1, lanes, false) \
  X(assume_uniform, 1, lanes, false)  /* a read_first of what the program promises to be the same in all lanes */ \
  X(read_lane, 2, lanes, false)       /* value, lane (the same in all lanes) */ \
  X(shuffle, 2, lanes, false)         /* value, lane */ \
  X(quad_swizzle, 1, lanes, false)    /* [QuadSwizzle] */ \
  X(reduce, 1, lanes, false)          /* [Reduction] */ \
  X(derivative, 1, lanes, false)      /* [Derivative] */ \
  X(is_helper, 0, lanes, false) \
  X(demote, 1, write, false)          /* condition: those lanes go on as helpers */ \
  X(terminate, 1, write, false)       /* condition: those lanes end */ \
  \
  /* Memory, with [MemoryAccess]. The base is a buffer descriptor or a b64 address, else none; offsets are b32. */ \
  X(load, 2, read, false)             /* base?, offset? */ \
  X(store, 3, write, false)           /* base?, offset?, value */ \
  X(atomic, 4, write, false)          /* base?, offset?, value, comparand? */ \
  X(barrier, 0, write, false)         /* [Barrier] */ \
  X(clock, 0, write, false)           /* [Clock] b64 */ \
  \
  /* Function-local variables, with [LocalAccess]. Promotion removes them all. */ \
  X(array_index, 1, pure, false)      /* [Index: the length] the b32 itself; an access with a larger one is undefined */ \
  X(load_local, 1, read, false)       /* index? */ \
  X(store_local, 2, write, false)     /* index?, value */ \
  \
  /* The API's view, from the SPIR-V reader. Lowering for the driver removes them all. */ \
  X(builtin, 0, pure, false)          /* [BuiltinAccess] */ \
  X(load_input, 2, lanes, false)      /* [InterfaceSlot] offset x or sample?, offset y? */ \
  X(store_output, 1, write, false)    /* [InterfaceSlot] once for each slot, at the end, outside all constructs */ \
  X(descriptor, 1, read, false)       /* [DescriptorAccess] array index?; always read-only */ \
  X(buffer_size, 1, pure, false)      /* descriptor; in bytes */ \
  X(image_read, -1, read, false)      /* [ImageAccess] ImageOperand slots; a dwords4 */ \
  X(image_write, -1, write, false)    /* [ImageAccess] ImageOperand slots; stores and atomics */ \
  \
  /* The hardware's view, from lowering for the driver. */ \
  X(argument, 0, floating, false)     /* [Argument] */ \
  X(hw_alu, -1, pure, false)          /* [HardwareAlu] a vector instruction's sources */ \
  X(hw_interpolate, 3, pure, false)   /* [Attribute] i, j, primitive mask */ \
  X(hw_attribute, 1, pure, false)     /* [Attribute] primitive mask; one vertex's value */ \
  X(hw_buffer_read, 4, read, false)   /* [HardwareBuffer] descriptor, index?, offset?, uniform offset? */ \
  X(hw_buffer_write, 5, write, false) /* [HardwareBuffer] the same, then the data */ \
  X(hw_image_read, -1, read, false)   /* [HardwareImage] image, sampler?, data?, then each address dword */ \
  X(hw_image_write, -1, write, false) /* [HardwareImage] the same */ \
  X(hw_export, 4, write, false)       /* [Export] four dwords? */ \
  X(hw_message, 1, write, false)      /* [Index: the message] value of m0? */ \
  X(hw_epilog, -1, write, false)      /* b64 address, then the dwords? for v0 onwards; ends the shader */
// clang-format on

enum class Op : uint8_t {
#define X(name, operands, effect, commutes) name,
  VKGRAFT_IR_OPS(X)
#undef X
};

struct OpInfo {
  std::string_view name;
  int8_t operand_count;
  Effect effect;
  bool commutes;
};

inline constexpr OpInfo kOpInfo[] = {
#define X(name, operands, effect, commutes) {#name, operands, Effect::effect, commutes},
    VKGRAFT_IR_OPS(X)
#undef X
};
inline constexpr unsigned kOpCount = sizeof(kOpInfo) / sizeof(OpInfo);

constexpr const OpInfo& info(Op op) { return kOpInfo[static_cast<unsigned>(op)]; }

}  // namespace vkgraft::ir
