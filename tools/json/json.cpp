#include "tools/json/json.h"

#include <simdjson.h>

#include <bit>

#include "tools/system/error.h"

namespace vkgraft::tools {

namespace dom = simdjson::dom;

struct JsonAccess {
  static Json wrap(dom::element element, std::string_view key) {
    Json json;
    json.element_ = std::bit_cast<decltype(json.element_)>(element);
    json.key_ = key;
    json.present_ = !element.is_null();
    return json;
  }

  static dom::element element(const Json& json) { return std::bit_cast<dom::element>(json.element_); }

  template <class T>
  static T get(const Json& json, const char* expected) {
    T value{};
    if (element(json).get(value) == simdjson::SUCCESS) return value;
    throw Error((json.key_.empty() ? "the record" : json_string(json.key_)) + " is not " + expected);
  }
};

Json Json::operator[](std::string_view key) const {
  if (!present_) return {};
  for (const dom::key_value_pair member : JsonAccess::get<dom::object>(*this, "an object")) {
    if (member.key == key) return JsonAccess::wrap(member.value, member.key);
  }
  return {};
}

uint64_t Json::integer() const {
  if (!present_) return 0;
  const dom::element element = JsonAccess::element(*this);
  if (element.is_bool()) return JsonAccess::get<bool>(*this, "a boolean");
  if (element.is_int64()) return JsonAccess::get<int64_t>(*this, "a whole number");
  return JsonAccess::get<uint64_t>(*this, "a whole number");
}

double Json::number() const { return present_ ? JsonAccess::get<double>(*this, "a number") : 0; }

std::string_view Json::text() const { return present_ ? JsonAccess::get<std::string_view>(*this, "text") : ""; }

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!present_) return items;
  for (const dom::element item : JsonAccess::get<dom::array>(*this, "a list")) {
    items.push_back(JsonAccess::wrap(item, key_));
  }
  return items;
}

struct JsonDocument::Parser : dom::parser {};

JsonDocument::JsonDocument() : parser_(std::make_unique<Parser>()) {}
JsonDocument::~JsonDocument() = default;

Json JsonDocument::parse(std::string_view text) {
  dom::element root;
  if (const simdjson::error_code error = parser_->parse(text.data(), text.size()).get(root)) {
    throw Error(std::string("not JSON: ") + simdjson::error_message(error));
  }
  return JsonAccess::wrap(root, {});
}

std::string json_string(std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  const bool is_utf8 = simdjson::validate_utf8(text.data(), text.size());
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    if (c < ' ' || (c > '~' && !is_utf8)) {
      quoted += {'\\', 'u', '0', '0', kHexDigits[c / 16], kHexDigits[c % 16]};
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += static_cast<char>(c);
  }
  return quoted + '"';
}

}  // namespace vkgraft::tools
