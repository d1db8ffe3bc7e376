#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The few file operations that the store and the layer need. On failure they leave the cause in errno.
namespace vkgraft::store {

struct FolderEntry {
  std::string name;
  uint64_t size;
  int64_t modified_ns;
};

std::string absolute_path(std::string_view path);
std::string parent_folder(std::string_view path);
std::string file_name(std::string_view path);

bool make_folders(const std::string& path);

// The regular files whose names end in `suffix`, sorted by name.
std::vector<FolderEntry> list_folder(const std::string& path, std::string_view suffix);

std::optional<std::string> read_file(const std::string& path);
bool write_all(int descriptor, std::string_view bytes);

// Others see the old file or the whole new one, never a part.
bool replace_file(const std::string& path, std::string_view bytes);

// errno in words, whatever the program's locale.
std::string last_error();

// One line on the standard error stream. The standard output belongs to the program.
void warn(std::string_view message);

}  // namespace vkgraft::store
