// Keeps a slip on the command line, such as a forgotten value or swapped words, from destroying an input.
#pragma once

#include <cstdint>
#include <string>

namespace vkgraft::tools {

// The files that vkgraft reads, told by their first bytes. All else is `other`.
enum class FileKind : uint8_t { other, archive, module, program, log, statistics };

// Throws Error if the path holds one of those files, unless that is the kind about to be written.
void check_output_file(const std::string& path, FileKind writing = FileKind::other);

// Whether two paths lead to one file, which need not exist yet.
bool is_same_file(const std::string& first, const std::string& second);

// The nearest path that exists on the way to this one.
std::string existing_part(std::string path);

// Why files cannot be made in a folder, which need not exist yet. Empty if they can.
std::string why_unwritable(const std::string& folder);

}  // namespace vkgraft::tools
