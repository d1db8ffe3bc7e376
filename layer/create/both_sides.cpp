#include "layer/create/both_sides.h"

#include <algorithm>
#include <utility>

#include "layer/activity/activity.h"
#include "layer/create/links.h"

namespace vkgraft::layer {
namespace {

// A stage whose code is given inline carries its name in its chain.
void read_stage_names(Activity& activity, const Request& request, const Arguments& arguments) {
  for (const Stage& stage : request.contents.stages) {
    if (stage.inherited) continue;
    for (const VkPipelineShaderStageCreateInfo& info : arguments.stages()) {
      const auto* name =
          find_struct<VkDebugUtilsObjectNameInfoEXT>(info.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
      if (name && info.stage == stage.bit) activity.name_module(stage.digest, name->pObjectName);
    }
  }
}

// Changes the request's libraries to their twins, where they have them. Gives whether any has.
bool take_twin_libraries(const Device& device, Request& request) {
  bool any = false;
  for (std::shared_ptr<const KeptPipeline>& library : request.libraries) {
    if (auto twin = device.pipelines.find(device.activity->twin_of(library->handle))) {
      library = std::move(twin);
      any = true;
    }
  }
  return any;
}

// Not so for one that the driver compiles whoever is asked, or that has no code to make.
bool side_matters(const Request& request, const Side& side) {
  return request.compiled_stages() != 0 && request.program_binaries.empty() &&
         (!request.contents.obstacle || side.replacements);
}

VkResult create_twin(Device& device, Request& request, Arguments arguments, VkPipeline* twin, Provenance* provenance) {
  ChainEditor chain(std::visit([](const auto& info) { return info.pNext; }, arguments.info));
  chain.remove(VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
  request.feedback = nullptr;
  const std::vector<VkPipeline> libraries = library_handles(request);
  if (!libraries.empty()) chain.put(library_info(libraries));
  std::visit([&](auto& info) { info.pNext = chain.head(); }, arguments.info);
  return create_pipeline(device, device.sides.back(), request, arguments, Clock::now(), twin, provenance);
}

// The driver's code is not always read, but it is the same code on both sides.
bool code_differs(const Provenance& a, const Provenance& b) {
  const auto is_unread = [](const Provenance& side) { return side.stages.empty(); };
  if (is_unread(a) || is_unread(b)) return a.compiler != b.compiler || a.source != b.source;
  return !std::equal(a.stages.begin(), a.stages.end(), b.stages.begin(), b.stages.end(),
                     [](const store::StageRecord& x, const store::StageRecord& y) {
                       return x.statistics.code_hash == y.statistics.code_hash &&
                              x.statistics.wave_size == y.statistics.wave_size;
                     });
}

}  // namespace

VkResult create_watched_pipeline(Device& device, Request& request, const Arguments& arguments, Clock::time_point start,
                                 VkPipeline* pipeline) {
  Activity& activity = *device.activity;
  read_stage_names(activity, request, arguments);
  const Request original = request;
  Request second = request;
  const bool has_twin =
      device.sides.size() == 2 && (take_twin_libraries(device, second) || side_matters(second, device.sides.back()));

  Provenance a;
  Provenance b;
  VkPipeline twin = VK_NULL_HANDLE;
  VkResult result = create_pipeline(device, device.sides.front(), request, arguments, start, pipeline, &a);
  try {
    if (result == VK_SUCCESS && has_twin) result = create_twin(device, second, arguments, &twin, &b);
    if (result == VK_SUCCESS) activity.add_pipeline(*pipeline, original, twin, has_twin && code_differs(a, b));
  } catch (const std::bad_alloc&) {
    result = VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  // A program that may not compile comes back later, and then both sides are made.
  if (result != VK_SUCCESS) {
    for (VkPipeline made : {twin, std::exchange(*pipeline, VK_NULL_HANDLE)}) destroy(device, made, arguments.allocator);
  }
  return result;
}

}  // namespace vkgraft::layer
