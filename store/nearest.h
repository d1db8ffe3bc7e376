#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::store {

// The name that the word is most likely a slip for. Empty if none is close.
std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names);

// "; did you mean NAME?" to end a message with, or nothing.
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& names);

}  // namespace vkgraft::store
