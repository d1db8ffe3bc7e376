#include "layer/driver/features.h"

#include <algorithm>

#include "layer/chain.h"

namespace vkgraft::layer {
namespace {

// The struct as the program gave it, or one with every feature off.
template <typename Struct>
Struct given(const VkDeviceCreateInfo& info, VkStructureType type) {
  const Struct* found = find_struct<Struct>(info.pNext, type);
  return found ? *found : Struct{};
}

#define GIVEN(Name, TYPE) given<VkPhysicalDevice##Name>(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE)

VkPhysicalDeviceFeatures core_features(const VkDeviceCreateInfo& info) {
  return info.pEnabledFeatures ? *info.pEnabledFeatures : GIVEN(Features2, FEATURES_2).features;
}

radv::Robustness robustness(const VkDeviceCreateInfo& info) {
  if (GIVEN(Robustness2FeaturesEXT, ROBUSTNESS_2_FEATURES_EXT).robustBufferAccess2) return radv::Robustness::strict;
  return core_features(info).robustBufferAccess ? radv::Robustness::bounded : radv::Robustness::none;
}

bool smooth_lines(const VkDeviceCreateInfo& info) {
  return GIVEN(LineRasterizationFeatures, LINE_RASTERIZATION_FEATURES).smoothLines ||
         GIVEN(Vulkan14Features, VULKAN_1_4_FEATURES).smoothLines;
}

Capabilities capabilities(const VkDeviceCreateInfo& info) {
  const auto enables = [&](std::string_view extension) {
    return std::count(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount,
                      extension) > 0;
  };
  const VkPhysicalDeviceFeatures core = core_features(info);
  const auto core_1_1 = GIVEN(Vulkan11Features, VULKAN_1_1_FEATURES);
  const auto core_1_2 = GIVEN(Vulkan12Features, VULKAN_1_2_FEATURES);
  const bool exports_layer = enables(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME) ||
                             (core_1_2.shaderOutputLayer && core_1_2.shaderOutputViewportIndex);
  const std::pair<Capability, bool> all[] = {
      {can_store_in_fragments, core.fragmentStoresAndAtomics},
      {can_export_stencil, enables(VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME)},
      {can_read_post_depth_coverage, enables(VK_EXT_POST_DEPTH_COVERAGE_EXTENSION_NAME)},
      {can_shade_samples, core.sampleRateShading},
      {can_set_alpha_to_one, core.alphaToOne},
      {can_blend_two_sources, core.dualSrcBlend},
      {can_smooth_lines, smooth_lines(info)},
      {can_clip, core.shaderClipDistance},
      {can_cull, core.shaderCullDistance},
      {can_read_draw_parameters,
       core_1_1.shaderDrawParameters || enables(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME) ||
           GIVEN(ShaderDrawParametersFeatures, SHADER_DRAW_PARAMETERS_FEATURES).shaderDrawParameters},
      {can_read_primitive_id, core.geometryShader},
      {can_export_layer, exports_layer && core.geometryShader},
      {can_export_viewport, exports_layer && core.multiViewport},
      {can_use_views, core_1_1.multiview || GIVEN(MultiviewFeatures, MULTIVIEW_FEATURES).multiview},
      {can_set_shading_rate,
       GIVEN(FragmentShadingRateFeaturesKHR, FRAGMENT_SHADING_RATE_FEATURES_KHR).primitiveFragmentShadingRate},
      {can_read_each_vertex,
       GIVEN(FragmentShaderBarycentricFeaturesKHR, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR).fragmentShaderBarycentric},
      {can_pass_halves,
       core_1_1.storageInputOutput16 || GIVEN(16BitStorageFeatures, 16BIT_STORAGE_FEATURES).storageInputOutput16},
      {can_vary_vertex_input,
       GIVEN(VertexInputDynamicStateFeaturesEXT, VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT).vertexInputDynamicState},
      {can_vary_write_mask, GIVEN(ExtendedDynamicState3FeaturesEXT, EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT)
                                .extendedDynamicState3ColorWriteMask},
      {can_use_libraries,
       GIVEN(GraphicsPipelineLibraryFeaturesEXT, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT).graphicsPipelineLibrary},
  };
  Capabilities found = 0;
  for (const auto& [capability, enabled] : all) {
    if (enabled) found |= capability;
  }
  return found;
}

}  // namespace

Features read_features(const VkDeviceCreateInfo& info) {
  const auto queries = GIVEN(PrimitivesGeneratedQueryFeaturesEXT, PRIMITIVES_GENERATED_QUERY_FEATURES_EXT);
  const auto dynamic = GIVEN(ExtendedDynamicState3FeaturesEXT, EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT);
  const bool objects = GIVEN(ShaderObjectFeaturesEXT, SHADER_OBJECT_FEATURES_EXT).shaderObject;
  const Capabilities can = capabilities(info);
  const bool libraries = can & can_use_libraries;
  return {
      .robustness = robustness(info),
      .counts_primitives = objects || queries.primitivesGeneratedQuery ||
                           queries.primitivesGeneratedQueryWithRasterizerDiscard ||
                           queries.primitivesGeneratedQueryWithNonZeroStreams,
      .smooth_lines = smooth_lines(info),
      .descriptor_buffers = GIVEN(DescriptorBufferFeaturesEXT, DESCRIPTOR_BUFFER_FEATURES_EXT).descriptorBuffer != 0,
      .module_identifiers =
          GIVEN(ShaderModuleIdentifierFeaturesEXT, SHADER_MODULE_IDENTIFIER_FEATURES_EXT).shaderModuleIdentifier != 0,
      .prologs = objects || libraries || (can & can_vary_vertex_input),
      .epilogs = objects || libraries || dynamic.extendedDynamicState3ColorBlendEnable ||
                 dynamic.extendedDynamicState3ColorBlendEquation || dynamic.extendedDynamicState3ColorWriteMask ||
                 dynamic.extendedDynamicState3AlphaToCoverageEnable,
      .capabilities = can,
  };
}

#undef GIVEN

}  // namespace vkgraft::layer
