#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tools/foz/archive.h"

namespace vkgraft::tools::foz {

// A module's SPIR-V words. Throws Error if the entry is missing or damaged.
std::vector<uint32_t> read_shader_module(const Archive& archive, Hash hash);

void write_shader_module(ArchiveWriter& writer, Hash hash, std::span<const uint32_t> words);

// The encoding of specialisation data, and of modules in old archives.
std::string decode_base64(std::string_view text);

}  // namespace vkgraft::tools::foz
