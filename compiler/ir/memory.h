#pragma once

#include "compiler/ir/ir.h"

// What every kind of access has in common.
namespace vkgraft::ir {

// Accesses of different kinds never reach the same bytes.
enum class MemoryKind : uint8_t { device, shared, scratch };

inline MemoryKind memory_kind(Space space) {
  if (space == Space::shared) return MemoryKind::shared;
  return space == Space::scratch ? MemoryKind::scratch : MemoryKind::device;
}

inline MemoryKind memory_kind(const Instruction& instruction) {
  if (instruction.op < Op::load || instruction.op > Op::atomic) return MemoryKind::device;
  return memory_kind(instruction.as<MemoryAccess>().space);
}

inline MemoryFlags memory_flags(const Instruction& instruction) {
  MemoryFlags flags = {};
  switch (instruction.op) {
    case Op::load:
    case Op::store:
    case Op::atomic: {
      const auto access = instruction.as<MemoryAccess>();
      flags = access.flags;
      if (access.space == Space::constant_data || access.space == Space::push_constants) flags.readonly = true;
      return flags;
    }
    case Op::image_read:
    case Op::image_write: return instruction.as<ImageAccess>().flags;
    case Op::hw_buffer_read:
    case Op::hw_buffer_write: return instruction.as<HardwareBuffer>().flags;
    case Op::hw_image_read:
    case Op::hw_image_write: return instruction.as<HardwareImage>().flags;
    case Op::descriptor: flags.readonly = true; return flags;
    default: return flags;
  }
}

}  // namespace vkgraft::ir
