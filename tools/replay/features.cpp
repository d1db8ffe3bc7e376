#include "tools/replay/features.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vulkan/utility/vk_struct_helper.hpp>

#include "tools/replay/device.h"

namespace vkgraft::tools {
namespace {

// What a feature is when the archive is silent. Those that change every shader's code are off, as in most programs.
enum class Unrecorded { on, off };

struct Extension {
  const char* name;
  VkStructureType features{};
  size_t features_size = 0;
  Unrecorded unrecorded = Unrecorded::on;
};

template <class T>
Extension with(const char* name, Unrecorded unrecorded = Unrecorded::on) {
  return {name, vku::GetSType<T>(), sizeof(T), unrecorded};
}

// Those that a pipeline can depend on. They go by name even where Vulkan has since taken them in, since an archive
// may ask for Vulkan 1.0.
const Extension kExtensions[] = {
    with<VkPhysicalDevice8BitStorageFeatures>("VK_KHR_8bit_storage"),
    with<VkPhysicalDevice16BitStorageFeatures>("VK_KHR_16bit_storage"),
    with<VkPhysicalDeviceAccelerationStructureFeaturesKHR>("VK_KHR_acceleration_structure"),
    {"VK_KHR_bind_memory2"},
    with<VkPhysicalDeviceBufferDeviceAddressFeatures>("VK_KHR_buffer_device_address"),
    with<VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR>("VK_KHR_compute_shader_derivatives"),
    with<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>("VK_KHR_cooperative_matrix"),
    {"VK_KHR_create_renderpass2"},
    {"VK_KHR_deferred_host_operations"},
    {"VK_KHR_depth_stencil_resolve"},
    with<VkPhysicalDeviceDynamicRenderingFeatures>("VK_KHR_dynamic_rendering"),
    with<VkPhysicalDeviceDynamicRenderingLocalReadFeatures>("VK_KHR_dynamic_rendering_local_read"),
    {"VK_KHR_format_feature_flags2"},
    with<VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR>("VK_KHR_fragment_shader_barycentric"),
    with<VkPhysicalDeviceFragmentShadingRateFeaturesKHR>("VK_KHR_fragment_shading_rate", Unrecorded::off),
    {"VK_KHR_get_memory_requirements2"},
    {"VK_KHR_maintenance1"},
    {"VK_KHR_maintenance2"},
    {"VK_KHR_maintenance3"},
    with<VkPhysicalDeviceMaintenance4Features>("VK_KHR_maintenance4"),
    with<VkPhysicalDeviceMaintenance5Features>("VK_KHR_maintenance5"),
    with<VkPhysicalDeviceMaintenance8FeaturesKHR>("VK_KHR_maintenance8", Unrecorded::off),
    with<VkPhysicalDeviceMultiviewFeatures>("VK_KHR_multiview"),
    {"VK_KHR_pipeline_library"},
    {"VK_KHR_push_descriptor"},
    with<VkPhysicalDeviceRayQueryFeaturesKHR>("VK_KHR_ray_query"),
    with<VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR>("VK_KHR_ray_tracing_maintenance1"),
    with<VkPhysicalDeviceRayTracingPipelineFeaturesKHR>("VK_KHR_ray_tracing_pipeline"),
    with<VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR>("VK_KHR_ray_tracing_position_fetch"),
    {"VK_KHR_relaxed_block_layout"},
    {"VK_KHR_sampler_mirror_clamp_to_edge"},
    with<VkPhysicalDeviceSamplerYcbcrConversionFeatures>("VK_KHR_sampler_ycbcr_conversion"),
    with<VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures>("VK_KHR_separate_depth_stencil_layouts"),
    with<VkPhysicalDeviceShaderAtomicInt64Features>("VK_KHR_shader_atomic_int64"),
    with<VkPhysicalDeviceShaderClockFeaturesKHR>("VK_KHR_shader_clock"),
    {"VK_KHR_shader_draw_parameters"},
    with<VkPhysicalDeviceShaderExpectAssumeFeatures>("VK_KHR_shader_expect_assume"),
    with<VkPhysicalDeviceShaderFloat16Int8Features>("VK_KHR_shader_float16_int8"),
    {"VK_KHR_shader_float_controls"},
    with<VkPhysicalDeviceShaderFloatControls2Features>("VK_KHR_shader_float_controls2"),
    with<VkPhysicalDeviceShaderIntegerDotProductFeatures>("VK_KHR_shader_integer_dot_product"),
    with<VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR>("VK_KHR_shader_maximal_reconvergence"),
    {"VK_KHR_shader_non_semantic_info"},
    with<VkPhysicalDeviceShaderQuadControlFeaturesKHR>("VK_KHR_shader_quad_control"),
    with<VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures>("VK_KHR_shader_subgroup_extended_types"),
    with<VkPhysicalDeviceShaderSubgroupRotateFeatures>("VK_KHR_shader_subgroup_rotate"),
    with<VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR>("VK_KHR_shader_subgroup_uniform_control_flow"),
    with<VkPhysicalDeviceShaderTerminateInvocationFeatures>("VK_KHR_shader_terminate_invocation"),
    {"VK_KHR_spirv_1_4"},
    {"VK_KHR_storage_buffer_storage_class"},
    with<VkPhysicalDeviceSynchronization2Features>("VK_KHR_synchronization2"),
    with<VkPhysicalDeviceUniformBufferStandardLayoutFeatures>("VK_KHR_uniform_buffer_standard_layout"),
    with<VkPhysicalDeviceVariablePointersFeatures>("VK_KHR_variable_pointers"),
    with<VkPhysicalDeviceVulkanMemoryModelFeatures>("VK_KHR_vulkan_memory_model"),
    with<VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR>("VK_KHR_workgroup_memory_explicit_layout"),
    with<VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures>("VK_KHR_zero_initialize_workgroup_memory"),
    with<VkPhysicalDeviceAttachmentFeedbackLoopDynamicStateFeaturesEXT>(
        "VK_EXT_attachment_feedback_loop_dynamic_state"),
    with<VkPhysicalDeviceAttachmentFeedbackLoopLayoutFeaturesEXT>("VK_EXT_attachment_feedback_loop_layout"),
    with<VkPhysicalDeviceBlendOperationAdvancedFeaturesEXT>("VK_EXT_blend_operation_advanced"),
    with<VkPhysicalDeviceBorderColorSwizzleFeaturesEXT>("VK_EXT_border_color_swizzle"),
    with<VkPhysicalDeviceColorWriteEnableFeaturesEXT>("VK_EXT_color_write_enable"),
    {"VK_EXT_conservative_rasterization"},
    with<VkPhysicalDeviceCustomBorderColorFeaturesEXT>("VK_EXT_custom_border_color"),
    with<VkPhysicalDeviceDepthBiasControlFeaturesEXT>("VK_EXT_depth_bias_control"),
    with<VkPhysicalDeviceDepthClampControlFeaturesEXT>("VK_EXT_depth_clamp_control"),
    with<VkPhysicalDeviceDepthClipControlFeaturesEXT>("VK_EXT_depth_clip_control"),
    with<VkPhysicalDeviceDepthClipEnableFeaturesEXT>("VK_EXT_depth_clip_enable"),
    {"VK_EXT_depth_range_unrestricted"},
    with<VkPhysicalDeviceDescriptorBufferFeaturesEXT>("VK_EXT_descriptor_buffer"),
    with<VkPhysicalDeviceDescriptorIndexingFeatures>("VK_EXT_descriptor_indexing"),
    {"VK_EXT_discard_rectangles"},
    with<VkPhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT>("VK_EXT_dynamic_rendering_unused_attachments"),
    with<VkPhysicalDeviceExtendedDynamicStateFeaturesEXT>("VK_EXT_extended_dynamic_state"),
    with<VkPhysicalDeviceExtendedDynamicState2FeaturesEXT>("VK_EXT_extended_dynamic_state2"),
    with<VkPhysicalDeviceExtendedDynamicState3FeaturesEXT>("VK_EXT_extended_dynamic_state3"),
    with<VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT>("VK_EXT_fragment_shader_interlock"),
    with<VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT>("VK_EXT_graphics_pipeline_library"),
    with<VkPhysicalDeviceImage2DViewOf3DFeaturesEXT>("VK_EXT_image_2d_view_of_3d", Unrecorded::off),
    with<VkPhysicalDeviceImageRobustnessFeatures>("VK_EXT_image_robustness", Unrecorded::off),
    with<VkPhysicalDeviceInlineUniformBlockFeatures>("VK_EXT_inline_uniform_block"),
    with<VkPhysicalDeviceLineRasterizationFeatures>("VK_EXT_line_rasterization"),
    {"VK_EXT_load_store_op_none"},
    with<VkPhysicalDeviceMeshShaderFeaturesEXT>("VK_EXT_mesh_shader"),
    with<VkPhysicalDeviceMutableDescriptorTypeFeaturesEXT>("VK_EXT_mutable_descriptor_type"),
    with<VkPhysicalDeviceNonSeamlessCubeMapFeaturesEXT>("VK_EXT_non_seamless_cube_map"),
    with<VkPhysicalDevicePipelineCreationCacheControlFeatures>("VK_EXT_pipeline_creation_cache_control"),
    with<VkPhysicalDevicePipelineRobustnessFeatures>("VK_EXT_pipeline_robustness"),
    {"VK_EXT_post_depth_coverage"},
    with<VkPhysicalDevicePrimitiveTopologyListRestartFeaturesEXT>("VK_EXT_primitive_topology_list_restart"),
    with<VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT>("VK_EXT_primitives_generated_query", Unrecorded::off),
    with<VkPhysicalDeviceProvokingVertexFeaturesEXT>("VK_EXT_provoking_vertex"),
    with<VkPhysicalDeviceRobustness2FeaturesEXT>("VK_EXT_robustness2", Unrecorded::off),
    {"VK_EXT_sample_locations"},
    {"VK_EXT_sampler_filter_minmax"},
    with<VkPhysicalDeviceScalarBlockLayoutFeatures>("VK_EXT_scalar_block_layout"),
    with<VkPhysicalDeviceShaderAtomicFloatFeaturesEXT>("VK_EXT_shader_atomic_float"),
    with<VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT>("VK_EXT_shader_atomic_float2"),
    with<VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures>("VK_EXT_shader_demote_to_helper_invocation"),
    with<VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT>("VK_EXT_shader_image_atomic_int64"),
    with<VkPhysicalDeviceShaderObjectFeaturesEXT>("VK_EXT_shader_object", Unrecorded::off),
    with<VkPhysicalDeviceShaderReplicatedCompositesFeaturesEXT>("VK_EXT_shader_replicated_composites"),
    {"VK_EXT_shader_stencil_export"},
    {"VK_EXT_shader_subgroup_ballot"},
    {"VK_EXT_shader_subgroup_vote"},
    {"VK_EXT_shader_viewport_index_layer"},
    with<VkPhysicalDeviceSubgroupSizeControlFeatures>("VK_EXT_subgroup_size_control"),
    with<VkPhysicalDeviceTransformFeedbackFeaturesEXT>("VK_EXT_transform_feedback"),
    with<VkPhysicalDeviceVertexAttributeDivisorFeatures>("VK_EXT_vertex_attribute_divisor"),
    with<VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT>("VK_EXT_vertex_input_dynamic_state"),
    {"VK_AMD_gcn_shader"},
    {"VK_AMD_gpu_shader_half_float"},
    {"VK_AMD_gpu_shader_int16"},
    {"VK_AMD_shader_ballot"},
    with<VkPhysicalDeviceShaderEarlyAndLateFragmentTestsFeaturesAMD>("VK_AMD_shader_early_and_late_fragment_tests"),
    {"VK_AMD_shader_explicit_vertex_parameter"},
    {"VK_AMD_shader_image_load_store_lod"},
    {"VK_AMD_shader_trinary_minmax"},
    {"VK_AMD_texture_gather_bias_lod"},
    {"VK_GOOGLE_decorate_string"},
    {"VK_GOOGLE_hlsl_functionality1"},
    {"VK_GOOGLE_user_type"},
};

// Every feature structure is a header and then nothing but booleans.
std::span<VkBool32> booleans(const VkBaseInStructure* features, size_t size) {
  return {reinterpret_cast<VkBool32*>(const_cast<VkBaseInStructure*>(features + 1)),
          (size - sizeof *features) / sizeof(VkBool32)};
}

void limit_to_recorded(const Extension& extension, const void* supported_chain, const void* recorded_chain) {
  const auto* supported = find_in_chain<VkBaseInStructure>(supported_chain, extension.features);
  const auto* recorded = find_in_chain<VkBaseInStructure>(recorded_chain, extension.features);
  if (!supported || (!recorded && extension.unrecorded == Unrecorded::on)) return;
  const std::span<VkBool32> enabled = booleans(supported, extension.features_size);
  for (size_t i = 0; i < enabled.size(); ++i) {
    enabled[i] = enabled[i] && recorded && booleans(recorded, extension.features_size)[i];
  }
}

template <class T>
T* find_features(const void* chain) {
  return const_cast<T*>(find_in_chain<T>(chain, vku::GetSType<T>()));
}

// Features that no pipeline needs, and that cost time or depend on one that may be off.
void drop_unneeded(const void* chain, const void* recorded) {
  if (auto* addresses = find_features<VkPhysicalDeviceBufferDeviceAddressFeatures>(chain)) {
    addresses->bufferDeviceAddressCaptureReplay = VK_FALSE;
  }
  auto* mesh = find_features<VkPhysicalDeviceMeshShaderFeaturesEXT>(chain);
  if (mesh && !find_features<VkPhysicalDeviceMeshShaderFeaturesEXT>(recorded)) {
    mesh->primitiveFragmentShadingRateMeshShader = mesh->meshShaderQueries = VK_FALSE;
  }
}

}  // namespace

Features::Features(VkPhysicalDevice gpu, const VkPhysicalDeviceFeatures2& recorded) : gpu_(gpu) {
  auto& root = *static_cast<VkPhysicalDeviceFeatures2*>(chain_.allocate(sizeof(VkPhysicalDeviceFeatures2)));
  root.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  const auto offered = enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, gpu, nullptr);
  for (const Extension& extension : kExtensions) {
    const auto matches = [&](const auto& entry) { return std::string_view(entry.extensionName) == extension.name; };
    if (std::none_of(offered.begin(), offered.end(), matches)) continue;
    extensions_.push_back(extension.name);
    if (extension.features_size == 0) continue;
    auto* features = static_cast<VkBaseOutStructure*>(chain_.allocate(extension.features_size));
    *features = {extension.features, static_cast<VkBaseOutStructure*>(root.pNext)};
    root.pNext = features;
  }
  vkGetPhysicalDeviceFeatures2KHR(gpu, &root);

  root.features.robustBufferAccess &= recorded.features.robustBufferAccess;
  for (const Extension& extension : kExtensions) limit_to_recorded(extension, root.pNext, recorded.pNext);
  drop_unneeded(root.pNext, recorded.pNext);
}

VkResult Features::create_device(uint32_t queue_family, VkDevice& device) const {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &chain(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions_.size()),
                                .ppEnabledExtensionNames = extensions_.data()};
  return vkCreateDevice(gpu_, &info, nullptr, &device);
}

}  // namespace vkgraft::tools
