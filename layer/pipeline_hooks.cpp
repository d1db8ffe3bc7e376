#include "layer/pipeline_hooks.h"

#include <algorithm>
#include <cstring>

#include "compiler/isa/print.h"
#include "compiler/radv/profile/binary.h"
#include "layer/activity/activity.h"
#include "layer/create/both_sides.h"
#include "layer/driver/executables.h"
#include "store/attempt.h"

namespace vkgraft::layer {
namespace {

// The whole batch goes to the driver in the program's own call, and its pipelines share the time.
template <typename Info, typename Call>
VkResult pass_batch(Device& device, std::span<const Info> infos, VkPipeline* pipelines, Call call) {
  const Clock::time_point start = Clock::now();
  const VkResult result = call();
  const Clock::duration share = (Clock::now() - start) / std::max<int64_t>(infos.size(), 1);
  const bool deferred = result == VK_OPERATION_DEFERRED_KHR;  // Then the handles are not there yet.
  const bool logged = store::attempt([&] {
    for (size_t i = 0; i < infos.size(); ++i) {
      if (!deferred && !pipelines[i]) continue;
      Request request = describe(device, infos[i]);
      if (device.activity && !deferred) device.activity->add_pipeline(pipelines[i], request, VK_NULL_HANDLE, false);
      note_unchanged_pipeline(device, request, deferred ? VK_NULL_HANDLE : pipelines[i], share);
    }
  });
  if (!logged) warn_once("out of memory: the log misses some pipelines");
  return result;
}

// Alone in its call, a derivative has to name its base by handle.
template <typename Info>
Info without_base_index(Info info, std::span<const VkPipeline> earlier) {
  const bool derives = pipeline_flags(info.flags, info.pNext) & VK_PIPELINE_CREATE_2_DERIVATIVE_BIT;
  if (derives && info.basePipelineIndex >= 0 && static_cast<size_t>(info.basePipelineIndex) < earlier.size()) {
    info.basePipelineHandle = earlier[info.basePipelineIndex];
    info.basePipelineIndex = -1;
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
  std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
  if (device.mode == Mode::inactive) {
    std::optional<CapturingBatch<Info>> capturing;
    if (device.added_extensions.gives_statistics()) infos = capturing.emplace(infos).infos();
    return pass_batch(device, infos, pipelines,
                      [&] { return next(device.handle, cache, infos.size(), infos.data(), allocator, pipelines); });
  }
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

// Nothing if the driver compiled that executable, or if its binary was not kept.
std::optional<std::string> imported_listing(const Device& device, const KeptPipeline& kept, uint32_t executable) {
  const std::vector<VkPipelineExecutablePropertiesKHR> all = list_executables(device.next, kept.handle);
  const VkShaderStageFlags stages = executable < all.size() ? all[executable].stages : 0;
  for (const std::string& binary : kept.imported_binaries) {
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

// The driver's key covers a pipeline's own shaders, however they are given. It misses those of imported libraries, and
// state that only our code depends on.
uint64_t beyond_drivers_key(const Device& device, const VkPipelineCreateInfoKHR* info) {
  const void* chain = info ? info->pNext : nullptr;
  const auto* graphics =
      find_struct<VkGraphicsPipelineCreateInfo>(chain, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO);
  return graphics ? hash_without_own_code(describe(device, *graphics)) : 0;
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

VkResult get_pipeline_key(VkDevice handle, const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key) {
  const Device& device = device_of(handle);
  const VkResult result = device.next.GetPipelineKeyKHR(handle, info, key);
  if (result != VK_SUCCESS || device.mode != Mode::compiling) return result;
  // Under rules, replacements or a folder of binaries, the code may differ in any run.
  const Side& side = device.sides.front();
  const bool is_plain = device.sides.size() == 1 && side.uses_library() && side.ruled.empty() && !side.replacements;
  const store::Digest mixed = store::DigestBuilder()
                                  .add(key->key)
                                  .add(side.environment)
                                  .add(device.target)
                                  .add(beyond_drivers_key(device, info))
                                  .add(is_plain ? 0 : device.run_id)
                                  .finish();
  std::memcpy(key->key, &mixed, std::min<size_t>(sizeof mixed, key->keySize));
  return VK_SUCCESS;
}

VkResult get_internal_representations(VkDevice handle, const VkPipelineExecutableInfoKHR* executable, uint32_t* count,
                                      VkPipelineExecutableInternalRepresentationKHR* representations) {
  const Device& device = device_of(handle);
  const std::shared_ptr<const KeptPipeline> kept = device.pipelines.find(executable->pipeline);
  const bool has_imports = kept && kept->import != Import::none;
  const auto listing = has_imports ? imported_listing(device, *kept, executable->executableIndex) : std::nullopt;
  if (!listing) {
    if (!has_imports || kept->driver_has_text) {
      return device.next.GetPipelineExecutableInternalRepresentationsKHR(handle, executable, count, representations);
    }
    *count = 0;
    return VK_SUCCESS;
  }
  if (representations && *count == 0) return VK_INCOMPLETE;
  *count = 1;
  return representations ? write_listing(*listing, representations[0]) : VK_SUCCESS;
}

}  // namespace vkgraft::layer
