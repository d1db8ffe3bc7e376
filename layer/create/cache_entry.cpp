#include "layer/create/cache_entry.h"

#include <cstring>

// An entry is a list of pieces, each after its length: the refusal, then each shader's name, statistics and binary.
namespace vkgraft::layer {
namespace {

using Length = uint32_t;

}  // namespace

void append_piece(std::string& entry, std::string_view piece) {
  const auto length = static_cast<Length>(piece.size());
  entry.append(reinterpret_cast<const char*>(&length), sizeof length).append(piece);
}

bool take_piece(std::string_view& entry, std::string_view& piece) {
  Length length = 0;
  if (entry.size() < sizeof length) return false;
  std::memcpy(&length, entry.data(), sizeof length);
  piece = entry.substr(sizeof length, length);
  entry.remove_prefix(sizeof length + piece.size());
  return piece.size() == length;
}

std::string to_cache_entry(const Shaders& shaders) {
  std::string entry;
  append_piece(entry, shaders.refusal);
  for (size_t i = 0; i < shaders.binaries.size(); ++i) {
    const store::StageRecord& record = shaders.records[i];
    append_piece(entry, record.stage);
    append_piece(entry, {reinterpret_cast<const char*>(&record.statistics), sizeof record.statistics});
    append_piece(entry, shaders.binaries[i]);
  }
  return entry;
}

std::optional<Shaders> from_cache_entry(std::string_view entry) {
  std::string_view refusal;
  if (!take_piece(entry, refusal)) return std::nullopt;
  Shaders shaders{.refusal = std::string(refusal), .source = store::Source::cache};
  while (!entry.empty()) {
    std::string_view name;
    std::string_view statistics;
    std::string_view binary;
    if (!take_piece(entry, name) || !take_piece(entry, statistics) || !take_piece(entry, binary)) return std::nullopt;
    store::StageRecord& record = shaders.records.emplace_back(store::StageRecord{.stage = std::string(name)});
    if (statistics.size() != sizeof record.statistics) return std::nullopt;
    std::memcpy(&record.statistics, statistics.data(), statistics.size());
    shaders.binaries.emplace_back(binary);
  }
  return shaders;
}

}  // namespace vkgraft::layer
