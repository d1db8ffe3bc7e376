// Compute pipelines. What these functions make lives until the device's release().
#pragma once

#include "samples/offscreen/pass.h"

namespace vkgraft::offscreen {

struct ComputeLayout {
  VkPipelineLayout handle;
  VkDescriptorSet set;

  void bind(VkCommandBuffer commands) const {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, handle, 0, 1, &set, 0, nullptr);
  }
};

ComputeLayout make_compute_layout(Device& device, const std::vector<Resource>& resources, uint32_t push_bytes);

// `constants` have the ids 0 and up. The subgroup size is required where the GPU offers it.
VkPipeline make_compute_pipeline(Device& device, const ComputeLayout& layout, std::span<const uint32_t> spirv,
                                 std::span<const uint32_t> constants = {}, uint32_t subgroup_size = 0);

}  // namespace vkgraft::offscreen
