#pragma once

#include "compiler/radv/lowering.h"

namespace vkgraft::radv {

// Ends a pixel shader: with its exports, or with the jump to the driver's epilog.
void export_pixel(Context& context, const Outputs& outputs);

}  // namespace vkgraft::radv
