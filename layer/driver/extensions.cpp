#include "layer/driver/extensions.h"

#include <algorithm>
#include <array>

#include "layer/chain.h"
#include "layer/driver/gpu.h"

namespace vkgraft::layer {
namespace {

struct Extension {
  const char* name;
  uint32_t core_since;
  std::array<std::string_view, 5> functions;
};

constexpr Extension kForBinaries[] = {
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

constexpr Extension kForStatistics = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
                                      UINT32_MAX,
                                      {"vkGetPipelineExecutablePropertiesKHR", "vkGetPipelineExecutableStatisticsKHR",
                                       "vkGetPipelineExecutableInternalRepresentationsKHR"}};

using StatisticsFeature = VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
constexpr VkStructureType kStatisticsFeature =
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR;

bool turns_statistics_off(const VkDeviceCreateInfo& info) {
  const auto* feature = find_struct<StatisticsFeature>(info.pNext, kStatisticsFeature);
  return feature && !feature->pipelineExecutableInfo;
}

}  // namespace

AddedExtensions::AddedExtensions(const VkDeviceCreateInfo& info, const Gpu& gpu)
    : gives_binaries_(gpu.unusable.empty()), gives_statistics_(gpu.wants_statistics && !turns_statistics_off(info)) {
  const auto add = [&](const Extension& extension) {
    const char* const* enabled = info.ppEnabledExtensionNames;
    const char* const* end = enabled + info.enabledExtensionCount;
    if (gpu.api_version >= extension.core_since || std::count(enabled, end, std::string_view(extension.name)) > 0)
      return;
    names_.push_back(extension.name);
    functions_.insert(functions_.end(), extension.functions.begin(), extension.functions.end());
  };
  if (gives_binaries_) std::for_each(std::begin(kForBinaries), std::end(kForBinaries), add);
  if (gives_statistics_) add(kForStatistics);
}

VkResult AddedExtensions::create(PFN_vkCreateDevice next, VkPhysicalDevice physical_device, VkDeviceCreateInfo info,
                                 const VkAllocationCallbacks* allocator, VkDevice* device) const {
  std::vector<const char*> names(info.ppEnabledExtensionNames,
                                 info.ppEnabledExtensionNames + info.enabledExtensionCount);
  names.insert(names.end(), names_.begin(), names_.end());
  info.enabledExtensionCount = names.size();
  info.ppEnabledExtensionNames = names.data();
  const VkPhysicalDevicePipelineBinaryFeaturesKHR binaries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR, const_cast<void*>(info.pNext), VK_TRUE};
  if (gives_binaries_ && !find_in_chain(info.pNext, binaries.sType)) info.pNext = &binaries;
  const StatisticsFeature statistics{kStatisticsFeature, const_cast<void*>(info.pNext), VK_TRUE};
  if (gives_statistics_ && !find_in_chain(info.pNext, statistics.sType)) info.pNext = &statistics;
  return next(physical_device, &info, allocator, device);
}

bool AddedExtensions::brings(std::string_view function) const {
  return std::find(functions_.begin(), functions_.end(), function) != functions_.end();
}

}  // namespace vkgraft::layer
