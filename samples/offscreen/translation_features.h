// The extensions that translation layers enable, and their features.
#pragma once

#include <volk.h>

#include <array>
#include <initializer_list>

namespace vkgraft::offscreen {

inline constexpr std::array kTranslationExtensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
                                                      VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME,
                                                      VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
                                                      VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME,
                                                      VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME,
                                                      VK_EXT_PRIMITIVES_GENERATED_QUERY_EXTENSION_NAME,
                                                      VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
                                                      VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME,
                                                      VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME,
                                                      VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME,
                                                      VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME,
                                                      VK_KHR_FRAGMENT_SHADER_BARYCENTRIC_EXTENSION_NAME,
                                                      VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME,
                                                      VK_KHR_DYNAMIC_RENDERING_LOCAL_READ_EXTENSION_NAME,
                                                      VK_NV_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME};

class TranslationFeatures {
 public:
  void* chain() {
    void* next = nullptr;
    for (void* link : std::initializer_list<void*>{&robustness_, &divisors_, &descriptor_buffers_, &mutable_, &queries_,
                                                   &vertex_input_, &dynamic_state_, &lines_, &wide_texels_,
                                                   &barycentrics_, &shading_rate_, &local_read_, &derivatives_}) {
      static_cast<VkBaseOutStructure*>(link)->pNext = static_cast<VkBaseOutStructure*>(next);
      next = link;
    }
    return next;
  }

 private:
  VkPhysicalDeviceRobustness2FeaturesEXT robustness_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
  VkPhysicalDeviceDescriptorBufferFeaturesEXT descriptor_buffers_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT};
  VkPhysicalDeviceMutableDescriptorTypeFeaturesEXT mutable_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT};
  VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT queries_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT};
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT vertex_input_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT};
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamic_state_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT};
  VkPhysicalDeviceLineRasterizationFeaturesEXT lines_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT};
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT wide_texels_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT};
  VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentrics_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR};
  VkPhysicalDeviceFragmentShadingRateFeaturesKHR shading_rate_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR};
  VkPhysicalDeviceDynamicRenderingLocalReadFeaturesKHR local_read_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES_KHR};
  VkPhysicalDeviceComputeShaderDerivativesFeaturesNV derivatives_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_NV};
};

}  // namespace vkgraft::offscreen
