// What the vertex stage hands on.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/control.h"

namespace vkgraft::simulator::graphics {

// Numbered as VGT_GS_OUT_PRIM_TYPE is.
enum class PrimitiveKind : uint8_t { point, line, triangle, rectangle };

constexpr unsigned corner_count(PrimitiveKind kind) {
  return kind == PrimitiveKind::point ? 1 : kind == PrimitiveKind::line ? 2 : 3;
}

constexpr unsigned kMaxParameters = 32;

// What one thread exported to a run of targets.
template <unsigned Targets>
struct ExportedVectors {
  std::array<std::array<uint32_t, 4>, Targets> values;
  std::array<uint8_t, Targets> written{};  // A bit for each channel that holds a defined value.
};
using Parameters = ExportedVectors<kMaxParameters>;

// Where a primitive's fragments find their attributes. Valid until the next subgroup runs.
struct AttributeSource {
  std::array<const Parameters*, 3> corners{};  // Points and lines repeat their first.
  const Parameters* provoking = nullptr;
  const Parameters* primitive = nullptr;
};

struct Primitive {
  PrimitiveKind kind = PrimitiveKind::triangle;
  std::array<ExportedVertex, 3> vertices;
  unsigned provoking = 0;
  AttributeSource attributes;
};

}  // namespace vkgraft::simulator::graphics
