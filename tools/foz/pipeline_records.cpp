// Compute, graphics and ray tracing pipelines.
#include "tools/foz/decoder.h"
#include "tools/foz/shader_module.h"
#include "tools/system/error.h"

namespace vkgraft::tools::foz {

VKGRAFT_DECODE(VkShaderModule) { in.read_handle(json, Tag::shader_module, s); }
VKGRAFT_DECODE(VkPipelineLayout) { in.read_handle(json, Tag::pipeline_layout, s); }
VKGRAFT_DECODE(VkRenderPass) { in.read_handle(json, Tag::render_pass, s); }
// The resolver takes a library to be of the same kind as the pipeline that links it.
VKGRAFT_DECODE(VkPipeline) { in.read_handle(json, Tag::graphics_pipeline, s); }

// Stages

VKGRAFT_DECODE(VkSpecializationMapEntry) { VKGRAFT_MEMBERS(s.constantID, s.offset, s.size); }
VKGRAFT_DECODE(VkSpecializationInfo) {
  const std::string data = decode_base64(json["data"].text());
  s.dataSize = data.size();
  s.pData = in.copy(data);
  s.mapEntryCount = in.read_list(json["mapEntries"], s.pMapEntries);
  for (const VkSpecializationMapEntry& entry : std::span(s.pMapEntries, s.mapEntryCount)) {
    if (entry.size > s.dataSize || entry.offset > s.dataSize - entry.size) {
      throw Error("specialisation constant " + std::to_string(entry.constantID) + " lies outside its data");
    }
  }
}
VKGRAFT_DECODE(VkPipelineShaderStageCreateInfo) {
  VKGRAFT_MEMBERS(s.stage, s.module);
  if (!s.module) throw Error("a stage has no shader module");
  s.pName = in.copy(json["name"].text());
  in.read_pointer(json["specializationInfo"], s.pSpecializationInfo);
}
VKGRAFT_DECODE(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo) { VKGRAFT_MEMBERS(s.requiredSubgroupSize); }
VKGRAFT_DECODE(VkPipelineRobustnessCreateInfo) {
  VKGRAFT_MEMBERS(s.storageBuffers, s.uniformBuffers, s.vertexInputs, s.images);
}

// Vertex input and assembly

VKGRAFT_DECODE(VkVertexInputBindingDescription) { VKGRAFT_MEMBERS(s.binding, s.stride, s.inputRate); }
VKGRAFT_DECODE(VkVertexInputAttributeDescription) { VKGRAFT_MEMBERS(s.location, s.binding, s.format, s.offset); }
VKGRAFT_DECODE(VkPipelineVertexInputStateCreateInfo) {
  s.vertexBindingDescriptionCount = in.read_list(json["bindings"], s.pVertexBindingDescriptions);
  s.vertexAttributeDescriptionCount = in.read_list(json["attributes"], s.pVertexAttributeDescriptions);
}
VKGRAFT_DECODE(VkVertexInputBindingDivisorDescription) { VKGRAFT_MEMBERS(s.binding, s.divisor); }
VKGRAFT_DECODE(VkPipelineVertexInputDivisorStateCreateInfo) {
  s.vertexBindingDivisorCount = in.read_list(json["vertexBindingDivisors"], s.pVertexBindingDivisors);
}
VKGRAFT_DECODE(VkPipelineInputAssemblyStateCreateInfo) { VKGRAFT_MEMBERS(s.topology, s.primitiveRestartEnable); }
VKGRAFT_DECODE(VkPipelineTessellationStateCreateInfo) { VKGRAFT_MEMBERS(s.patchControlPoints); }
VKGRAFT_DECODE(VkPipelineTessellationDomainOriginStateCreateInfo) { VKGRAFT_MEMBERS(s.domainOrigin); }

// Viewports and rasterisation. Where state is dynamic, a count stands without its list.

VKGRAFT_DECODE(VkViewport) { VKGRAFT_MEMBERS(s.x, s.y, s.width, s.height, s.minDepth, s.maxDepth); }
VKGRAFT_DECODE(VkOffset2D) { VKGRAFT_MEMBERS(s.x, s.y); }
VKGRAFT_DECODE(VkRect2D) {
  in.read(json, s.offset);
  in.read(json, s.extent);
}
VKGRAFT_DECODE(VkPipelineViewportStateCreateInfo) {
  VKGRAFT_MEMBERS(s.viewportCount, s.scissorCount);
  in.read_list_of(s.viewportCount, json["viewports"], s.pViewports);
  in.read_list_of(s.scissorCount, json["scissors"], s.pScissors);
}
VKGRAFT_DECODE(VkPipelineViewportDepthClipControlCreateInfoEXT) { VKGRAFT_MEMBERS(s.negativeOneToOne); }
VKGRAFT_DECODE(VkDepthClampRangeEXT) { VKGRAFT_MEMBERS(s.minDepthClamp, s.maxDepthClamp); }
VKGRAFT_DECODE(VkPipelineViewportDepthClampControlCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.depthClampMode);
  in.read_pointer(json["depthClampRange"], s.pDepthClampRange);
}
VKGRAFT_DECODE(VkPipelineDiscardRectangleStateCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.discardRectangleMode, s.discardRectangleCount);
  in.read_list_of(s.discardRectangleCount, json["discardRectangles"], s.pDiscardRectangles);
}
VKGRAFT_DECODE(VkPipelineRasterizationStateCreateInfo) {
  VKGRAFT_MEMBERS(s.depthClampEnable, s.rasterizerDiscardEnable, s.polygonMode, s.cullMode, s.frontFace,
                  s.depthBiasEnable, s.depthBiasConstantFactor, s.depthBiasClamp, s.depthBiasSlopeFactor, s.lineWidth);
}
VKGRAFT_DECODE(VkPipelineRasterizationDepthClipStateCreateInfoEXT) { VKGRAFT_MEMBERS(s.depthClipEnable); }
VKGRAFT_DECODE(VkPipelineRasterizationStateStreamCreateInfoEXT) { VKGRAFT_MEMBERS(s.rasterizationStream); }
VKGRAFT_DECODE(VkPipelineRasterizationProvokingVertexStateCreateInfoEXT) { VKGRAFT_MEMBERS(s.provokingVertexMode); }
VKGRAFT_DECODE(VkPipelineRasterizationConservativeStateCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.conservativeRasterizationMode, s.extraPrimitiveOverestimationSize);
}
VKGRAFT_DECODE(VkPipelineRasterizationLineStateCreateInfo) {
  VKGRAFT_MEMBERS(s.lineRasterizationMode, s.stippledLineEnable, s.lineStippleFactor, s.lineStipplePattern);
}
VKGRAFT_DECODE(VkDepthBiasRepresentationInfoEXT) { VKGRAFT_MEMBERS(s.depthBiasRepresentation, s.depthBiasExact); }
VKGRAFT_DECODE(VkPipelineFragmentShadingRateStateCreateInfoKHR) {
  s.fragmentSize = {1, 1};
  if (json["fragmentSize"]) VKGRAFT_MEMBERS(s.fragmentSize, s.combinerOps);
}

