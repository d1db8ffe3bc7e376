#include "tools/verify/dynamic_state.h"

#include "tools/system/error.h"
#include "tools/verify/edits.h"

namespace vkgraft::tools::verify {
namespace {

constexpr VkStencilFaceFlags kFaces = VK_STENCIL_FACE_FRONT_AND_BACK;
constexpr uint32_t kAllStencilBits = 0xff;
constexpr VkColorComponentFlags kAllComponents = 0xf;

// Each of the three returns whether the state is one of its own.
bool set_geometry_state(VkCommandBuffer c, VkDynamicState state, const Program& program) {
  switch (state) {
    case VK_DYNAMIC_STATE_VIEWPORT: vkCmdSetViewport(c, 0, 1, &kViewport); break;
    case VK_DYNAMIC_STATE_SCISSOR: vkCmdSetScissor(c, 0, 1, &kScissor); break;
    case VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT: vkCmdSetViewportWithCountEXT(c, 1, &kViewport); break;
    case VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT: vkCmdSetScissorWithCountEXT(c, 1, &kScissor); break;
    case VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY: vkCmdSetPrimitiveTopologyEXT(c, program.topology); break;
    case VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE: vkCmdSetPrimitiveRestartEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT: vkCmdSetPatchControlPointsEXT(c, 3); break;
    case VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT: vkCmdSetTessellationDomainOriginEXT(c, {}); break;
    case VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT: vkCmdSetRasterizationStreamEXT(c, 0); break;
    case VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE: vkCmdSetRasterizerDiscardEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_CULL_MODE: vkCmdSetCullModeEXT(c, VK_CULL_MODE_NONE); break;
    case VK_DYNAMIC_STATE_FRONT_FACE: vkCmdSetFrontFaceEXT(c, VK_FRONT_FACE_CLOCKWISE); break;
    case VK_DYNAMIC_STATE_POLYGON_MODE_EXT: vkCmdSetPolygonModeEXT(c, VK_POLYGON_MODE_FILL); break;
    case VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT: vkCmdSetProvokingVertexModeEXT(c, {}); break;
    case VK_DYNAMIC_STATE_LINE_WIDTH: vkCmdSetLineWidth(c, 1); break;
    case VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT: vkCmdSetLineRasterizationModeEXT(c, {}); break;
    case VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT: vkCmdSetLineStippleEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_LINE_STIPPLE: vkCmdSetLineStippleEXT(c, 1, UINT16_MAX); break;
    case VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT: vkCmdSetConservativeRasterizationModeEXT(c, {}); break;
    case VK_DYNAMIC_STATE_EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT:  // Unused without conservative rasterisation.
    case VK_DYNAMIC_STATE_VERTEX_INPUT_EXT:
    case VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE: break;
    default: return false;
  }
  return true;
}

bool set_depth_state(VkCommandBuffer c, VkDynamicState state) {
  switch (state) {
    case VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE: vkCmdSetDepthTestEnableEXT(c, true); break;
    case VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE: vkCmdSetDepthWriteEnableEXT(c, true); break;
    case VK_DYNAMIC_STATE_DEPTH_COMPARE_OP: vkCmdSetDepthCompareOpEXT(c, VK_COMPARE_OP_ALWAYS); break;
    case VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE: vkCmdSetDepthBiasEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_DEPTH_BIAS: vkCmdSetDepthBias(c, 0, 0, 0); break;
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE: vkCmdSetDepthBoundsTestEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS: vkCmdSetDepthBounds(c, 0, 1); break;
    case VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT: vkCmdSetDepthClampEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT: vkCmdSetDepthClampRangeEXT(c, {}, nullptr); break;
    case VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT: vkCmdSetDepthClipEnableEXT(c, true); break;
    case VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT: vkCmdSetDepthClipNegativeOneToOneEXT(c, false); break;
    case VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE: vkCmdSetStencilTestEnableEXT(c, true); break;
    case VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK: vkCmdSetStencilCompareMask(c, kFaces, kAllStencilBits); break;
    case VK_DYNAMIC_STATE_STENCIL_WRITE_MASK: vkCmdSetStencilWriteMask(c, kFaces, kAllStencilBits); break;
    case VK_DYNAMIC_STATE_STENCIL_REFERENCE: vkCmdSetStencilReference(c, kFaces, 1); break;
    case VK_DYNAMIC_STATE_STENCIL_OP:
      vkCmdSetStencilOpEXT(c, kFaces, VK_STENCIL_OP_KEEP, VK_STENCIL_OP_REPLACE, VK_STENCIL_OP_KEEP,
                           VK_COMPARE_OP_ALWAYS);
      break;
    default: return false;
  }
  return true;
}

bool set_output_state(VkCommandBuffer c, VkDynamicState state, const Targets& targets) {
  const auto count = static_cast<uint32_t>(targets.colors.size());
  const auto each = [&](auto value) { return std::vector(count, value); };
  constexpr float kBlendConstants[] = {0.25F, 0.5F, 0.75F, 0.5F};
  constexpr VkSampleMask kAllSamples = ~0U;
  constexpr VkExtent2D kOnePixel = {1, 1};
  constexpr VkFragmentShadingRateCombinerOpKHR kKeep[2] = {};
  constexpr VkColorBlendEquationEXT kReplace = {.srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE};
  switch (state) {
    case VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT: vkCmdSetRasterizationSamplesEXT(c, targets.samples); break;
    case VK_DYNAMIC_STATE_SAMPLE_MASK_EXT: vkCmdSetSampleMaskEXT(c, targets.samples, &kAllSamples); break;
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT: vkCmdSetSampleLocationsEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT: vkCmdSetAlphaToCoverageEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT: vkCmdSetAlphaToOneEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR: vkCmdSetFragmentShadingRateKHR(c, &kOnePixel, kKeep); break;
    case VK_DYNAMIC_STATE_DISCARD_RECTANGLE_ENABLE_EXT: vkCmdSetDiscardRectangleEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT: vkCmdSetAttachmentFeedbackLoopEnableEXT(c, 0); break;
    case VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT: vkCmdSetLogicOpEnableEXT(c, false); break;
    case VK_DYNAMIC_STATE_LOGIC_OP_EXT: vkCmdSetLogicOpEXT(c, VK_LOGIC_OP_COPY); break;
    case VK_DYNAMIC_STATE_BLEND_CONSTANTS: vkCmdSetBlendConstants(c, kBlendConstants); break;
    case VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT: vkCmdSetColorWriteEnableEXT(c, count, each(VK_TRUE).data()); break;
    case VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT:
      vkCmdSetColorWriteMaskEXT(c, 0, count, each(kAllComponents).data());
      break;
    case VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT:
      vkCmdSetColorBlendEnableEXT(c, 0, count, each(VK_FALSE).data());
      break;
    case VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT:
      vkCmdSetColorBlendEquationEXT(c, 0, count, each(kReplace).data());
      break;
    // Unused while their features are off.
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT:
    case VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT:
    case VK_DYNAMIC_STATE_DISCARD_RECTANGLE_MODE_EXT: break;
    default: return false;
  }
  return true;
}

}  // namespace

void set_dynamic_state(VkCommandBuffer commands, const Program& program) {
  for (const VkDynamicState state : program.dynamic_states) {
    if (!set_geometry_state(commands, state, program) && !set_depth_state(commands, state) &&
        !set_output_state(commands, state, program.targets)) {
      throw Unavailable("verify cannot set its dynamic state " + std::to_string(state));
    }
  }
}

}  // namespace vkgraft::tools::verify
