// The counters behind occlusion and pipeline-statistics queries.
#pragma once

#include <cstdint>

namespace vkgraft::simulator::graphics {

// In the order in which the hardware writes them.
struct PipelineStatistics {
  uint64_t fragment_invocations = 0;
  uint64_t clipped_primitives = 0;
  uint64_t clipper_invocations = 0;
  uint64_t vertex_invocations = 0;
  uint64_t geometry_invocations = 0;
  uint64_t geometry_primitives = 0;
  uint64_t input_primitives = 0;
  uint64_t input_vertices = 0;
  uint64_t hull_invocations = 0;
  uint64_t domain_invocations = 0;
  uint64_t compute_invocations = 0;
};

struct Statistics {
  PipelineStatistics pipeline;
  uint64_t passed_samples = 0;
};

}  // namespace vkgraft::simulator::graphics
