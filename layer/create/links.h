#pragma once

#include <span>
#include <vector>

#include "layer/create/driver_call.h"
#include "layer/describe/request.h"

// What RADV may be asked when it links libraries that were created from binaries. docs/layer.md has the cases.
namespace vkgraft::layer {

inline constexpr VkPipelineCreateFlags2 kOptimise = VK_PIPELINE_CREATE_2_LINK_TIME_OPTIMIZATION_BIT_EXT;
inline constexpr VkPipelineCreateFlags2 kRetain = VK_PIPELINE_CREATE_2_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;

inline bool has_shaders(const KeptPipeline& library) { return !library.contents.stages.empty(); }

std::vector<VkPipeline> library_handles(const Request& request);

// Whether, without binaries, the driver may only join its libraries' code as it is.
bool must_link_plainly(const Device& device, const Request& request);

// The flags that such a link must not reach the driver with.
VkPipelineCreateFlags2 unsafe_link_flags(const Request& request);

// Whether the driver can be given binaries for an optimised link without leaking its libraries' shaders.
bool can_replace_library_shaders(const Device& device, const Request& request);

// Readies such a link's call. It points into `handles`.
void replace_library_shaders(const Device& device, const Request& request, DriverCall& call,
                             std::vector<VkPipeline>& handles);

// A pipeline or a library of nothing but libraries.
VkResult link_libraries(const Device& device, std::span<const VkPipeline> libraries, VkPipelineLayout layout,
                        VkPipelineCreateFlags2 flags, const VkAllocationCallbacks* allocator, VkPipeline* pipeline);

}  // namespace vkgraft::layer
