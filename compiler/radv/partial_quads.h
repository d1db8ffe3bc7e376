#pragma once

#include <optional>

#include "compiler/ir/ir.h"
#include "compiler/ir/switches.h"

namespace vkgraft::radv {

// Derivatives are undefined where part of a quad has branched off or ended. Many games take them there anyway, and
// RADV makes that work for a fragment shader's plain inputs. The backend keeps interpolated values in lanes that have
// branched off. Where that is not enough, because lanes have ended or a coordinate is constant or flat, this takes the
// derivatives at the start and gives them to the sample as gradients. There is no result if nothing needs it.
std::optional<ir::Function> take_derivatives_early(const ir::Function& fragment, ir::Switches switches);

}  // namespace vkgraft::radv
