#include "compiler/radv/usage.h"

#include <algorithm>
#include <string>

#include "compiler/ir/unsupported.h"

namespace vkgraft::radv {
namespace {

using ir::Op;

void note_input(Usage& usage, const ir::Instruction& load) {
  const auto slot = load.as<ir::InterfaceSlot>();
  if (slot.location >= kMaxLocations || slot.component >= 4) throw ir::InvalidInput("an input's location is too high");
  InputUsage& input = usage.inputs[slot.location];
  input.components |= 1U << slot.component;
  if (slot.interpolation >= ir::Interpolation::vertex0) {
    input.per_vertex = true;
  } else if (slot.interpolation != ir::Interpolation::flat) {
    (load.type == ir::Type::b16 ? input.interpolated_16 : input.interpolated_32) = true;
    if (slot.point != ir::SamplePoint::centroid && slot.point != ir::SamplePoint::sample) {
      (slot.interpolation == ir::Interpolation::linear ? usage.linear_centre : usage.perspective_centre) = true;
    }
  }
}

void note_push_constant(Usage& usage, const ir::Function& function, const ir::Instruction& load) {
  const ir::Value offset = function.operands(load)[1];
  const bool constant = offset == ir::Value::none || function[offset].op == Op::constant;
  const uint64_t begin = load.as<ir::MemoryAccess>().offset + (constant ? function[offset].payload : 0);
  const uint64_t end = begin + ir::bit_size(load.type) / 8;
  if (!constant || !may_be_inline(load.type, begin)) {
    usage.indexes_push_constants = true;
    return;
  }
  for (uint64_t dword = begin / 4; dword * 4 < end; ++dword) usage.push_constant_dwords |= uint64_t{1} << dword;
}

void note_descriptor(Usage& usage, const Layout& layout, const ir::DescriptorAccess& access) {
  if (find_binding(layout, access).kind == BindingKind::dynamic_buffer) {
    usage.dynamic_buffers = true;
  } else {
    usage.sets |= 1U << access.set;
  }
}

void find_texel_components(Usage& usage, const ir::Function& function) {
  usage.texel_components.assign(function.size(), 0);
  for (uint32_t at = function.size(); at-- > 0;) {
    const ir::Instruction& user = function.instructions[at];
    uint8_t used = user.op == Op::f2f && user.type == ir::Type::b16 ? 0 : UINT8_MAX;
    if (user.op == Op::extract)
      used = 1U << user.as<ir::Index>().index | (usage.texel_components[at] & Usage::kUsedInFull);
    for (const ir::Value operand : function.operands(user)) usage.texel_components[index(operand)] |= used;
  }
}

}  // namespace

Usage::Usage(const ir::Function& function, const Layout& layout) {
  needs_quads = function.facts.needs_helpers;
  bool reads_images = false;
  for (const ir::Instruction& instruction : function.instructions) {
    switch (instruction.op) {
      case Op::builtin: {
        const auto access = instruction.as<ir::BuiltinAccess>();
        builtins[static_cast<unsigned>(access.builtin)] |= 1U << access.component;
        perspective_centre |= access.builtin == ir::Builtin::barycentric;
        linear_centre |= access.builtin == ir::Builtin::barycentric_linear;
        break;
      }
      case Op::load_input: note_input(*this, instruction); break;
      case Op::descriptor: note_descriptor(*this, layout, instruction.as<ir::DescriptorAccess>()); break;
      case Op::load:
        if (instruction.as<ir::MemoryAccess>().space == ir::Space::push_constants) {
          note_push_constant(*this, function, instruction);
        }
        break;
      case Op::store:
      case Op::atomic: {
        const ir::Space space = instruction.as<ir::MemoryAccess>().space;
        writes_memory |= space == ir::Space::buffer || space == ir::Space::global;
        break;
      }
      case Op::image_write: writes_memory = true; break;
      case Op::image_read: reads_images = true; break;
      case Op::demote:
      case Op::terminate: kills = true; break;
      case Op::derivative:
      case Op::quad_swizzle:
      case Op::is_helper: needs_quads = true; break;
      default: break;
    }
  }
  if (reads_images) find_texel_components(*this, function);
}

bool may_be_inline(ir::Type type, uint64_t byte) {
  constexpr uint64_t kInlinableBytes = 64 * 4;
  const unsigned bytes = ir::bit_size(type) / 8;
  return byte % std::min(bytes, 4U) == 0 && byte + bytes <= kInlinableBytes;
}

const Binding& find_binding(const Layout& layout, const ir::DescriptorAccess& access) {
  const auto key = [](const auto& place) { return uint64_t{place.set} << 32 | place.binding; };
  const Binding* found = std::ranges::lower_bound(layout.bindings, key(access), {}, key);
  if (found == layout.bindings.end() || key(*found) != key(access) || access.set >= kMaxSets) {
    throw ir::InvalidInput("the layout lacks binding " + std::to_string(access.binding) + " of set " +
                           std::to_string(access.set));
  }
  return *found;
}

}  // namespace vkgraft::radv
