#pragma once

#include <string>
#include <string_view>

namespace vkgraft::tools {

// The module with new defaults for its specialisation constants. Each line of `values` is "ID VALUE", in hexadecimal.
std::string specialise(std::string_view spirv, std::string_view values);

}  // namespace vkgraft::tools
