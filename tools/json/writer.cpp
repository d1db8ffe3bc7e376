#include "tools/json/writer.h"

#include <charconv>
#include <cmath>

#include "tools/json/json.h"

namespace vkgraft::tools {

JsonWriter& JsonWriter::add(std::string_view item) {
  if (!out_.empty() && out_.back() != '{' && out_.back() != '[' && out_.back() != ':') out_ += ',';
  out_ += item;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) { return add({&bracket, 1}); }

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) { return text(name).close(':'); }
JsonWriter& JsonWriter::text(std::string_view value) { return add(json_string(value)); }
JsonWriter& JsonWriter::boolean(bool value) { return add(value ? "true" : "false"); }

JsonWriter& JsonWriter::number(double value) {
  constexpr double kLargestExact = 0x1p53;
  if (!std::isfinite(value)) return add("null");
  char digits[32];
  char* const end = digits + sizeof digits;
  // Whole numbers get no exponent, so that readers take them for integers.
  const bool is_whole = std::abs(value) < kLargestExact && value == std::trunc(value);
  return add(
      {digits,
       (is_whole ? std::to_chars(digits, end, static_cast<int64_t>(value)) : std::to_chars(digits, end, value)).ptr});
}

}  // namespace vkgraft::tools
