// Samplers, layouts and render passes.
#include "tools/foz/decoder.h"
#include "tools/system/error.h"

namespace vkgraft::tools::foz {

VKGRAFT_DECODE(VkSampler) { in.read_handle(json, Tag::sampler, s); }
VKGRAFT_DECODE(VkDescriptorSetLayout) { in.read_handle(json, Tag::set_layout, s); }

// Samplers

VKGRAFT_DECODE(VkSamplerCreateInfo) {
  VKGRAFT_MEMBERS(s.magFilter, s.minFilter, s.mipmapMode, s.addressModeU, s.addressModeV, s.addressModeW, s.mipLodBias,
                  s.anisotropyEnable, s.maxAnisotropy, s.compareEnable, s.compareOp, s.minLod, s.maxLod, s.borderColor,
                  s.unnormalizedCoordinates);
}
VKGRAFT_DECODE(VkSamplerReductionModeCreateInfo) { VKGRAFT_MEMBERS(s.reductionMode); }
VKGRAFT_DECODE(VkSamplerCustomBorderColorCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.format);
  in.read(json["customBorderColor"], s.customBorderColor.uint32);
}
VKGRAFT_DECODE(VkComponentMapping) { VKGRAFT_MEMBERS(s.r, s.g, s.b, s.a); }
VKGRAFT_DECODE(VkSamplerBorderColorComponentMappingCreateInfoEXT) { VKGRAFT_MEMBERS(s.components, s.srgb); }
VKGRAFT_DECODE(VkSamplerYcbcrConversionCreateInfo) {
  VKGRAFT_MEMBERS(s.format, s.ycbcrModel, s.ycbcrRange, s.xChromaOffset, s.yChromaOffset, s.chromaFilter,
                  s.forceExplicitReconstruction);
  VkComponentSwizzle swizzles[4]{};
  in.read(json["components"], swizzles);
  s.components = {swizzles[0], swizzles[1], swizzles[2], swizzles[3]};
}

static void* read_ycbcr_conversion(Decoder& in, Json json) {
  auto* info = in.allocate<VkSamplerYcbcrConversionInfo>();
  info->sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO;
  info->conversion = in.resolver().create(*in.pointer<VkSamplerYcbcrConversionCreateInfo>(json));
  return info;
}

// Layouts

VKGRAFT_DECODE(VkDescriptorSetLayoutBinding) {
  VKGRAFT_MEMBERS(s.binding, s.descriptorType, s.descriptorCount, s.stageFlags);
  in.read_list_of(s.descriptorCount, json["immutableSamplers"], s.pImmutableSamplers);
}
VKGRAFT_DECODE(VkDescriptorSetLayoutCreateInfo) { s.bindingCount = in.read_list(json["bindings"], s.pBindings); }
VKGRAFT_DECODE(VkDescriptorSetLayoutBindingFlagsCreateInfo) {
  s.bindingCount = in.read_list(json["bindingFlags"], s.pBindingFlags);
}
VKGRAFT_DECODE(VkMutableDescriptorTypeListEXT) { s.descriptorTypeCount = in.read_list(json, s.pDescriptorTypes); }
VKGRAFT_DECODE(VkMutableDescriptorTypeCreateInfoEXT) {
  s.mutableDescriptorTypeListCount = in.read_list(json["mutableDescriptorTypeLists"], s.pMutableDescriptorTypeLists);
}
VKGRAFT_DECODE(VkPushConstantRange) { VKGRAFT_MEMBERS(s.stageFlags, s.offset, s.size); }
VKGRAFT_DECODE(VkPipelineLayoutCreateInfo) {
  s.setLayoutCount = in.read_list(json["setLayouts"], s.pSetLayouts);
  s.pushConstantRangeCount = in.read_list(json["pushConstantRanges"], s.pPushConstantRanges);
}

// Render passes. The second form of each structure has the members of the first, and a few more.

