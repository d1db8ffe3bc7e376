#pragma once

#include <optional>

#include "compiler/radv/state.h"
#include "layer/describe/dynamic_state.h"
#include "layer/describe/objects.h"

// The fixed-function state that affects code, in the four parts that libraries divide a pipeline into.
namespace vkgraft::layer {

struct VertexInputPart {
  radv::VertexState state;  // `never_points` here speaks of the topology alone.
};

struct PreRasterisationPart {
  bool multiview = false;
  bool discards = false;  // Statically.
  bool never_points = false;
  bool lines_may_be_smooth = false;
  bool may_shade_coarsely = false;
};

struct FragmentShaderPart {
  bool multiview = false;
  bool may_shade_coarsely = false;
  bool sample_shading = false;
  uint8_t samples = 0;
  // Known if the part has multisample state, which must then equal the output part's.
  radv::Setting alpha_to_coverage = radv::Setting::unknown;
  radv::Setting alpha_to_one = radv::Setting::unknown;
};

struct OutputPart {
  radv::FragmentState state;
};

struct GraphicsParts {
  std::optional<VertexInputPart> vertex_input;
  std::optional<PreRasterisationPart> pre_rasterisation;
  std::optional<FragmentShaderPart> fragment_shader;
  std::optional<OutputPart> output;

  // Adds the parts that this lacks.
  void inherit(const GraphicsParts& library);
  VkGraphicsPipelineLibraryFlagsEXT present() const;
};

// The parts that a create info supplies itself.
VkGraphicsPipelineLibraryFlagsEXT supplied_parts(const VkGraphicsPipelineCreateInfo& info,
                                                 VkPipelineCreateFlags2 flags);

// Adds those of `wanted` that `parts` lacks and the pipeline needs. No pointer that Vulkan ignores is followed.
void read_parts(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                VkGraphicsPipelineLibraryFlagsEXT wanted, VkShaderStageFlags stages, GraphicsParts& parts,
                Obstacle& obstacle);

// The state as the stages in `stages` see it.
radv::GraphicsState state_for(const GraphicsParts& parts, VkShaderStageFlags stages);

}  // namespace vkgraft::layer
