#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// These throw, with the tool's messages, if the source is wrong or the tool is missing.
namespace vkgraft::test {

// `stage` is "comp", "vert", "frag" and so on. `flags` go to glslc, after --target-env=vulkan1.3.
std::vector<uint32_t> compile_glsl(std::string_view stage, std::string_view source,
                                   const std::vector<std::string>& flags = {});

// `target` is spirv-as's: "spv1.0" to "spv1.6", or "vulkan1.3". The result is not validated.
std::vector<uint32_t> assemble_spirv(std::string_view text, const std::string& target = "vulkan1.3");

// The contents of a .spv file.
std::string_view as_bytes(const std::vector<uint32_t>& words);

}  // namespace vkgraft::test
