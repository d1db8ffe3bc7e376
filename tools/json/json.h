#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace vkgraft::tools {

// A value inside a JsonDocument. An archive can hold a gigabyte of JSON, hence simdjson; this class keeps its large
// header out of every other file.
// An absent or null value reads as zero or empty. A value of another type throws Error.
class Json {
 public:
  explicit operator bool() const { return present_; }
  Json operator[](std::string_view key) const;

  uint64_t integer() const;  // A negative number wraps around.
  double number() const;
  std::string_view text() const;
  std::vector<Json> items() const;

 private:
  friend struct JsonAccess;

  std::array<uint64_t, 2> element_{};
  std::string_view key_;  // For error messages.
  bool present_ = false;
};

class JsonDocument {
 public:
  JsonDocument();
  ~JsonDocument();

  // Throws Error if the text is not JSON. The result lasts until the next call.
  Json parse(std::string_view text);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

// The text as a JSON string, quotes included.
std::string json_string(std::string_view text);

}  // namespace vkgraft::tools
