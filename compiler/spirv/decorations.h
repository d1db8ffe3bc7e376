#pragma once

#include <cstdint>

#include "compiler/spirv/instruction.h"

namespace vkgraft::spirv {

struct Context;

inline constexpr uint32_t kAbsent = UINT32_MAX;

// The decorations without a value, as bits. The first four describe memory and pass from a variable to its parts.
enum Trait : uint16_t {
  kNonWritable = 1 << 0,
  kCoherent = 1 << 1,
  kVolatile = 1 << 2,
  kNonUniform = 1 << 3,
  kExact = 1 << 4,  // NoContraction, or it feeds an invariant output.
  kRowMajor = 1 << 5,
  kBlock = 1 << 6,
  kBufferBlock = 1 << 7,
  kFlat = 1 << 8,
  kNoPerspective = 1 << 9,
  kCentroid = 1 << 10,
  kSample = 1 << 11,
  kPerVertex = 1 << 12,
  kInvariant = 1 << 13,  // Also on what feeds an invariant output.
  kAliased = 1 << 14,
};
using Traits = uint16_t;
inline constexpr Traits kMemoryTraits = kNonWritable | kCoherent | kVolatile | kNonUniform;

// One decoration that has a value or belongs to a member, in its id's list.
struct Decoration {
  const Decoration* next;
  uint32_t member;  // Or kAbsent.
  spv::Decoration kind;
  uint32_t value;
};

// What a variable or a member says about its place.
struct Placement {
  Traits traits = 0;
  spv::BuiltIn builtin = spv::BuiltIn::Max;
  uint32_t location = kAbsent;
  uint32_t component = 0;
  uint32_t blend_index = 0;
  uint32_t offset = 0;
  uint32_t matrix_stride = 0;

  void apply(const Decoration& decoration);
};

// Reads OpDecorate and its relatives; false for any other instruction.
bool read_decoration(Context& c, Instruction in);

uint32_t find_decoration(Context& c, Id id, spv::Decoration kind);  // Or kAbsent.
Placement placement_of(Context& c, Id id);

}  // namespace vkgraft::spirv
