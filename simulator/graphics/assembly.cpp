#include "simulator/graphics/assembly.h"

#include <algorithm>
#include <initializer_list>

#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator::graphics {
namespace {

enum class Topology : uint8_t {
  points = 1,
  lines,
  line_strip,
  triangles,
  triangle_fan,
  triangle_strip,
  lines_with_adjacency = 10,
  line_strip_with_adjacency,
  triangles_with_adjacency,
  triangle_strip_with_adjacency,
  rectangles = 17,
};

constexpr unsigned kReuseDepth = 30;

class Assembler {
 public:
  Assembler(const Registers& registers, const std::function<void(const Subgroup&)>& shade)
      : shade_(shade),
        topology_(static_cast<Topology>(registers.read(kTopology))),
        max_vertices_(registers.read(kSubgroupVertices)),
        max_primitives_(registers.read(kSubgroupPrimitives)),
        provokes_last_(registers.has(kProvokesLast)),
        shares_provoking_(!registers.has(kProvokingVertexIsExclusive)) {
    if (max_vertices_ < 3 || max_vertices_ > kMaxThreads || max_primitives_ < 1 || max_primitives_ > kMaxThreads) {
      fault("the registers ask for subgroups of %u vertices and %u primitives", max_vertices_, max_primitives_);
    }
  }

  void begin_instance(uint32_t instance) {
    instance_ = instance;
    next_id_ = 0;
    restart();
  }

  void restart() { taken_ = 0; }

  void take(uint32_t index) {
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent_[0] = index;
    if (taken_++ == 0) first_ = index;
    const auto& r = recent_;
    switch (topology_) {
      case Topology::points: return add({index});
      case Topology::lines: return add_if(taken_ % 2 == 0, {r[1], r[0]});
      case Topology::line_strip: return add_if(taken_ >= 2, {r[1], r[0]});
      case Topology::rectangles:
      case Topology::triangles: return add_if(taken_ % 3 == 0, {r[2], r[1], r[0]});
      case Topology::triangle_fan:
        return provokes_last_ ? add_if(taken_ >= 3, {first_, r[1], r[0]}) : add_if(taken_ >= 3, {r[1], r[0], first_});
      case Topology::triangle_strip: return add_strip_triangle(taken_ >= 3, taken_ % 2 == 0, r[2], r[1], r[0]);
      case Topology::lines_with_adjacency: return add_if(taken_ % 4 == 0, {r[2], r[1]});
      case Topology::line_strip_with_adjacency: return add_if(taken_ >= 4, {r[2], r[1]});
      case Topology::triangles_with_adjacency: return add_if(taken_ % 6 == 0, {r[5], r[3], r[1]});
      case Topology::triangle_strip_with_adjacency:
        return add_strip_triangle(taken_ >= 6 && taken_ % 2 == 0, taken_ % 4 == 0, r[5], r[3], r[1]);
    }
    unmodelled("primitive type %u", static_cast<unsigned>(topology_));
  }

  void flush() {
    if (!subgroup_.primitives.empty()) shade_(subgroup_);
    subgroup_.vertices.clear();
    subgroup_.primitives.clear();
    provoked_ = {};
  }

 private:
  void add_if(bool is_complete, std::initializer_list<uint32_t> indices) {
    if (is_complete) add(indices);
  }

  // Every second triangle is turned over, with the provoking vertex kept in its place.
  void add_strip_triangle(bool is_complete, bool is_odd, uint32_t a, uint32_t b, uint32_t c) {
    if (!is_odd) return add_if(is_complete, {a, b, c});
    return provokes_last_ ? add_if(is_complete, {b, a, c}) : add_if(is_complete, {a, c, b});
  }

  void add(std::initializer_list<uint32_t> indices) {
    if (subgroup_.vertices.size() + indices.size() > max_vertices_ || subgroup_.primitives.size() == max_primitives_) {
      flush();
    }
    Subgroup::Primitive primitive{.id = next_id_++};
    const unsigned provoking = provokes_last_ ? indices.size() - 1 : 0;
    unsigned corner = 0;
    for (const uint32_t index : indices) {
      primitive.vertices[corner] = thread_of({index, instance_}, corner == provoking && !shares_provoking_);
      ++corner;
    }
    subgroup_.primitives.push_back(primitive);
  }

  // A shader that hands the primitive's id to its provoking vertex needs that vertex for itself.
  uint8_t thread_of(const Subgroup::Vertex& vertex, bool is_exclusive) {
    auto& vertices = subgroup_.vertices;
    unsigned thread = vertices.size() > kReuseDepth ? vertices.size() - kReuseDepth : 0;
    while (thread < vertices.size() && (vertices[thread] != vertex || (is_exclusive && provoked_[thread]))) ++thread;
    if (thread == vertices.size()) vertices.push_back(vertex);
    provoked_[thread] |= is_exclusive;
    return thread;
  }

  const std::function<void(const Subgroup&)>& shade_;
  Topology topology_;
  unsigned max_vertices_, max_primitives_;
  bool provokes_last_, shares_provoking_;

  Subgroup subgroup_;
  std::array<bool, kMaxThreads> provoked_{};
  std::array<uint32_t, 6> recent_{};  // The newest first.
  uint32_t first_ = 0, taken_ = 0, instance_ = 0, next_id_ = 0;
};

}  // namespace

unsigned index_bytes(const Registers& registers) {
  constexpr unsigned kBytes[] = {2, 4, 1, 1};
  return kBytes[registers.read(kIndexType)];
}

uint64_t assemble(Memory& memory, const Registers& registers, const DrawCall& draw,
                  const std::function<void(const Subgroup&)>& shade) {
  const unsigned bytes = index_bytes(registers);
  const bool restarts = draw.is_indexed && registers.has(kRestarts);
  const bool matches_all_bits = registers.has(kRestartMatchesAllBits);
  const uint32_t restart_index = bits(registers[VGT_MULTI_PRIM_IB_RESET_INDX], 0, matches_all_bits ? 32 : 8 * bytes);
  Assembler assembler(registers, shade);
  uint64_t vertices = 0;
  for (uint32_t instance = 0; instance < draw.instances; ++instance) {
    assembler.begin_instance(instance);
    for (uint32_t position = 0; position < draw.count; ++position) {
      uint32_t index = draw.is_indexed ? 0 : position;
      if (draw.is_indexed && position < draw.readable_indices) {
        memory.read(draw.index_address + uint64_t{position} * bytes, &index, bytes);
      }
      if (restarts && index == restart_index) {
        assembler.restart();
      } else {
        assembler.take(index);
        ++vertices;
      }
    }
  }
  assembler.flush();
  return vertices;
}

}  // namespace vkgraft::simulator::graphics
