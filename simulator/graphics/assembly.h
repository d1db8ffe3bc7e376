// From a draw's indices to subgroups of vertices and primitives.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "simulator/gpu/gpu.h"

namespace vkgraft::simulator::graphics {

constexpr unsigned kMaxThreads = 256;  // Of a group of vertex waves.

struct DrawCall {
  uint32_t count = 0;
  uint32_t instances = 1;
  bool is_indexed = false;
  uint64_t index_address = 0;
  uint32_t readable_indices = 0;  // Those beyond read as zero.
};

// The work of one NGG subgroup. Thread n gets vertex n and primitive n.
struct Subgroup {
  struct Vertex {
    uint32_t index, instance;
    bool operator==(const Vertex&) const = default;
  };
  struct Primitive {
    std::array<uint8_t, 3> vertices;
    uint32_t id;
  };

  std::vector<Vertex> vertices;
  std::vector<Primitive> primitives;
};

unsigned index_bytes(const Registers& registers);

// Calls `shade` for each subgroup in turn. Returns the number of vertices read.
uint64_t assemble(Memory& memory, const Registers& registers, const DrawCall& draw,
                  const std::function<void(const Subgroup&)>& shade);

}  // namespace vkgraft::simulator::graphics
