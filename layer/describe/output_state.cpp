#include "layer/describe/output_state.h"

#include <algorithm>

namespace vkgraft::layer {
namespace {

radv::Setting setting(bool is_dynamic, VkBool32 value) {
  return is_dynamic ? radv::Setting::unknown : value ? radv::Setting::on : radv::Setting::off;
}

bool has_factors(VkBlendOp operation) { return operation != VK_BLEND_OP_MIN && operation != VK_BLEND_OP_MAX; }

bool reads_source_alpha(VkBlendFactor factor) {
  return factor == VK_BLEND_FACTOR_SRC_ALPHA || factor == VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA ||
         factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE;
}

bool reads_second_source(VkBlendFactor factor) {
  return factor >= VK_BLEND_FACTOR_SRC1_COLOR && factor <= VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA;
}

bool is_dual_source(const VkPipelineColorBlendAttachmentState& blend) {
  return (has_factors(blend.colorBlendOp) &&
          (reads_second_source(blend.srcColorBlendFactor) || reads_second_source(blend.dstColorBlendFactor))) ||
         (has_factors(blend.alphaBlendOp) &&
          (reads_second_source(blend.srcAlphaBlendFactor) || reads_second_source(blend.dstAlphaBlendFactor)));
}

uint8_t location_of(const VkGraphicsPipelineCreateInfo& info, uint32_t attachment) {
  const auto* map =
      find_struct<VkRenderingAttachmentLocationInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO);
  if (!map || !map->pColorAttachmentLocations || attachment >= map->colorAttachmentCount) return attachment;
  const uint32_t location = map->pColorAttachmentLocations[attachment];
  return location < radv::kMaxColours ? location : radv::kNoLocation;
}

void read_blending(const VkPipelineColorBlendStateCreateInfo& info, radv::FragmentState& state, Obstacle& obstacle) {
  obstacle.allow_structs("colour blend state", info.pNext, {VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT});
  obstacle.allow_flags("colour blend state", info.flags, 0);
  // With two sources, the driver writes the first attachment alone.
  for (uint32_t i = 0; i < std::min(info.attachmentCount, radv::kMaxColours) && !state.dual_source; ++i) {
    const VkPipelineColorBlendAttachmentState& given = info.pAttachments[i];
    radv::ColourAttachment& attachment = state.attachments[i];
    if (attachment.format == VK_FORMAT_UNDEFINED) continue;
    attachment.write_mask = given.colorWriteMask & 0xf;
    attachment.blends = attachment.write_mask != 0 && given.blendEnable;
    if (!attachment.blends) continue;
    if (given.colorBlendOp > VK_BLEND_OP_MAX) obstacle.note("an advanced blend operation");
    attachment.blend_reads_source_alpha =
        has_factors(given.colorBlendOp) &&
        (reads_source_alpha(given.srcColorBlendFactor) || reads_source_alpha(given.dstColorBlendFactor));
    state.dual_source = i == 0 && is_dual_source(given);
  }
}

}  // namespace

radv::FragmentState read_multisample_state(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic,
                                           Obstacle& obstacle) {
  const VkPipelineMultisampleStateCreateInfo given =
      info.pMultisampleState ? *info.pMultisampleState : VkPipelineMultisampleStateCreateInfo{};
  obstacle.allow_structs("multisample state", given.pNext,
                         {VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT});
  return {.alpha_to_coverage = setting(dynamic.alpha_to_coverage, given.alphaToCoverageEnable),
          .alpha_to_one = setting(dynamic.alpha_to_one, given.alphaToOneEnable),
          .samples = static_cast<uint8_t>(dynamic.samples ? 0 : given.rasterizationSamples),
          .sample_shading = given.sampleShadingEnable != VK_FALSE};
}

radv::FragmentState read_output_state(const VkGraphicsPipelineCreateInfo& info, const DynamicState& dynamic,
                                      const Subpass& subpass, Obstacle& obstacle) {
  radv::FragmentState state = read_multisample_state(info, dynamic, obstacle);
  const auto& formats = subpass.colour_formats;
  const bool has_colours =
      std::any_of(formats.begin(), formats.end(), [](VkFormat format) { return format != VK_FORMAT_UNDEFINED; });
  state.to_epilog = dynamic.blending || dynamic.alpha_to_coverage || dynamic.alpha_to_one;
  if (state.to_epilog) return state;

  for (uint32_t i = 0; i < radv::kMaxColours; ++i) {
    state.attachments[i] = {.format = static_cast<uint32_t>(formats[i]), .location = location_of(info, i)};
  }
  if (has_colours && info.pColorBlendState) read_blending(*info.pColorBlendState, state, obstacle);
  return state;
}

}  // namespace vkgraft::layer
