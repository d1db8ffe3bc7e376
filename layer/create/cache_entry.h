#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "layer/create/shaders.h"

// The cache's value for one pipeline. Its key holds the layer's build, so no other build ever reads it.
namespace vkgraft::layer {

std::string to_cache_entry(const Shaders& shaders);
std::optional<Shaders> from_cache_entry(std::string_view entry);

}  // namespace vkgraft::layer