// Samples, depth and colour

VKGRAFT_DECODE(VkPipelineMultisampleStateCreateInfo) {
  VKGRAFT_MEMBERS(s.rasterizationSamples, s.sampleShadingEnable, s.minSampleShading, s.alphaToCoverageEnable,
                  s.alphaToOneEnable);
  in.read_list_of((uint64_t{s.rasterizationSamples} + 31) / 32, json["sampleMask"], s.pSampleMask);
}
VKGRAFT_DECODE(VkSampleLocationEXT) { VKGRAFT_MEMBERS(s.x, s.y); }
VKGRAFT_DECODE(VkSampleLocationsInfoEXT) {
  VKGRAFT_MEMBERS(s.sampleLocationsPerPixel, s.sampleLocationGridSize);
  s.sampleLocationsCount = in.read_list(json["sampleLocations"], s.pSampleLocations);
}
VKGRAFT_DECODE(VkPipelineSampleLocationsStateCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.sampleLocationsEnable, s.sampleLocationsInfo);
}
VKGRAFT_DECODE(VkStencilOpState) {
  VKGRAFT_MEMBERS(s.failOp, s.passOp, s.depthFailOp, s.compareOp, s.compareMask, s.writeMask, s.reference);
}
VKGRAFT_DECODE(VkPipelineDepthStencilStateCreateInfo) {
  VKGRAFT_MEMBERS(s.depthTestEnable, s.depthWriteEnable, s.depthCompareOp, s.depthBoundsTestEnable, s.stencilTestEnable,
                  s.front, s.back, s.minDepthBounds, s.maxDepthBounds);
}
VKGRAFT_DECODE(VkPipelineColorBlendAttachmentState) {
  VKGRAFT_MEMBERS(s.blendEnable, s.srcColorBlendFactor, s.dstColorBlendFactor, s.colorBlendOp, s.srcAlphaBlendFactor,
                  s.dstAlphaBlendFactor, s.alphaBlendOp, s.colorWriteMask);
}
VKGRAFT_DECODE(VkPipelineColorBlendStateCreateInfo) {
  VKGRAFT_MEMBERS(s.logicOpEnable, s.logicOp, s.blendConstants);
  s.attachmentCount = in.read_list(json["attachments"], s.pAttachments);
}
VKGRAFT_DECODE(VkPipelineColorBlendAdvancedStateCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.srcPremultiplied, s.dstPremultiplied, s.blendOverlap);
}
VKGRAFT_DECODE(VkPipelineColorWriteCreateInfoEXT) {
  VKGRAFT_MEMBERS(s.attachmentCount);
  in.read_list_of(s.attachmentCount, json["colorWriteEnables"], s.pColorWriteEnables);
}
VKGRAFT_DECODE(VkPipelineRenderingCreateInfo) {
  VKGRAFT_MEMBERS(s.viewMask, s.depthAttachmentFormat, s.stencilAttachmentFormat);
  s.colorAttachmentCount = in.read_list(json["colorAttachmentFormats"], s.pColorAttachmentFormats);
}
VKGRAFT_DECODE(VkRenderingAttachmentLocationInfo) {
  VKGRAFT_MEMBERS(s.colorAttachmentCount);
  in.read_list_of(s.colorAttachmentCount, json["colorAttachmentLocations"], s.pColorAttachmentLocations);
}
VKGRAFT_DECODE(VkRenderingInputAttachmentIndexInfo) {
  VKGRAFT_MEMBERS(s.colorAttachmentCount);
  in.read_list_of(s.colorAttachmentCount, json["colorAttachmentInputIndices"], s.pColorAttachmentInputIndices);
  in.read_pointer(json["depthInputAttachmentIndex"], s.pDepthInputAttachmentIndex);
  in.read_pointer(json["stencilInputAttachmentIndex"], s.pStencilInputAttachmentIndex);
}

