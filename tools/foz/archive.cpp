#include "tools/foz/archive.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "store/hash.h"
#include "tools/system/error.h"

namespace vkgraft::tools::foz {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kMagic =
    "\x81"
    "FOSSILIZEDB\0\0\0"sv;
constexpr size_t kFileHeaderSize = kMagic.size() + 1;
constexpr uint8_t kOldestVersion = 5;
constexpr uint8_t kVersion = 6;
constexpr uint32_t kStored = 1;
constexpr uint32_t kDeflated = 2;
constexpr uint32_t kLargestPayload = 256 << 20;
constexpr size_t kBestCompression = 1032;  // Of deflate. A few bytes cannot make the reader allocate much.

struct EntryHeader {
  char tag[24];
  char hash[16];
  uint32_t stored_size;
  uint32_t flags;
  uint32_t crc;  // Zero means unchecked.
  uint32_t size;
};

const Bytef* zlib_bytes(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }
uint32_t checksum(std::string_view bytes) { return crc32_z(0, zlib_bytes(bytes), bytes.size()); }

const char* name_of(Tag tag) {
  switch (tag) {
    case Tag::application: return "application";
    case Tag::sampler: return "sampler";
    case Tag::set_layout: return "descriptor set layout";
    case Tag::pipeline_layout: return "pipeline layout";
    case Tag::shader_module: return "shader module";
    case Tag::render_pass: return "render pass";
    case Tag::graphics_pipeline: return "graphics pipeline";
    case Tag::compute_pipeline: return "compute pipeline";
    case Tag::application_link: return "application link";
    case Tag::ray_tracing_pipeline: return "ray tracing pipeline";
  }
  return "entry";
}

}  // namespace

std::string to_string(Hash hash) { return store::to_hex(hash); }
std::string to_string(Key key) { return fmt::format("{} {:016x}", name_of(key.tag), key.hash); }

std::optional<Hash> parse_hash(std::string_view digits) {
  Hash hash = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), hash, 16);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return hash;
}

Archive::Archive(const std::string& path) : path_(path), file_(path) {
  const std::string_view bytes = file_.bytes();
  if (bytes.empty()) throw Error(path + ": not a Fossilize archive: the file is empty");
  if (bytes.size() < kFileHeaderSize || !bytes.starts_with(kMagic)) {
    throw Error(path + ": not a Fossilize archive: it does not begin with the FOSSILIZEDB header");
  }
  const auto version = static_cast<uint8_t>(bytes[kMagic.size()]);
  if (version < kOldestVersion || version > kVersion) {
    throw Error(fmt::format("{}: Fossilize archive of version {}; vkgraft reads versions {} to {}", path, version,
                            kOldestVersion, kVersion));
  }
  index(bytes);
}

void Archive::index(std::string_view bytes) {
  for (size_t offset = kFileHeaderSize; offset < bytes.size();) {
    const std::string_view rest = bytes.substr(offset);
    EntryHeader header{};
    rest.copy(reinterpret_cast<char*>(&header), sizeof header);
    const std::optional<Hash> tag = parse_hash({header.tag, sizeof header.tag});
    const std::optional<Hash> hash = parse_hash({header.hash, sizeof header.hash});
    const bool garbled = rest.size() >= sizeof header && (!tag || !hash);
    if (garbled || rest.size() < sizeof header + header.stored_size) {
      damage_ = fmt::format("{} at byte {}; using the {} whole entries before it",
                            garbled ? "the archive is damaged" : "the archive is truncated in the entry", offset,
                            keys_.size());
      return;
    }
    const Key key{static_cast<Tag>(*tag), *hash};
    const Entry entry{rest.substr(sizeof header, header.stored_size), header.flags, header.crc, header.size};
    if (entries_.emplace(key, entry).second) keys_.push_back(key);
    offset += sizeof header + header.stored_size;
  }
}

std::string Archive::read(Key key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) throw Unavailable(to_string(key) + " is not in the archive");
  const Entry& entry = found->second;
  const auto damaged = [&](const char* cause) { return Error(to_string(key) + " is damaged: " + cause); };
  if (std::max<size_t>(entry.size, entry.stored.size()) > kLargestPayload)
    throw damaged("it claims to hold more than 256 MiB");
  if (entry.crc != 0 && entry.crc != checksum(entry.stored)) throw damaged("its checksum is wrong");
  if (entry.flags == kStored) return std::string(entry.stored);
  if (entry.flags != kDeflated) throw damaged("its kind of compression is unknown");
  if (entry.size > entry.stored.size() * kBestCompression) throw damaged("it does not inflate");

  std::string payload(entry.size, '\0');
  uLongf size = entry.size;
  if (uncompress(reinterpret_cast<Bytef*>(payload.data()), &size, zlib_bytes(entry.stored), entry.stored.size()) !=
          Z_OK ||
      size != entry.size) {
    throw damaged("it does not inflate");
  }
  return payload;
}

ArchiveWriter::ArchiveWriter() : bytes_(kMagic) { bytes_ += static_cast<char>(kVersion); }

void ArchiveWriter::add(Key key, std::string_view payload) {
  const auto size = static_cast<uint32_t>(payload.size());
  EntryHeader header{.stored_size = size, .flags = kStored, .crc = checksum(payload), .size = size};
  fmt::format_to(header.tag, "{:024x}", static_cast<uint32_t>(key.tag));
  fmt::format_to(header.hash, "{:016x}", key.hash);
  bytes_.append(reinterpret_cast<const char*>(&header), sizeof header);
  bytes_ += payload;
}

}  // namespace vkgraft::tools::foz
