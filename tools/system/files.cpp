#include "tools/system/files.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<FILE, int (*)(FILE*)>;

[[noreturn]] void fail(const std::string& path) {
  throw Error(path.empty() ? "a file's name is empty" : path + ": " + std::strerror(errno));
}

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

File open_file(const std::string& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file) fail(path);
  return file;
}

std::string read_rest(FILE* file, const std::string& path) {
  std::string contents;
  char block[16384];
  while (size_t size = std::fread(block, 1, sizeof block, file)) contents.append(block, size);
  if (std::ferror(file)) fail(path);
  return contents;
}

}  // namespace

std::string read_file(const std::string& path) { return read_rest(open_file(path, "rbe").get(), path); }

void write_file(const std::string& path, std::string_view contents) {
  const File file = open_file(path, "wbe");
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size()) fail(path);
  if (std::fflush(file.get()) != 0) fail(path);
}

void make_directories(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw Error(path + ": " + error.message());
}

void remove_tree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) throw Error(path + ": " + error.message());
}

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string absolute_path(const std::string& path) { return path.empty() ? "" : fs::absolute(path).string(); }
std::string parent_path(const std::string& path) { return fs::path(path).parent_path(); }
std::string file_name(const std::string& path) { return fs::path(path).filename(); }

std::string own_executable() {
  std::error_code error;
  std::string path = fs::read_symlink("/proc/self/exe", error);
  if (error) throw Error("cannot find vkgraft's own files: " + error.message());
  return path;
}

std::vector<std::string> find_files(const std::string& directory, std::string_view suffix) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(directory, ignored)) {
    if (entry.is_regular_file(ignored) && entry.path().native().ends_with(suffix)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

TempDir::TempDir() : path_(fs::path(temporary_folder()) / "vkgraft-XXXXXX") {
  if (!mkdtemp(path_.data())) fail("cannot make a temporary folder in " + temporary_folder());
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view contents) const {
  std::string path = file(name);
  write_file(path, contents);
  return path;
}

MappedFile::MappedFile(const std::string& path) {
  const File file = open_file(path, "rbe");
  struct stat status {};
  if (fstat(fileno(file.get()), &status) != 0) fail(path);
  if (!S_ISREG(status.st_mode) || status.st_size == 0) {
    piped_ = read_rest(file.get(), path);
    bytes_ = piped_;
    return;
  }
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) fail(path);
  bytes_ = {static_cast<const char*>(start), static_cast<size_t>(status.st_size)};
}

MappedFile::~MappedFile() {
  if (bytes_.data() != piped_.data()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

}  // namespace vkgraft::tools