// Pipelines. A base pipeline is only a hint to the driver, so none is replayed.

VKGRAFT_DECODE(VkPipelineDynamicStateCreateInfo) {
  s.dynamicStateCount = in.read_list(json["dynamicState"], s.pDynamicStates);
}
VKGRAFT_DECODE(VkPipelineCreateFlags2CreateInfo) { s.flags &= ~VK_PIPELINE_CREATE_2_DERIVATIVE_BIT; }
VKGRAFT_DECODE(VkGraphicsPipelineLibraryCreateInfoEXT) {}
VKGRAFT_DECODE(VkPipelineLibraryCreateInfoKHR) { s.libraryCount = in.read_list(json["libraries"], s.pLibraries); }

static void decode_common(Decoder& in, Json json, auto& s) {
  VKGRAFT_MEMBERS(s.layout);
  s.flags &= ~VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  s.basePipelineIndex = -1;
}

VKGRAFT_DECODE(VkComputePipelineCreateInfo) {
  decode_common(in, json, s);
  VKGRAFT_MEMBERS(s.stage);
}

VKGRAFT_DECODE(VkGraphicsPipelineCreateInfo) {
  decode_common(in, json, s);
  VKGRAFT_MEMBERS(s.renderPass, s.subpass);
  s.stageCount = in.read_list(json["stages"], s.pStages);
  in.read_pointer(json["vertexInputState"], s.pVertexInputState);
  in.read_pointer(json["inputAssemblyState"], s.pInputAssemblyState);
  in.read_pointer(json["tessellationState"], s.pTessellationState);
  in.read_pointer(json["viewportState"], s.pViewportState);
  in.read_pointer(json["rasterizationState"], s.pRasterizationState);
  in.read_pointer(json["multisampleState"], s.pMultisampleState);
  in.read_pointer(json["depthStencilState"], s.pDepthStencilState);
  in.read_pointer(json["colorBlendState"], s.pColorBlendState);
  in.read_pointer(json["dynamicState"], s.pDynamicState);
}

