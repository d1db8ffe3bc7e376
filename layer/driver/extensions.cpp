#include "layer/driver/extensions.h"

#include <algorithm>
#include <array>

namespace vkgraft::layer {
namespace {

struct Extension {
  const char* name;
  uint32_t core_since;
  std::array<std::string_view, 5> functions;
};

constexpr Extension kNeeded[] = {
    {VK_KHR_PIPELINE_BINARY_EXTENSION_NAME,
     UINT32_MAX,
     {"vkCreatePipelineBinariesKHR", "vkDestroyPipelineBinaryKHR", "vkGetPipelineKeyKHR", "vkGetPipelineBinaryDataKHR",
      "vkReleaseCapturedPipelineDataKHR"}},
    {VK_KHR_MAINTENANCE_5_EXTENSION_NAME,
     UINT32_MAX,  // Core in 1.4, but validation layers of the time still ask for it by name.
     {"vkCmdBindIndexBuffer2KHR", "vkGetRenderingAreaGranularityKHR", "vkGetDeviceImageSubresourceLayoutKHR",
      "vkGetImageSubresourceLayout2KHR"}},
    {VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME, VK_API_VERSION_1_3, {"vkCmdBeginRenderingKHR", "vkCmdEndRenderingKHR"}},
    {VK_KHR_DEPTH_STENCIL_RESOLVE_EXTENSION_NAME, VK_API_VERSION_1_2, {}},
    {VK_KHR_CREATE_RENDERPASS_2_EXTENSION_NAME,
     VK_API_VERSION_1_2,
     {"vkCreateRenderPass2KHR", "vkCmdBeginRenderPass2KHR", "vkCmdNextSubpass2KHR", "vkCmdEndRenderPass2KHR"}},
};

}  // namespace

AddedExtensions::AddedExtensions(const VkDeviceCreateInfo& info, uint32_t api_version) {
  const char* const* enabled = info.ppEnabledExtensionNames;
  const char* const* end = enabled + info.enabledExtensionCount;
  for (const Extension& extension : kNeeded) {
    if (api_version >= extension.core_since || std::find(enabled, end, std::string_view(extension.name)) != end)
      continue;
    names_.push_back(extension.name);
    functions_.insert(functions_.end(), extension.functions.begin(), extension.functions.end());
  }
}

bool AddedExtensions::brings(std::string_view function) const {
  return std::find(functions_.begin(), functions_.end(), function) != functions_.end();
}

}  // namespace vkgraft::layer
