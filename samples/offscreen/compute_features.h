// The extensions that add operations to compute shaders, and their features.
#pragma once

#include <volk.h>

#include <array>

namespace vkgraft::offscreen {

inline constexpr std::array kComputeExtensions = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
                                                  VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
                                                  VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
                                                  VK_KHR_SHADER_SUBGROUP_ROTATE_EXTENSION_NAME,
                                                  VK_KHR_SHADER_FLOAT_CONTROLS_2_EXTENSION_NAME,
                                                  VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME};

// A chain that starts at `layout`.
struct ComputeFeatures {
  ComputeFeatures() = default;
  ComputeFeatures(const ComputeFeatures&) = delete;

  VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, &robustness};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomics2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, &atomics};
  VkPhysicalDeviceShaderSubgroupRotateFeatures rotate{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES,
                                                      &atomics2};
  VkPhysicalDeviceShaderFloatControls2Features controls{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES, &rotate};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR layout{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, &controls};
};

}  // namespace vkgraft::offscreen
