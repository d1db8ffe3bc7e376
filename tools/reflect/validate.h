#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::tools {

inline constexpr size_t kHeaderWords = 5;

// A file of SPIR-V in either byte order.
std::vector<uint32_t> to_words(std::string_view bytes);

// These two give the first fault in words, or nothing for a sound module.
// Only that the header is right, that the instructions fill the module and that its last function ends. Quick.
std::string check_spirv_framing(std::span<const uint32_t> code);

// All of the rules of SPIR-V and Vulkan, by SPIRV-Tools.
std::string validate_spirv(std::span<const uint32_t> code);

}  // namespace vkgraft::tools
