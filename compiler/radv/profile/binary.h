#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/radv/profile/profile.h"
#include "compiler/radv/profile/registers.h"
#include "compiler/radv/shader_info.h"

// The bytes of one VkPipelineBinaryKHR: a header, then the code.
namespace vkgraft::radv {

// `code` has the instructions in its first `instruction_bytes`, then the end padding and the constant data.
std::string pack(const Profile& profile, const CardRegisters& card, const ShaderInfo& info,
                 std::span<const uint32_t> code, uint32_t instruction_bytes);

struct Unpacked {
  // Of a stage that ShaderInfo cannot express, such as tessellation, only the resources and the wave size count.
  ShaderInfo info;
  std::string_view stage_name;     // The API stages in it, joined by "+".
  uint32_t workgroup_threads = 0;  // 0 for a pixel shader.
  std::vector<uint32_t> code;
  uint32_t instruction_bytes = 0;

  std::span<const uint32_t> instructions() const { return std::span(code).first(instruction_bytes / 4); }
};

// Reads either compiler's binary. Nothing if the sizes in its header do not add up.
std::optional<Unpacked> unpack(const Profile& profile, std::string_view binary);

struct Difference {
  std::string where;  // A field's name, or "byte N" outside every field.
  uint64_t first;
  uint64_t second;
};

// Compares two headers, apart from the bytes that the driver never reads and the length of its statistics.
std::vector<Difference> compare_headers(const Profile& profile, std::string_view first, std::string_view second);

}  // namespace vkgraft::radv
