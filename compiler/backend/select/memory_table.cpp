#include "compiler/backend/select/memory_table.h"

#include <bit>

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::AtomicOp;
using ir::Space;
using isa::Opcode;

struct BySpace {
  Opcode buffer, global, shared, scratch;

  constexpr Opcode operator[](Space space) const {
    switch (space) {
      case Space::buffer: return buffer;
      case Space::global:
      case Space::constant_data: return global;
      case Space::shared:
      case Space::gds: return shared;
      case Space::scratch: return scratch;
      default: return invalid;
    }
  }
};

// One and two bytes, then one to four dwords.
constexpr unsigned size_row(unsigned bytes) { return bytes < 4 ? bytes - 1 : bytes / 4 + 1; }

constexpr BySpace kLoads[] = {
    {buffer_load_ubyte, global_load_ubyte, ds_read_u8, scratch_load_ubyte},
    {buffer_load_ushort, global_load_ushort, ds_read_u16, scratch_load_ushort},
    {buffer_load_dword, global_load_dword, ds_read_b32, scratch_load_dword},
    {buffer_load_dwordx2, global_load_dwordx2, ds_read_b64, scratch_load_dwordx2},
    {buffer_load_dwordx3, global_load_dwordx3, ds_read_b96, scratch_load_dwordx3},
    {buffer_load_dwordx4, global_load_dwordx4, ds_read_b128, scratch_load_dwordx4},
};

constexpr BySpace kStores[] = {
    {buffer_store_byte, global_store_byte, ds_write_b8, scratch_store_byte},
    {buffer_store_short, global_store_short, ds_write_b16, scratch_store_short},
    {buffer_store_dword, global_store_dword, ds_write_b32, scratch_store_dword},
    {buffer_store_dwordx2, global_store_dwordx2, ds_write_b64, scratch_store_dwordx2},
    {buffer_store_dwordx3, global_store_dwordx3, ds_write_b96, scratch_store_dwordx3},
    {buffer_store_dwordx4, global_store_dwordx4, ds_write_b128, scratch_store_dwordx4},
};

// Each for 32 and for 64 bits.
struct AtomicRow {
  AtomicOp op;
  Opcode buffer[2], global[2], shared[2], shared_returning[2];
};

// clang-format off
#define VKGRAFT_VMEM(name) {buffer_atomic_##name, buffer_atomic_##name##_x2}, {global_atomic_##name, global_atomic_##name##_x2}
#define VKGRAFT_LDS(name, kind) {ds_##name##_##kind##32, ds_##name##_##kind##64}, {ds_##name##_rtn_##kind##32, ds_##name##_rtn_##kind##64}
constexpr AtomicRow kAtomics[] = {
    {AtomicOp::add, VKGRAFT_VMEM(add), VKGRAFT_LDS(add, u)},
    {AtomicOp::sub, VKGRAFT_VMEM(sub), VKGRAFT_LDS(sub, u)},
    {AtomicOp::imin, VKGRAFT_VMEM(smin), VKGRAFT_LDS(min, i)},
    {AtomicOp::umin, VKGRAFT_VMEM(umin), VKGRAFT_LDS(min, u)},
    {AtomicOp::imax, VKGRAFT_VMEM(smax), VKGRAFT_LDS(max, i)},
    {AtomicOp::umax, VKGRAFT_VMEM(umax), VKGRAFT_LDS(max, u)},
    {AtomicOp::fmin, VKGRAFT_VMEM(fmin), VKGRAFT_LDS(min, f)},
    {AtomicOp::fmax, VKGRAFT_VMEM(fmax), VKGRAFT_LDS(max, f)},
    {AtomicOp::compare_exchange, VKGRAFT_VMEM(cmpswap), VKGRAFT_LDS(cmpst, b)},
    {AtomicOp::exchange, VKGRAFT_VMEM(swap), {}, {ds_wrxchg_rtn_b32, ds_wrxchg_rtn_b64}},
    {AtomicOp::fadd, {buffer_atomic_add_f32}, {global_atomic_add_f32}, {ds_add_f32}, {ds_add_rtn_f32}},
    {AtomicOp::bit_and, {buffer_atomic_and, buffer_atomic_and_x2}, {global_atomic_and, global_atomic_and_x2},
     {ds_and_b32, ds_and_b64}, {ds_and_rtn_b32, ds_and_rtn_b64}},
    {AtomicOp::bit_or, {buffer_atomic_or, buffer_atomic_or_x2}, {global_atomic_or, global_atomic_or_x2},
     {ds_or_b32, ds_or_b64}, {ds_or_rtn_b32, ds_or_rtn_b64}},
    {AtomicOp::bit_xor, {buffer_atomic_xor, buffer_atomic_xor_x2}, {global_atomic_xor, global_atomic_xor_x2},
     {ds_xor_b32, ds_xor_b64}, {ds_xor_rtn_b32, ds_xor_rtn_b64}},
};
#undef VKGRAFT_VMEM
#undef VKGRAFT_LDS
// clang-format on

}  // namespace

Opcode load_opcode(Space space, unsigned bytes) { return kLoads[size_row(bytes)][space]; }

Opcode store_opcode(Space space, unsigned bytes) { return kStores[size_row(bytes)][space]; }

Opcode scalar_load_opcode(Space space, unsigned dwords) {
  constexpr Opcode kBuffer[] = {s_buffer_load_dword, s_buffer_load_dwordx2, s_buffer_load_dwordx4,
                                s_buffer_load_dwordx8, s_buffer_load_dwordx16};
  constexpr Opcode kGlobal[] = {s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16};
  return (space == Space::buffer ? kBuffer : kGlobal)[std::countr_zero(dwords)];
}

Opcode atomic_opcode(Space space, AtomicOp op, bool is_wide, bool returns) {
  for (const AtomicRow& row : kAtomics) {
    if (row.op != op) continue;
    const unsigned size = is_wide ? 1 : 0;
    const Opcode shared = returns || row.shared[size] == invalid ? row.shared_returning[size] : row.shared[size];
    return BySpace{row.buffer[size], row.global[size], shared, invalid}[space];
  }
  return invalid;
}

}  // namespace vkgraft::backend
