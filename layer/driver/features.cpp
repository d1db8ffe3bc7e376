#include "layer/driver/features.h"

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

radv::Robustness robustness(const VkDeviceCreateInfo& info) {
  if (GIVEN(Robustness2FeaturesEXT, ROBUSTNESS_2_FEATURES_EXT).robustBufferAccess2) return radv::Robustness::strict;
  const bool bounded = (info.pEnabledFeatures && info.pEnabledFeatures->robustBufferAccess) ||
                       GIVEN(Features2, FEATURES_2).features.robustBufferAccess;
  return bounded ? radv::Robustness::bounded : radv::Robustness::none;
}

}  // namespace

Features read_features(const VkDeviceCreateInfo& info) {
  const auto queries = GIVEN(PrimitivesGeneratedQueryFeaturesEXT, PRIMITIVES_GENERATED_QUERY_FEATURES_EXT);
  const auto dynamic = GIVEN(ExtendedDynamicState3FeaturesEXT, EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT);
  const bool objects = GIVEN(ShaderObjectFeaturesEXT, SHADER_OBJECT_FEATURES_EXT).shaderObject;
  const bool libraries =
      GIVEN(GraphicsPipelineLibraryFeaturesEXT, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT).graphicsPipelineLibrary;
  return {
      .robustness = robustness(info),
      .counts_primitives = objects || queries.primitivesGeneratedQuery ||
                           queries.primitivesGeneratedQueryWithRasterizerDiscard ||
                           queries.primitivesGeneratedQueryWithNonZeroStreams,
      .smooth_lines = GIVEN(LineRasterizationFeatures, LINE_RASTERIZATION_FEATURES).smoothLines ||
                      GIVEN(Vulkan14Features, VULKAN_1_4_FEATURES).smoothLines,
      .descriptor_buffers = GIVEN(DescriptorBufferFeaturesEXT, DESCRIPTOR_BUFFER_FEATURES_EXT).descriptorBuffer != 0,
      .module_identifiers =
          GIVEN(ShaderModuleIdentifierFeaturesEXT, SHADER_MODULE_IDENTIFIER_FEATURES_EXT).shaderModuleIdentifier != 0,
      .prologs =
          objects || libraries ||
          GIVEN(VertexInputDynamicStateFeaturesEXT, VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT).vertexInputDynamicState,
      .epilogs = objects || libraries || dynamic.extendedDynamicState3ColorBlendEnable ||
                 dynamic.extendedDynamicState3ColorBlendEquation || dynamic.extendedDynamicState3ColorWriteMask ||
                 dynamic.extendedDynamicState3AlphaToCoverageEnable,
  };
}

#undef GIVEN

}  // namespace vkgraft::layer
