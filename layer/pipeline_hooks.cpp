#include "layer/pipeline_hooks.h"

#include <algorithm>
#include <cstring>

#include "compiler/isa/print.h"
#include "compiler/radv/profile/binary.h"
#include "layer/activity/activity.h"
#include "layer/create/both_sides.h"
#include "layer/driver/executables.h"

namespace vkgraft::layer {
namespace {

// The whole batch goes to the driver in the program's own call, and its pipelines share the time.
template <typename Info, typename Call>
VkResult pass_batch(Device& device, std::span<const Info> infos, VkPipeline* pipelines, Call call) {
  const Clock::time_point start = Clock::now();
  const VkResult result = call();
  const Clock::duration share = (Clock::now() - start) / std::max<int64_t>(infos.size(), 1);
  const bool deferred = result == VK_OPERATION_DEFERRED_KHR;  // Then the handles are not there yet.
  try {
    for (size_t i = 0; i < infos.size(); ++i) {
      if (!deferred && !pipelines[i]) continue;
      Request request = describe(device, infos[i]);
      if (device.activity && !deferred) device.activity->add_pipeline(pipelines[i], request, VK_NULL_HANDLE, false);
      note_unchanged_pipeline(device, request, deferred ? VK_NULL_HANDLE : pipelines[i], share);
    }
  } catch (const std::bad_alloc&) {
    warn_once("out of memory: the log misses some pipelines");
  }
  return result;
}

// Alone in its call, a derivative has to name its base by handle. If the base failed, it is a derivative no more.
template <typename Info>
Info without_base_index(Info info, std::span<const VkPipeline> earlier) {
  const bool derives = pipeline_flags(info.flags, info.pNext) & VK_PIPELINE_CREATE_2_DERIVATIVE_BIT;
  if (derives && info.basePipelineIndex >= 0 && static_cast<size_t>(info.basePipelineIndex) < earlier.size()) {
    info.basePipelineHandle = earlier[info.basePipelineIndex];
    info.basePipelineIndex = -1;
    if (!info.basePipelineHandle) info.flags &= ~VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  }
  return info;
}

template <typename Info>
VkResult create_one(Device& device, VkPipelineCache cache, const Info& info, const VkAllocationCallbacks* allocator,
                    VkPipeline* pipeline) {
  const Clock::time_point start = Clock::now();
  try {
    Request request = describe(device, info);
    if (device.activity) return create_watched_pipeline(device, request, {info, cache, allocator}, start, pipeline);
    return create_pipeline(device, device.sides.front(), request, {info, cache, allocator}, start, pipeline, nullptr);
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

template <typename Info, typename Function>
VkResult create_batch(Device& device, Function next, VkPipelineCache cache, std::span<const Info> infos,
                      const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  if (device.mode == Mode::inactive) {
    std::optional<CapturingBatch<Info>> capturing;
    if (device.added_extensions.gives_statistics()) infos = capturing.emplace(infos).infos();
    return pass_batch(device, infos, pipelines,
                      [&] { return next(device.handle, cache, infos.size(), infos.data(), allocator, pipelines); });
  }
  std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
  VkResult outcome = VK_SUCCESS;
  for (size_t i = 0; i < infos.size(); ++i) {
    const VkResult result =
        create_one(device, cache, without_base_index(infos[i], {pipelines, i}), allocator, &pipelines[i]);
    if (result == VK_SUCCESS) continue;
    if (outcome >= VK_SUCCESS) outcome = result;  // An error outranks "compile required".
    if (pipeline_flags(infos[i].flags, infos[i].pNext) & VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT) break;
  }
  return outcome;
}

VkShaderStageFlags stages_of(const Device& device, const VkPipelineExecutableInfoKHR& executable) {
  const VkPipelineInfoKHR pipeline{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, executable.pipeline};
  uint32_t count = 0;
  device.next.GetPipelineExecutablePropertiesKHR(device.handle, &pipeline, &count, nullptr);
  std::vector<VkPipelineExecutablePropertiesKHR> all(count, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR});
  device.next.GetPipelineExecutablePropertiesKHR(device.handle, &pipeline, &count, all.data());
  return executable.executableIndex < count ? all[executable.executableIndex].stages : 0;
}

// Nothing if the driver compiled that executable.
std::optional<std::string> imported_listing(const Device& device, const VkPipelineExecutableInfoKHR& executable) {
  const std::shared_ptr<const KeptPipeline> kept = device.pipelines.find(executable.pipeline);
  if (!kept || kept->imported_binaries.empty()) return std::nullopt;
  const VkShaderStageFlags stages = stages_of(device, executable);
  for (const std::string& binary : kept->imported_binaries) {
    const std::optional<radv::Unpacked> shader = radv::unpack(*device.gpu->profile, binary);
    // The bits of radv::ApiStage are Vulkan's.
    if (shader && (shader->info.api_stages & stages))
      return isa::disassemble(shader->instructions(), shader->info.wave_size, device.gpu->chip->for_isa().generation);
  }
  return std::nullopt;
}

VkResult write_listing(const std::string& listing, VkPipelineExecutableInternalRepresentationKHR& representation) {
  std::strcpy(representation.name, "Assembly");
  std::strcpy(representation.description, "The final machine code, as vkgraft disassembles it");
  representation.isText = VK_TRUE;
  const size_t size = listing.size() + 1;
  if (!representation.pData || representation.dataSize > size) representation.dataSize = size;
  if (representation.pData && representation.dataSize > 0) {
    auto* text = static_cast<char*>(representation.pData);
    text[listing.copy(text, representation.dataSize - 1)] = '\0';
  }
  return representation.dataSize < size ? VK_INCOMPLETE : VK_SUCCESS;
}

}  // namespace

VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                  VkPipeline* pipelines) {
  Device& device = device_of(handle);
  return create_batch(device, device.next.CreateComputePipelines, cache, std::span(infos, count), allocator, pipelines);
}

VkResult create_graphics_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                   const VkGraphicsPipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                   VkPipeline* pipelines) {
  Device& device = device_of(handle);
  return create_batch(device, device.next.CreateGraphicsPipelines, cache, std::span(infos, count), allocator,
                      pipelines);
}

VkResult create_ray_tracing_pipelines(VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache,
                                      uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos,
                                      const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = device_of(handle);
  return pass_batch(device, std::span(infos, count), pipelines, [&] {
    return device.next.CreateRayTracingPipelinesKHR(handle, operation, cache, count, infos, allocator, pipelines);
  });
}

void destroy_pipeline(VkDevice handle, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if (device.activity) destroy(device, device.activity->remove_pipeline(pipeline), allocator);
  destroy(device, pipeline, allocator);
}

VkResult get_internal_representations(VkDevice handle, const VkPipelineExecutableInfoKHR* executable, uint32_t* count,
                                      VkPipelineExecutableInternalRepresentationKHR* representations) {
  const Device& device = device_of(handle);
  const std::optional<std::string> listing = imported_listing(device, *executable);
  if (!listing)
    return device.next.GetPipelineExecutableInternalRepresentationsKHR(handle, executable, count, representations);
  if (representations && *count == 0) return VK_INCOMPLETE;
  *count = 1;
  return representations ? write_listing(*listing, representations[0]) : VK_SUCCESS;
}

}  // namespace vkgraft::layer
