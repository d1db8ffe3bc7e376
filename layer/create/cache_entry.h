#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "layer/create/shaders.h"

// The cache's value for one pipeline. Its key holds the layer's build, so no other build ever reads it.
namespace vkgraft::layer {

std::string to_cache_entry(const Shaders& shaders);
std::optional<Shaders> from_cache_entry(std::string_view entry);

// A piece is its length in four bytes, then its bytes. Taking one fails if the entry ends first.
void append_piece(std::string& entry, std::string_view piece);
bool take_piece(std::string_view& entry, std::string_view& piece);

}  // namespace vkgraft::layer
