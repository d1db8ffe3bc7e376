#pragma once

#include <string_view>

#include "tools/system/error.h"

namespace vkgraft::tools::foz {

// Gives back an entry's JSON unless it is too long: parsed, it takes dozens of times its size. Games' entries have a
// few kilobytes.
inline std::string_view bounded_json(std::string_view text) {
  constexpr size_t kLargestJson = 16 << 20;
  if (text.size() > kLargestJson) throw Error("it has more than 16 MiB of JSON");
  return text;
}

}  // namespace vkgraft::tools::foz
