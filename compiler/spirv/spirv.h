#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

// From SPIR-V words to IR. docs/spirv.md lists what is supported and the limits.
namespace vkgraft::spirv {

struct Specialisation {
  uint32_t id = 0;
  uint64_t bits = 0;  // The entry's bytes, zero-extended.
};

// What RADV's per-game settings change in a shader.
struct Workarounds {
  bool terminate_as_demote = false;  // OpTerminateInvocation too. OpKill always demotes, as it does in RADV.
  bool invariant_geometry = false;   // Position, point size and the distances are invariant.
  bool split_fma = false;            // Every fused multiply-add becomes a multiply and an add.
  bool non_uniform_images = false;   // Every index into an array of images or samplers may differ between lanes.
  bool non_uniform_buffers = false;
  bool zero_shared_memory = false;
};

struct Source {
  std::span<const uint32_t> words;
  std::string_view entry_point = "main";
  ir::Stage stage = ir::Stage::compute;
  std::span<const Specialisation> specialisations;

  // What the shader sees as SubgroupSize, and the first value of ShaderFacts::wave_size. The caller may lower that to
  // 32 afterwards if the workgroup has at most 32 invocations.
  uint8_t subgroup_size = 64;
  bool robust_uniform_buffers = false;  // These set MemoryFlags::robust.
  bool robust_storage_buffers = false;
  Workarounds workarounds;
  ir::Switches switches;
};

struct Shader {
  ir::Function function;
  bool uses_subgroup_operations = false;  // Other than those within a quad.
};

// Throws ir::InvalidInput for a malformed module, and ir::Unsupported for anything off the allow-list.
Shader read(const Source& source);

}  // namespace vkgraft::spirv
