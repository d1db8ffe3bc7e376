#pragma once

#include <array>

#include "compiler/radv/lowering.h"

namespace vkgraft::radv {

// What a vertex hands to the rasteriser, in the hardware's order.
struct VertexOutputs {
  static constexpr unsigned kMostParameters = 32;

  // VertexInfo has the number of each.
  std::array<Vector, 4> positions{};
  std::array<Vector, kMostParameters> parameters{};
};

// Also describes them in the context's VertexInfo. With no `pixel_shader`, any may follow.
VertexOutputs arrange_vertex_outputs(Context& context, const Outputs& outputs, unsigned clip_distances,
                                     const PixelInfo* pixel_shader);

}  // namespace vkgraft::radv
