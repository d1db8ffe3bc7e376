#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "layer/describe/request.h"
#include "layer/device.h"

// From a request to binaries: by the cache, or by the compiler.
namespace vkgraft::layer {

struct Shaders {
  std::vector<std::string> binaries;        // In pipeline order. None if vkgraft makes no code for this request.
  std::vector<store::StageRecord> records;  // One for each binary, if anybody will read them.
  std::string refusal;                      // Why there are none. Empty if that would only take a compilation.
  store::Source source = store::Source::compiled;
};

// `may_compile` is false where the program forbids it.
Shaders obtain_shaders(const Device& device, const Side& side, const Request& request, bool may_compile);

// The statistics of either compiler's binary, by one model. Nothing if it cannot be read.
std::optional<store::StageRecord> measure_binary(const Gpu& gpu, std::string_view binary);

}  // namespace vkgraft::layer
