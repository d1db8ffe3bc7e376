#pragma once

#include "tools/verify/program.h"

namespace vkgraft::tools::verify {

// Gives each dynamic state but vertex input a value that lets fragments through. Throws Unavailable for an unknown one.
void set_dynamic_state(VkCommandBuffer commands, const Program& program);

}  // namespace vkgraft::tools::verify
