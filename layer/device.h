#pragma once

#include <memory>
#include <string>

#include "compiler/radv/profile/registers.h"
#include "compiler/radv/target.h"
#include "layer/dispatch.h"
#include "layer/driver/extensions.h"
#include "layer/driver/features.h"
#include "layer/handle_map.h"
#include "layer/instance.h"
#include "store/hash.h"

namespace vkgraft::layer {

struct Module;
struct Sampler;
struct SetLayout;
struct PipelineLayout;
struct RenderPass;
struct KeptPipeline;

enum class Mode : uint8_t {
  inactive,   // Every call goes on unchanged. Pipelines are logged without statistics.
  observing,  // The driver compiles, and the layer reads its code.
  compiling,
};

// Apart from its maps, a device does not change once the program has it.
struct Device {
  VkDevice handle;
  DeviceFunctions next;
  std::shared_ptr<Instance> instance;
  std::shared_ptr<const Gpu> gpu;
  Features features;
  AddedExtensions added_extensions;
  uint64_t run_id = 0;

  Mode mode = Mode::inactive;
  std::string inactive_reason;
  radv::Target target;
  radv::CardRegisters card;
  store::Digest environment;  // Stands for all that a binary depends on besides its pipeline's description.
  store::Cache* cache = nullptr;

  HandleMap<VkShaderModule, const Module> modules;
  HandleMap<VkSampler, const Sampler> samplers;
  HandleMap<VkDescriptorSetLayout, const SetLayout> set_layouts;
  HandleMap<VkPipelineLayout, const PipelineLayout> pipeline_layouts;
  HandleMap<VkRenderPass, const RenderPass> render_passes;
  HandleMap<VkPipeline, const KeptPipeline> pipelines;

  Session& session() const { return instance->session; }
};

Device& device_of(VkDevice handle);

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle);
void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator);

// The driver's keys, mixed with ours: a program that stores binaries then drops them when our code would differ.
VkResult get_pipeline_key(VkDevice handle, const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key);

}  // namespace vkgraft::layer
