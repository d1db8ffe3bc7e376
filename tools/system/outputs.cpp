#include "tools/system/outputs.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "tools/system/error.h"
#include "tools/system/files.h"

namespace vkgraft::tools {
namespace {

struct Signature {
  std::string_view start;
  FileKind kind;
  const char* name;
};

constexpr Signature kSignatures[] = {
    {"\201FOSSILIZEDB", FileKind::archive, "a Fossilize archive"},
    {"\x03\x02\x23\x07", FileKind::module, "a SPIR-V module"},
    {"\x07\x23\x02\x03", FileKind::module, "a SPIR-V module"},
    {"\177ELF", FileKind::program, "a program or a library"},
    {R"({"type":"run")", FileKind::log, "a log"},
    {"Database,", FileKind::statistics, "a CSV file of statistics"},
};

const Signature* find_signature(const std::string& path) {
  constexpr size_t kLongestSignature = 16;
  // Reading would take a pipe's contents away, or wait for them.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return nullptr;
  std::string start(kLongestSignature, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), kLongestSignature);
  for (const Signature& signature : kSignatures) {
    if (start.starts_with(signature.start)) return &signature;
  }
  return nullptr;
}

}  // namespace

void check_output_file(const std::string& path, FileKind writing) {
  const Signature* signature = find_signature(path);
  if (signature && signature->kind != writing) {
    throw Error(path + " is " + signature->name + ", which would be overwritten; name another file to write");
  }
}

bool is_same_file(const std::string& first, const std::string& second) {
  if (first.empty() || second.empty()) return false;
  std::error_code ignored;
  if (std::filesystem::equivalent(first, second, ignored)) return true;
  const std::filesystem::path place = std::filesystem::weakly_canonical(absolute_path(first), ignored);
  return !place.empty() && place == std::filesystem::weakly_canonical(absolute_path(second), ignored);
}

std::string existing_part(std::string path) {
  path = absolute_path(path);
  while (!exists(path) && path != parent_path(path)) path = parent_path(path);
  return path;
}

std::string why_unwritable(const std::string& folder) {
  const std::string existing = existing_part(folder);
  if (!is_directory(existing)) return existing + " is not a folder";
  return access(existing.c_str(), W_OK | X_OK) == 0 ? "" : existing + " cannot be written: " + std::strerror(errno);
}

}  // namespace vkgraft::tools
