// The part of check.h that knows the hazards of GFX11.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/backend/final/check.h"
#include "compiler/isa/flow.h"

namespace vkgraft::backend {

struct Hazard {
  const char* name;
  uint32_t cause;  // indices of instructions
  uint32_t victim;
};

// The code is well formed: every instruction is known, and every path ends within it.
std::optional<Hazard> find_gfx11_hazard(std::span<const isa::Decoded> code, std::span<const isa::FlowBlock> blocks,
                                        const CheckedShader& shader);

}  // namespace vkgraft::backend
