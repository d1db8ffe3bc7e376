// Statistics of finished machine code, by one model whichever compiler made it.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/isa/chip.h"

namespace vkgraft::isa {

// What the binary declares about a shader.
struct ShaderResources {
  uint32_t wave_size = 64;
  uint32_t vgprs = 0;
  uint32_t lds_bytes = 0;        // of one workgroup
  uint32_t workgroup_size = 0;   // threads; 0 where a wave stands alone, as in a fragment shader
  uint32_t fragment_inputs = 0;  // interpolated attributes, which take LDS
  bool wgp_mode = false;
  uint32_t prolog_vgprs = 0;  // those that a vertex prolog is still loading on entry, four to an attribute
  Chip chip;
};

struct Statistics {
  uint32_t instructions = 0;
  uint32_t code_size = 0;  // bytes
  uint32_t copies = 0;     // moves of a register or a constant into a register
  uint32_t branches = 0;
  uint32_t waves = 0;           // per SIMD
  uint32_t latency = 0;         // modelled cycles of one wave that has the SIMD to itself
  uint32_t inv_throughput = 0;  // modelled cycles per 64 threads on a full SIMD
  uint32_t sgprs = 0;           // one more than the highest that is named; vcc does not count
  uint32_t valu = 0;
  uint32_t salu = 0;
  uint32_t vmem = 0;
  uint32_t smem = 0;
  uint32_t unknown = 0;  // instructions that the table lacks; they count in `instructions` only
};

// `code` is the instructions alone, without end padding or constant data. Any words are safe to pass.
Statistics measure(std::span<const uint32_t> code, const ShaderResources& resources);

// How many waves of the shader fit on one SIMD.
uint32_t waves_per_simd(const ShaderResources& resources);

}  // namespace vkgraft::isa
