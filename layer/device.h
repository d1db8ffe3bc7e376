#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/radv/profile/registers.h"
#include "compiler/radv/target.h"
#include "layer/dispatch.h"
#include "layer/driver/extensions.h"
#include "layer/driver/features.h"
#include "layer/handle_map.h"
#include "layer/instance.h"
#include "layer/loss_watch.h"
#include "store/hash.h"
#include "store/records.h"

namespace vkgraft::layer {

class Activity;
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

// One maker of code, ready for one device.
struct Side : store::Side {
  store::AbSide label = store::AbSide::none;
  const CompilerLibrary* library = nullptr;
  store::Digest environment;  // Stands for all that a binary depends on besides its pipeline's description.
  const ReplacementFolder* replacements = nullptr;
  std::string refusal;      // Why the driver compiles what this side is given, although it is not the driver's side.
  std::vector<Side> ruled;  // What each of the rules' sides comes to here.
};

// Apart from its maps, a device does not change once the program has it.
struct Device {
  VkDevice handle;
  VkPhysicalDevice physical_device;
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
  std::vector<Side> sides;  // The run's compiler, or A and B. None on an inactive device.
  bool tracks_driver_state = false;

  // Each of these is null when it is off.
  store::Cache* cache = nullptr;
  Journal* journal = nullptr;
  StatusFile* status = nullptr;
  std::unique_ptr<LossWatch> loss_watch;
  std::shared_ptr<Activity> activity;

  HandleMap<VkShaderModule, const Module> modules;
  HandleMap<VkSampler, const Sampler> samplers;
  HandleMap<VkDescriptorSetLayout, const SetLayout> set_layouts;
  HandleMap<VkPipelineLayout, const PipelineLayout> pipeline_layouts;
  HandleMap<VkRenderPass, const RenderPass> render_passes;
  HandleMap<VkPipeline, const KeptPipeline> pipelines;

  Session& session() const { return instance->session; }
};

// The device of a device's or a queue's handle.
Device& device_of(const void* dispatchable);
bool is_known(VkDevice handle);

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle);
void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator);

// For a call that waits for the GPU. Gives the result back, and lets the next run know of a lost device.
VkResult note_wait(const Device& device, VkResult result);

}  // namespace vkgraft::layer