static void decode_attachment(Decoder& in, Json json, auto& s) {
  VKGRAFT_MEMBERS(s.format, s.samples, s.loadOp, s.storeOp, s.stencilLoadOp, s.stencilStoreOp, s.initialLayout,
                  s.finalLayout);
}

static void decode_dependency(Decoder& in, Json json, auto& s) {
  VKGRAFT_MEMBERS(s.srcSubpass, s.dstSubpass, s.srcStageMask, s.dstStageMask, s.srcAccessMask, s.dstAccessMask,
                  s.dependencyFlags);
}

static void decode_subpass(Decoder& in, Json json, auto& s) {
  VKGRAFT_MEMBERS(s.pipelineBindPoint);
  s.inputAttachmentCount = in.read_list(json["inputAttachments"], s.pInputAttachments);
  s.colorAttachmentCount = in.read_list(json["colorAttachments"], s.pColorAttachments);
  s.preserveAttachmentCount = in.read_list(json["preserveAttachments"], s.pPreserveAttachments);
  in.read_list_of(s.colorAttachmentCount, json["resolveAttachments"], s.pResolveAttachments);
  in.read_pointer(json["depthStencilAttachment"], s.pDepthStencilAttachment);
}

static void decode_render_pass(Decoder& in, Json json, auto& s) {
  s.attachmentCount = in.read_list(json["attachments"], s.pAttachments);
  s.subpassCount = in.read_list(json["subpasses"], s.pSubpasses);
  s.dependencyCount = in.read_list(json["dependencies"], s.pDependencies);
}

VKGRAFT_DECODE(VkAttachmentReference) { VKGRAFT_MEMBERS(s.attachment, s.layout); }
VKGRAFT_DECODE(VkAttachmentReference2) { VKGRAFT_MEMBERS(s.attachment, s.layout, s.aspectMask); }
VKGRAFT_DECODE(VkAttachmentDescription) { decode_attachment(in, json, s); }
VKGRAFT_DECODE(VkAttachmentDescription2) { decode_attachment(in, json, s); }
VKGRAFT_DECODE(VkSubpassDependency) { decode_dependency(in, json, s); }
VKGRAFT_DECODE(VkSubpassDependency2) {
  decode_dependency(in, json, s);
  VKGRAFT_MEMBERS(s.viewOffset);
}
VKGRAFT_DECODE(VkSubpassDescription) { decode_subpass(in, json, s); }
VKGRAFT_DECODE(VkSubpassDescription2) {
  decode_subpass(in, json, s);
  VKGRAFT_MEMBERS(s.viewMask);
}
VKGRAFT_DECODE(VkRenderPassCreateInfo) { decode_render_pass(in, json, s); }
VKGRAFT_DECODE(VkRenderPassCreateInfo2) {
  decode_render_pass(in, json, s);
  s.correlatedViewMaskCount = in.read_list(json["correlatedViewMasks"], s.pCorrelatedViewMasks);
}

