#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::tools {

// These throw Error, with the path and the system's reason.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view contents);
void make_directories(const std::string& path);
void remove_tree(const std::string& path);  // A file or a folder, which need not exist.

bool exists(const std::string& path);
bool is_directory(const std::string& path);
std::string absolute_path(const std::string& path);  // An empty one stays empty.
std::string parent_path(const std::string& path);
std::string file_name(const std::string& path);
std::string own_executable();

// The files at any depth under `directory` whose names end in `suffix`, sorted. Empty if there is no such folder.
std::vector<std::string> find_files(const std::string& directory, std::string_view suffix);

// A new empty folder, removed with all that is in it at the end of the scope.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }
  // Writes a file in the folder and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string path_;
};

// A file's bytes, read on demand: a game's archive can be gigabytes long.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  std::string piped_;  // The contents of a pipe, which cannot be mapped.
};

}  // namespace vkgraft::tools
