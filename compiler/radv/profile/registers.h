#pragma once

#include <cstdint>

#include "compiler/radv/profile/header.h"
#include "compiler/radv/shader_info.h"

namespace vkgraft::radv {

// How the hardware hands out NGG waves and parameter space.
struct NggAllocation {
  uint32_t pgm_rsrc3_gs = 0;
  uint32_t pgm_rsrc4_gs = 0;
  uint32_t ge_pc_alloc = 0;
};

// What registers need to know of the card. The values that depend on how many compute units it has are copied from
// the driver's binaries. There is no padding, so it hashes as bytes.
struct CardRegisters {
  NggAllocation ngg;
  NggAllocation ngg_with_scratch;
  uint32_t one_wave_resource_limits = 0;
  GfxLevel gfx_level = GfxLevel::gfx10_3;
  uint8_t unused[3] = {};
};

// Late allocation can deadlock a shader that uses scratch, so this turns it off. It also gives back the compute units
// that late allocation keeps free, unless the user has masked units.
NggAllocation without_late_allocation(const NggAllocation& allocation, bool units_are_masked);

// Computes every register value and register address that the header has a field for.
void write_registers(const Profile& profile, const CardRegisters& card, const ShaderInfo& info, HeaderWriter& header);

uint32_t workgroup_threads(const ShaderInfo& info);

bool exports_misc_vector(const VertexInfo& vertex);

}  // namespace vkgraft::radv