VKGRAFT_DECODE(VkRayTracingShaderGroupCreateInfoKHR) {
  VKGRAFT_MEMBERS(s.type, s.generalShader, s.closestHitShader, s.anyHitShader, s.intersectionShader);
}
VKGRAFT_DECODE(VkRayTracingPipelineInterfaceCreateInfoKHR) {
  VKGRAFT_MEMBERS(s.maxPipelineRayPayloadSize, s.maxPipelineRayHitAttributeSize);
}
VKGRAFT_DECODE(VkRayTracingPipelineCreateInfoKHR) {
  decode_common(in, json, s);
  VKGRAFT_MEMBERS(s.maxPipelineRayRecursionDepth);
  s.stageCount = in.read_list(json["stages"], s.pStages);
  s.groupCount = in.read_list(json["groups"], s.pGroups);
  in.read_pointer(json["libraryInfo"], s.pLibraryInfo);
  in.read_pointer(json["libraryInterface"], s.pLibraryInterface);
  in.read_pointer(json["dynamicState"], s.pDynamicState);
}

static void decode_pipeline(Decoder& in, Json root, Key key) {
  const std::string hash = to_string(key.hash);
  const bool found =
      (key.tag == Tag::compute_pipeline && in.pointer<VkComputePipelineCreateInfo>(root["computePipelines"][hash])) ||
      (key.tag == Tag::graphics_pipeline &&
       in.pointer<VkGraphicsPipelineCreateInfo>(root["graphicsPipelines"][hash])) ||
      (key.tag == Tag::ray_tracing_pipeline &&
       in.pointer<VkRayTracingPipelineCreateInfoKHR>(root["raytracingPipelines"][hash]));
  if (!found) throw Error("its entry describes something else");
}

Record read_pipeline(const Archive& archive, Key key, Resolver& resolver) {
  static const Decoder::Extension kExtensions[] = {
      Decoder::extension<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(),
      Decoder::extension<VkPipelineRobustnessCreateInfo>(),
      Decoder::extension<VkPipelineVertexInputDivisorStateCreateInfo>(),
      Decoder::extension<VkPipelineTessellationDomainOriginStateCreateInfo>(),
      Decoder::extension<VkPipelineViewportDepthClipControlCreateInfoEXT>(),
      Decoder::extension<VkPipelineViewportDepthClampControlCreateInfoEXT>(),
      Decoder::extension<VkPipelineDiscardRectangleStateCreateInfoEXT>(),
      Decoder::extension<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(),
      Decoder::extension<VkPipelineRasterizationStateStreamCreateInfoEXT>(),
      Decoder::extension<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(),
      Decoder::extension<VkPipelineRasterizationConservativeStateCreateInfoEXT>(),
      Decoder::extension<VkPipelineRasterizationLineStateCreateInfo>(),
      Decoder::extension<VkDepthBiasRepresentationInfoEXT>(),
      Decoder::extension<VkPipelineFragmentShadingRateStateCreateInfoKHR>(),
      Decoder::extension<VkPipelineSampleLocationsStateCreateInfoEXT>(),
      Decoder::extension<VkPipelineColorBlendAdvancedStateCreateInfoEXT>(),
      Decoder::extension<VkPipelineColorWriteCreateInfoEXT>(),
      Decoder::extension<VkPipelineRenderingCreateInfo>(),
      Decoder::extension<VkRenderingAttachmentLocationInfo>(),
      Decoder::extension<VkRenderingInputAttachmentIndexInfo>(),
      Decoder::extension<VkPipelineCreateFlags2CreateInfo>(),
      Decoder::extension<VkGraphicsPipelineLibraryCreateInfoEXT>(),
      Decoder::extension<VkPipelineLibraryCreateInfoKHR>(),
  };
  return read_entry(archive, key, &resolver, kExtensions, decode_pipeline);
}

}  // namespace vkgraft::tools::foz
