#pragma once

#include <string>
#include <string_view>

namespace vkgraft::tools {

// Appends JSON, and supplies the commas. Every call returns the writer.
class JsonWriter {
 public:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& key(std::string_view name);
  JsonWriter& text(std::string_view value);
  JsonWriter& number(double value);  // Infinity and NaN become null.
  JsonWriter& boolean(bool value);

  const std::string& result() const { return out_; }

 private:
  JsonWriter& add(std::string_view item);

  std::string out_;
};

}  // namespace vkgraft::tools
