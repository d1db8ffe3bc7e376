#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <string_view>

#include "store/records.h"

// The calls that the layer takes only for counting and for A/B tests.
namespace vkgraft::layer {

class Activity;
struct Device;

// The activity must go before its device does.
std::shared_ptr<Activity> watch_commands(const Device& device, const VkDeviceCreateInfo& info,
                                         const store::RunRecord& run);

PFN_vkVoidFunction find_activity_hook(std::string_view name);

}  // namespace vkgraft::layer
