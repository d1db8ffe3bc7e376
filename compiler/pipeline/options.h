#pragma once

#include <string>
#include <string_view>

#include "compiler/ir/switches.h"
#include "compiler/pipeline/interface.h"

namespace vkgraft::pipeline {

radv::Array<OptionInfo> list_options();

// Applies a comma-separated list from left to right. Gives the error, or nothing.
std::string parse_options(std::string_view text, Options& options);

ir::Switches switches_of(const Options& options);

}  // namespace vkgraft::pipeline
