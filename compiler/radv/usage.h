#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/ir/ir.h"
#include "compiler/radv/state.h"

namespace vkgraft::radv {

// How one location of a stage's input is read.
struct InputUsage {
  uint8_t components = 0;
  bool interpolated_32 = false;
  bool interpolated_16 = false;
  bool per_vertex = false;
};

// What lowering must know about a whole shader before it emits the first instruction.
struct Usage {
  Usage(const ir::Function& function, const Layout& layout);

  // One bit for each component that is read.
  uint8_t components(ir::Builtin builtin) const { return builtins[static_cast<unsigned>(builtin)]; }
  bool reads(ir::Builtin builtin) const { return components(builtin) != 0; }

  std::array<uint8_t, 64> builtins{};
  std::array<InputUsage, kMaxLocations> inputs{};
  bool perspective_centre = false;
  bool linear_centre = false;

  uint32_t sets = 0;
  bool dynamic_buffers = false;
  uint64_t push_constant_dwords = 0;  // Read at a constant offset.
  bool indexes_push_constants = false;

  // By value: the dwords of an image_read that are used, and this bit unless they are only converted to halves.
  static constexpr uint8_t kUsedInFull = 0x80;
  std::vector<uint8_t> texel_components;
  bool needs_quads = false;
  bool kills = false;
  bool writes_memory = false;
};

// Whether a push constant at this place can be taken from user SGPRs. If not, it needs the pointer.
bool may_be_inline(ir::Type type, uint64_t byte);

// Throws ir::InvalidInput if the layout has no such binding.
const Binding& find_binding(const Layout& layout, const ir::DescriptorAccess& access);

}  // namespace vkgraft::radv
