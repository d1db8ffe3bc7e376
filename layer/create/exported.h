#pragma once

#include <span>
#include <string>

#include "layer/create/driver_call.h"
#include "layer/create/shaders.h"

// Folders of the binaries that some build of the driver made. docs/formats.md describes the files.
namespace vkgraft::layer {

// Stands for the state, its libraries' too, that the driver's code depends on and the pipeline's hash does not.
uint64_t driver_state(const Request& request, const Arguments& arguments);

void export_shaders(const Device& device, const Request& request, uint64_t state,
                    std::span<const std::string> binaries);

// With a refusal if the folder has none that this device can use.
Shaders exported_shaders(const Device& device, const std::string& folder, const Request& request, uint64_t state);

}  // namespace vkgraft::layer
