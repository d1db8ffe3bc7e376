#pragma once

#include "tools/replay/replayer.h"

namespace vkgraft::tools::verify {

inline constexpr VkExtent2D kTargetSize = {32, 16};
inline constexpr VkViewport kViewport = {0, 0, kTargetSize.width, kTargetSize.height, 0, 1};
inline constexpr VkRect2D kScissor = {{0, 0}, kTargetSize};

// Changes fixed-function state so that no fragment is culled or fails a test, and so that a render pass draws
// nothing of its own. Both compilers get the same changes.
ReplayEdits execution_edits(void (*edit_module)(std::vector<uint32_t>&) = nullptr);

}  // namespace vkgraft::tools::verify
