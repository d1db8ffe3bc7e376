#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "compiler/radv/state.h"
#include "layer/chain.h"
#include "store/hash.h"

// The layer's own copies of what pipelines refer to. None points into the program's memory.
namespace vkgraft::layer {

struct Device;

struct Module {
  store::Digest digest;
  std::vector<uint32_t> words;  // Empty where nothing will read them.
  std::string identifier;       // The driver's, if the program may later give it in place of the words.
  Obstacle obstacle;
};

struct Sampler {
  uint64_t hash = 0;  // The driver folds immutable samplers into its code, so they tell pipelines apart.
  bool converts_ycbcr = false;
};

struct SetLayout {
  store::Digest digest;                 // Of what the program said, so the same on every driver.
  std::vector<radv::Binding> bindings;  // Sorted. Their samplers count from this set's first.
  std::vector<radv::SamplerWords> samplers;
  uint32_t dynamic_buffers = 0;
  Obstacle obstacle;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;  // Null where a library's layout leaves one out.
  store::Digest digest;
  std::vector<radv::Binding> bindings;
  std::vector<radv::SamplerWords> samplers;
  radv::LayoutSizes sizes;
  Obstacle obstacle;
};

struct Subpass {
  std::array<VkFormat, radv::kMaxColours> colour_formats{};
  bool has_depth_or_stencil = false;
  uint32_t view_mask = 0;
};

struct RenderPass {
  std::vector<Subpass> subpasses;
  Obstacle obstacle;
};

// `handle` is null for a module that is given inline.
Module describe_module(const Device& device, const VkShaderModuleCreateInfo& info, VkShaderModule handle);
Sampler describe_sampler(const VkSamplerCreateInfo& info);
SetLayout describe_set_layout(const Device& device, const VkDescriptorSetLayoutCreateInfo& info);
PipelineLayout describe_pipeline_layout(const Device& device, const VkPipelineLayoutCreateInfo& info);
RenderPass describe_render_pass(const VkRenderPassCreateInfo& info);
RenderPass describe_render_pass(const VkRenderPassCreateInfo2& info);

// The layout of a pipeline made of libraries: the first's sets, and the second's where it has none. Either may be null.
std::shared_ptr<const PipelineLayout> unite(std::shared_ptr<const PipelineLayout> first,
                                            std::shared_ptr<const PipelineLayout> second);

}  // namespace vkgraft::layer
