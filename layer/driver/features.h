#pragma once

#include <vulkan/vulkan_core.h>

#include "compiler/radv/state.h"

namespace vkgraft::layer {

// The optional parts of Vulkan that a probe may need.
enum Capability : uint32_t {
  can_store_in_fragments = 1U << 0,
  can_export_stencil = 1U << 1,
  can_read_post_depth_coverage = 1U << 2,
  can_shade_samples = 1U << 3,
  can_set_alpha_to_one = 1U << 4,
  can_blend_two_sources = 1U << 5,
  can_smooth_lines = 1U << 6,
  can_clip = 1U << 7,
  can_cull = 1U << 8,
  can_read_draw_parameters = 1U << 9,
  can_read_primitive_id = 1U << 10,
  can_export_layer = 1U << 11,
  can_export_viewport = 1U << 12,
  can_use_views = 1U << 13,
  can_set_shading_rate = 1U << 14,
  can_read_each_vertex = 1U << 15,
  can_pass_halves = 1U << 16,
  can_vary_vertex_input = 1U << 17,
  can_vary_write_mask = 1U << 18,
  can_use_libraries = 1U << 19,
};
using Capabilities = uint32_t;

// The features that the program enabled, as far as they affect code or what the layer may call.
struct Features {
  radv::Robustness robustness = radv::Robustness::none;
  bool counts_primitives = false;
  bool smooth_lines = false;
  bool descriptor_buffers = false;
  bool module_identifiers = false;
  // Without these the driver has not set up its prologs or epilogs, and a draw that needs one crashes.
  bool prologs = false;
  bool epilogs = false;
  Capabilities capabilities = 0;
};

Features read_features(const VkDeviceCreateInfo& info);

}  // namespace vkgraft::layer
