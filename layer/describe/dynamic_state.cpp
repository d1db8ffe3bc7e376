#include "layer/describe/dynamic_state.h"

#include <algorithm>
#include <span>

namespace vkgraft::layer {
namespace {

// The driver handles these in registers alone.
constexpr VkDynamicState kWithoutEffectOnCode[] = {
    VK_DYNAMIC_STATE_VIEWPORT,
    VK_DYNAMIC_STATE_SCISSOR,
    VK_DYNAMIC_STATE_LINE_WIDTH,
    VK_DYNAMIC_STATE_DEPTH_BIAS,
    VK_DYNAMIC_STATE_BLEND_CONSTANTS,
    VK_DYNAMIC_STATE_DEPTH_BOUNDS,
    VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
    VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
    VK_DYNAMIC_STATE_STENCIL_REFERENCE,
    VK_DYNAMIC_STATE_CULL_MODE,
    VK_DYNAMIC_STATE_FRONT_FACE,
    VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
    VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
    VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE,
    VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
    VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
    VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
    VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
    VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
    VK_DYNAMIC_STATE_STENCIL_OP,
    VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
    VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
    VK_DYNAMIC_STATE_LINE_STIPPLE,
    VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT,
    VK_DYNAMIC_STATE_DISCARD_RECTANGLE_ENABLE_EXT,
    VK_DYNAMIC_STATE_DISCARD_RECTANGLE_MODE_EXT,
    VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT,
    VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT,
    VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
    VK_DYNAMIC_STATE_LOGIC_OP_EXT,
    VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT,
    VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT,
    VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT,
    VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT,
    VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT,
    VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT,
    VK_DYNAMIC_STATE_SAMPLE_MASK_EXT,
    VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
    VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT,
    VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT,
    VK_DYNAMIC_STATE_EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT,
    VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT,
    VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT,
    VK_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT,
};

bool* switch_for(VkDynamicState state, DynamicState& dynamic) {
  switch (state) {
    case VK_DYNAMIC_STATE_VERTEX_INPUT_EXT: return &dynamic.vertex_input;
    case VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY: return &dynamic.topology;
    case VK_DYNAMIC_STATE_POLYGON_MODE_EXT: return &dynamic.polygon_mode;
    case VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT: return &dynamic.line_mode;
    case VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE: return &dynamic.rasteriser_discard;
    case VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR: return &dynamic.shading_rate;
    case VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT: return &dynamic.samples;
    case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT: return &dynamic.alpha_to_coverage;
    case VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT: return &dynamic.alpha_to_one;
    case VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT:
    case VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT:
    case VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT: return &dynamic.blending;
    default: return nullptr;
  }
}

}  // namespace

DynamicState read_dynamic_state(const VkPipelineDynamicStateCreateInfo* info, Obstacle& obstacle) {
  DynamicState dynamic;
  if (!info) return dynamic;
  obstacle.allow_structs("dynamic state", info->pNext, {});
  for (const VkDynamicState state : std::span(info->pDynamicStates, info->dynamicStateCount)) {
    if (bool* is_dynamic = switch_for(state, dynamic)) {
      *is_dynamic = true;
    } else if (std::count(std::begin(kWithoutEffectOnCode), std::end(kWithoutEffectOnCode), state) == 0) {
      obstacle.note("unknown dynamic state " + std::to_string(state));
    }
  }
  return dynamic;
}

}  // namespace vkgraft::layer
