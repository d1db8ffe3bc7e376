#pragma once

#include <memory>
#include <string_view>

#include "layer/activity/activity.h"

// Follows the program's command buffers while they are recorded.
namespace vkgraft::layer {

// Comes before any command buffer is allocated.
void start_following_command_buffers();
void forget_command_buffers(const Activity& activity);

// Null before the command buffer has been begun.
std::shared_ptr<Recording> recording_of(VkCommandBuffer handle);

PFN_vkVoidFunction find_command_hook(std::string_view name);

}  // namespace vkgraft::layer
