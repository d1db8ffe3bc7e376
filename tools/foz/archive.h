#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/system/files.h"

// The container of Fossilize, in which Steam keeps each game's pipelines.
namespace vkgraft::tools::foz {

using Hash = uint64_t;  // Zero names no object.

enum class Tag : uint32_t {
  application = 0,
  sampler = 1,
  set_layout = 2,
  pipeline_layout = 3,
  shader_module = 4,
  render_pass = 5,
  graphics_pipeline = 6,
  compute_pipeline = 7,
  application_link = 8,
  ray_tracing_pipeline = 9,
};

struct Key {
  Tag tag;
  Hash hash;

  bool is_pipeline() const {
    return tag == Tag::graphics_pipeline || tag == Tag::compute_pipeline || tag == Tag::ray_tracing_pipeline;
  }
  auto operator<=>(const Key&) const = default;
};

std::string to_string(Hash hash);
std::string to_string(Key key);  // "compute pipeline 0123456789abcdef"
std::optional<Hash> parse_hash(std::string_view digits);

class Archive {
 public:
  // Indexes the file. Throws Error if it cannot be read or is no archive.
  explicit Archive(const std::string& path);

  const std::string& path() const { return path_; }
  // In the order of the file, each once.
  const std::vector<Key>& keys() const { return keys_; }
  // Why the end of the file was left out; empty for a whole archive.
  const std::string& damage() const { return damage_; }
  bool contains(Key key) const { return entries_.contains(key); }

  // The entry's payload, checked and inflated. Throws Error if it is missing or damaged.
  std::string read(Key key) const;

 private:
  struct Entry {
    std::string_view stored;
    uint32_t flags;
    uint32_t crc;
    uint32_t size;
  };

  void index(std::string_view bytes);

  std::string path_;
  MappedFile file_;
  std::vector<Key> keys_;
  std::map<Key, Entry> entries_;
  std::string damage_;
};

// Makes the bytes of an archive.
class ArchiveWriter {
 public:
  ArchiveWriter();
  void add(Key key, std::string_view payload);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace vkgraft::tools::foz
