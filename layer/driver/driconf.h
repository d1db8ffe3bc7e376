#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

// RADV's per-game options. No API reports them, so the layer reads the files that the driver reads.
namespace vkgraft::layer {

struct Application {
  std::string executable;
  std::string name;
  uint32_t version = 0;
  std::string engine;
  uint32_t engine_version = 0;
};

using OptionSet = std::set<std::string, std::less<>>;

// Turns on or off, in `enabled`, the boolean options that one file sets for this application under RADV.
void apply_driconf(std::string_view xml, const Application& application, OptionSet& enabled);

// The boolean options that are on after all of the system's and the user's files.
OptionSet read_driconf(const Application& application);

}  // namespace vkgraft::layer
