#pragma once

#include <string>
#include <vector>

namespace vkgraft::tools {

inline constexpr const char* kDefaultGpu = "navi21";
inline constexpr const char* kCpuDriver = "lavapipe";
// Those that scripts/setup unpacks. The first is the default.
inline constexpr const char* kMesaReleases[] = {"25.0", "26.1"};

// What every subcommand that starts Vulkan accepts. An empty value leaves the matching variable as it is.
struct LaunchOptions {
  std::string compiler;
  std::string options;
  std::string log;
  std::string cache;
  bool no_cache = false;
  std::string dump;
  bool no_layer = false;

  std::string gpu;  // A simulated GPU, or kCpuDriver.
  std::string mesa = kMesaReleases[0];
  bool no_execute = false;
  std::string screenshot;

  bool simulated() const { return !gpu.empty() && gpu != kCpuDriver; }
};

// Sets this process's variables so that the programs it starts get the layer and the chosen driver.
// Throws Error if a file that they need is missing.
void export_environment(const LaunchOptions& options);

// Like export_environment, for a subcommand that calls Vulkan itself. The dynamic linker reads its variables at
// start-up only, so with --gpu the program starts again, and this returns in the new process.
void enter_environment(const LaunchOptions& options);

// Whether the kernel's amdgpu driver runs a card of this machine.
bool has_amd_gpu();

// Sets a variable to a side, with its path made absolute. Throws Error if the text is no side, or its file is missing.
void export_side(const char* name, const std::string& text);

// Adds an item to the front of a variable that holds a list.
void prepend_to_variable(const char* name, const std::string& item, char separator);

}  // namespace vkgraft::tools