VKGRAFT_DECODE(VkRenderPassMultiviewCreateInfo) {
  s.subpassCount = in.read_list(json["viewMasks"], s.pViewMasks);
  s.dependencyCount = in.read_list(json["viewOffsets"], s.pViewOffsets);
  s.correlationMaskCount = in.read_list(json["correlationMasks"], s.pCorrelationMasks);
}
VKGRAFT_DECODE(VkInputAttachmentAspectReference) { VKGRAFT_MEMBERS(s.subpass, s.inputAttachmentIndex, s.aspectMask); }
VKGRAFT_DECODE(VkRenderPassInputAttachmentAspectCreateInfo) {
  s.aspectReferenceCount = in.read_list(json["aspectReferences"], s.pAspectReferences);
}
VKGRAFT_DECODE(VkAttachmentDescriptionStencilLayout) { VKGRAFT_MEMBERS(s.stencilInitialLayout, s.stencilFinalLayout); }
VKGRAFT_DECODE(VkAttachmentReferenceStencilLayout) { VKGRAFT_MEMBERS(s.stencilLayout); }
VKGRAFT_DECODE(VkSubpassDescriptionDepthStencilResolve) {
  VKGRAFT_MEMBERS(s.depthResolveMode, s.stencilResolveMode);
  in.read_pointer(json["depthStencilResolveAttachment"], s.pDepthStencilResolveAttachment);
}
VKGRAFT_DECODE(VkFragmentShadingRateAttachmentInfoKHR) {
  VKGRAFT_MEMBERS(s.shadingRateAttachmentTexelSize);
  in.read_pointer(json["fragmentShadingRateAttachment"], s.pFragmentShadingRateAttachment);
}
VKGRAFT_DECODE(VkMemoryBarrier2) { VKGRAFT_MEMBERS(s.srcStageMask, s.srcAccessMask, s.dstStageMask, s.dstAccessMask); }
VKGRAFT_DECODE(VkRenderPassCreationControlEXT) { VKGRAFT_MEMBERS(s.disallowMerging); }
VKGRAFT_DECODE(VkRenderPassFragmentDensityMapCreateInfoEXT) { VKGRAFT_MEMBERS(s.fragmentDensityMapAttachment); }
VKGRAFT_DECODE(VkMultisampledRenderToSingleSampledInfoEXT) {
  VKGRAFT_MEMBERS(s.multisampledRenderToSingleSampledEnable, s.rasterizationSamples);
}

static void decode_object(Decoder& in, Json root, Key key) {
  const std::string hash = to_string(key.hash);
  const bool found =
      (key.tag == Tag::sampler && in.pointer<VkSamplerCreateInfo>(root["samplers"][hash])) ||
      (key.tag == Tag::set_layout && in.pointer<VkDescriptorSetLayoutCreateInfo>(root["setLayouts"][hash])) ||
      (key.tag == Tag::pipeline_layout && in.pointer<VkPipelineLayoutCreateInfo>(root["pipelineLayouts"][hash])) ||
      (key.tag == Tag::render_pass && (in.pointer<VkRenderPassCreateInfo>(root["renderPasses"][hash]) ||
                                       in.pointer<VkRenderPassCreateInfo2>(root["renderPasses2"][hash])));
  if (!found) throw Error("its entry describes something else");
}

Record read_object(const Archive& archive, Key key, Resolver& resolver) {
  static const Decoder::Extension kExtensions[] = {
      Decoder::extension<VkSamplerReductionModeCreateInfo>(),
      Decoder::extension<VkSamplerCustomBorderColorCreateInfoEXT>(),
      Decoder::extension<VkSamplerBorderColorComponentMappingCreateInfoEXT>(),
      {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO, read_ycbcr_conversion},
      Decoder::extension<VkDescriptorSetLayoutBindingFlagsCreateInfo>(),
      Decoder::extension<VkMutableDescriptorTypeCreateInfoEXT>(),
      Decoder::extension<VkRenderPassMultiviewCreateInfo>(),
      Decoder::extension<VkRenderPassInputAttachmentAspectCreateInfo>(),
      Decoder::extension<VkAttachmentDescriptionStencilLayout>(),
      Decoder::extension<VkAttachmentReferenceStencilLayout>(),
      Decoder::extension<VkSubpassDescriptionDepthStencilResolve>(),
      Decoder::extension<VkFragmentShadingRateAttachmentInfoKHR>(),
      Decoder::extension<VkMemoryBarrier2>(),
      Decoder::extension<VkRenderPassCreationControlEXT>(),
      Decoder::extension<VkRenderPassFragmentDensityMapCreateInfoEXT>(),
      Decoder::extension<VkMultisampledRenderToSingleSampledInfoEXT>(),
  };
  return read_entry(archive, key, &resolver, kExtensions, decode_object);
}

}  // namespace vkgraft::tools::foz
