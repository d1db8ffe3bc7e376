#include "layer/create/links.h"

#include <algorithm>

namespace vkgraft::layer {
namespace {

// RADV before 25.2.5 takes over an imported library's shaders, and loses them when binaries take their place.
bool leaks_replaced_shaders(const Device& device) { return device.gpu->profile->release == radv::Release::mesa_25_0; }

// Vulkan forbids an optimised link of a library that unsafe_link_flags() took the flag from.
bool lost_retention(const Request& request) {
  return std::ranges::any_of(request.libraries, [](const auto& library) {
    return library->import != Import::none && !(library->flags & kRetain);
  });
}

// Where RADV compiles a library's fragment shader again for a library around it, it leaves out the jump to the epilog.
// That code draws nothing, so only an optimised link can use the outer library.
bool would_lose_epilog(const Request& request) {
  const std::vector<Stage>& stages = request.contents.stages;
  return request.kind == store::PipelineKind::library && !request.contents.parts.output && !stages.empty() &&
         stages.back().bit == VK_SHADER_STAGE_FRAGMENT_BIT && stages.back().inherited;
}

// From a library around the imported one, an optimised link takes no shaders in the first place. That library has no
// layout, since it serves every link, and the driver would prefer its sets to theirs.
VkPipeline wrapped(const Device& device, const KeptPipeline& library) {
  Wrapper* wrapper = library.wrapper.get();
  if (!wrapper) return library.handle;
  std::call_once(wrapper->made, [&] {
    link_libraries(device, {&library.handle, 1}, VK_NULL_HANDLE, library.flags & ~kOptimise, nullptr, &wrapper->handle);
  });
  return wrapper->handle ? wrapper->handle : library.handle;
}

}  // namespace

std::vector<VkPipeline> library_handles(const Request& request) {
  std::vector<VkPipeline> handles(request.libraries.size());
  std::ranges::transform(request.libraries, handles.begin(), [](const auto& library) { return library->handle; });
  return handles;
}

// A library with a fragment shader of the driver's may yet end up in a link that loses its optimisation.
bool must_link_plainly(const Device& device, const Request& request) {
  return std::ranges::any_of(request.libraries, [](const auto& library) { return library->import != Import::none; }) ||
         (device.mode == Mode::compiling && would_lose_epilog(request));
}

// RADV caches an optimised link under a hash to which imported stages add nothing. It would hand this link's shaders to
// the next one, also in later runs.
// With the retain flag, it takes over only the shaders of libraries that were created from binaries. It compiles the
// others again, from what they retained; and the imported ones among them retained nothing.
VkPipelineCreateFlags2 unsafe_link_flags(const Request& request) {
  const bool would_compile = std::ranges::any_of(request.libraries, [](const auto& library) {
    return has_shaders(*library) && library->import != Import::direct;
  });
  return kOptimise | (would_compile ? kRetain : 0);
}

bool can_replace_library_shaders(const Device& device, const Request& request) {
  return !leaks_replaced_shaders(device) || !lost_retention(request);
}

void replace_library_shaders(const Device& device, const Request& request, DriverCall& call,
                             std::vector<VkPipeline>& handles) {
  if (lost_retention(request)) call.remove_flags(kOptimise | kRetain);
  if (!leaks_replaced_shaders(device)) return;
  handles.reserve(request.libraries.size());
  for (const auto& library : request.libraries) handles.push_back(wrapped(device, *library));
  call.replace_libraries(handles);
}

VkResult link_libraries(const Device& device, std::span<const VkPipeline> libraries, VkPipelineLayout layout,
                        VkPipelineCreateFlags2 flags, const VkAllocationCallbacks* allocator, VkPipeline* pipeline) {
  const VkPipelineLibraryCreateInfoKHR linked = library_info(libraries);
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &linked,
                                          .layout = layout,
                                          .basePipelineIndex = -1};
  DriverCall call(device, {info, VK_NULL_HANDLE, allocator});
  call.add_flags(flags);
  call.remove_flags(VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT | VK_PIPELINE_CREATE_2_DERIVATIVE_BIT);
  return call.run(pipeline);
}

}  // namespace vkgraft::layer
