#include "store/records.h"

#include <algorithm>
#include <charconv>

#include "store/activity_records.h"
#include "store/hash.h"

namespace vkgraft::store {
namespace {

// The length of the well-formed UTF-8 sequence of two or more bytes that starts the text, or 0.
size_t multibyte_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  uint32_t point = lead & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    point = point << 6 | (text[i] & 0x3f);
  }
  const bool overlong = point < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  const bool surrogate = point >= 0xd800 && point <= 0xdfff;
  return overlong || surrogate || point > 0x10ffff ? 0 : length;
}

bool is_plain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

// A JSON library would build a tree first, while the game waits. This only appends, and never consults the locale.
class JsonLine {
 public:
  void open(char bracket) {
    separate();
    put(bracket);
  }
  void close(char bracket) { put(bracket); }

  JsonLine& key(std::string_view name) {
    char* at = after_separator(room_for(name.size() + sizeof R"(,"":)"));
    *at++ = '"';
    at = std::copy(name.begin(), name.end(), at);
    *at++ = '"';
    *at++ = ':';
    size_ = at - line_.data();
    return *this;
  }

  void number(uint64_t value) {
    constexpr size_t kMostDigits = 20;
    char* const digits = room_for(kMostDigits);
    size_ += std::to_chars(digits, digits + kMostDigits, value).ptr - digits;
  }

  void text(std::string_view value) {
    open('"');
    if (std::all_of(value.begin(), value.end(), is_plain)) {
      put(value);
    } else {
      while (!value.empty()) value.remove_prefix(append_character(value));
    }
    close('"');
  }

  void hex(uint64_t value) {
    open('"');
    write_hex(value, room_for(kHexDigits));
    size_ += kHexDigits;
    close('"');
  }

  void text_or_null(std::string_view value) {
    if (value.empty()) {
      put("null");
    } else {
      text(value);
    }
  }

  void texts(const std::vector<std::string>& values) {
    open('[');
    for (const std::string& value : values) text(value);
    close(']');
  }

  void numbers(const std::vector<uint64_t>& values) {
    open('[');
    for (const uint64_t value : values) {
      separate();
      number(value);
    }
    close(']');
  }

  // `value` is JSON already, and `name` may be any text.
  void member(std::string_view name, std::string_view value) {
    text(name);
    put(':');
    put(value);
  }

  void boolean(bool value) { put(value ? "true" : "false"); }

  std::string finish() {
    put("}\n");
    line_.resize(size_);
    return std::move(line_);
  }

 private:
  static constexpr size_t kUsualSize = 1000;

  // std::string's append is a call into the library for each few bytes.
  char* room_for(size_t bytes) {
    if (bytes > line_.size() - size_) grow(bytes);
    return line_.data() + size_;
  }
  [[gnu::cold]] void grow(size_t bytes) { line_.resize(2 * (size_ + bytes)); }
  void put(std::string_view text) { size_ += text.copy(room_for(text.size()), text.size()); }
  void put(char c) {
    *room_for(1) = c;
    ++size_;
  }

  char* after_separator(char* end) const {
    const char last = size_ == 0 ? '[' : end[-1];
    *end = ',';
    return end + (last != '{' && last != '[' && last != ':');
  }
  void separate() {
    const char* const end = after_separator(room_for(1));
    size_ = end - line_.data();
  }

  size_t append_character(std::string_view rest) {
    const auto byte = static_cast<uint8_t>(rest[0]);
    if (byte >= 0x80) {
      const size_t length = multibyte_length(rest);
      put(length ? rest.substr(0, length) : "\\ufffd");
      return length ? length : 1;
    }
    if (byte < 0x20) {
      put("\\u");
      put(to_hex(byte).substr(12));
    } else {
      if (byte == '"' || byte == '\\') put('\\');
      put(rest[0]);
    }
    return 1;
  }

  std::string line_ = std::string(kUsualSize, '\0');
  size_t size_ = 0;  // Of what is written.
};

void write_executables(JsonLine& json, const std::vector<ExecutableRecord>& executables) {
  json.key("executables").open('[');
  for (const ExecutableRecord& executable : executables) {
    json.open('{');
    json.key("name").text(executable.name);
    json.key("subgroup_size").number(executable.subgroup_size);
    json.key("statistics").open('{');
    for (const auto& [name, value] : executable.statistics) json.member(name, value);
    json.close('}');
    json.close('}');
  }
  json.close(']');
}

void write_stage(JsonLine& json, const StageRecord& stage) {
  json.open('{');
  json.key("stage").text(stage.stage);
  json.key("code_hash").hex(stage.statistics.code_hash);
  for (const StatisticField& field : kStatisticFields) json.key(field.name).number(stage.statistics.*field.member);
  json.close('}');
}

}  // namespace

std::string to_json_line(const RunRecord& record) {
  JsonLine json;
  json.open('{');
  json.key("type").text("run");
  json.key("format").number(kLogFormat);
  json.key("id").hex(record.id);
  json.key("pid").number(record.pid);
  json.key("time").text(record.time);
  json.key("program").text(record.program);
  json.key("application").text(record.application);
  json.key("engine").text(record.engine);
  json.key("driver").text(record.driver);
  json.key("gpu").text(record.gpu);
  json.key("profile").text_or_null(record.profile);
  json.key("compiler").text(record.compiler);
  json.key("compiler_build").text_or_null(record.compiler_build);
  json.key("options").text(record.options);
  json.key("inactive").text_or_null(record.inactive);
  json.key("hidden_extensions").texts(record.hidden_extensions);
  if (!record.side_a.empty()) {
    json.key("side_a").text(record.side_a);
    json.key("side_b").text(record.side_b);
  }
  if (!record.note.empty()) json.key("note").text(record.note);
  if (record.modelled) json.key("modelled").boolean(true);
  return json.finish();
}

std::string to_json_line(const PipelineRecord& record) {
  JsonLine json;
  json.open('{');
  json.key("type").text("pipeline");
  json.key("hash").hex(record.hash);
  json.key("kind").text(name(record.kind));
  json.key("compiler").text(name(record.compiler));
  json.key("source").text(name(record.source));
  json.key("fallback").text_or_null(record.fallback);
  if (!record.note.empty()) json.key("note").text(record.note);
  json.key("create_us").number(record.create_us);
  json.key("run").hex(record.run);
  if (!record.archive.empty()) {
    json.key("archive").text(record.archive);
    json.key("archive_hash").hex(record.archive_hash);
  }
  if (record.side != AbSide::none) json.key("side").text(name(record.side));
  json.key("shaders").texts(record.shaders);
  json.key("stages").open('[');
  for (const StageRecord& stage : record.stages) write_stage(json, stage);
  json.close(']');
  if (!record.executables.empty()) write_executables(json, record.executables);
  return json.finish();
}

std::string to_json_line(const UseRecord& record) {
  JsonLine json;
  json.open('{');
  json.key("type").text("use");
  json.key("run").hex(record.run);
  json.key("hash").hex(record.hash);
  json.key("name").text_or_null(record.name);
  json.key("binds").number(record.binds);
  json.key("draws").number(record.draws);
  json.key("dispatches").number(record.dispatches);
  if (record.timed_a + record.timed_b > 0) {
    json.key("timed_a").number(record.timed_a);
    json.key("gpu_ns_a").number(record.gpu_ns_a);
    json.key("timed_b").number(record.timed_b);
    json.key("gpu_ns_b").number(record.gpu_ns_b);
  }
  return json.finish();
}

std::string to_json_line(const BlockRecord& record) {
  JsonLine json;
  json.open('{');
  json.key("type").text("block");
  json.key("run").hex(record.run);
  json.key("experiment").hex(record.experiment);
  json.key("index").number(record.index);
  json.key("side").text(name(record.side));
  json.key("unit").text(name(record.unit));
  json.key("whole_run").boolean(record.whole_run);
  json.key("draws").number(record.draws);
  json.key("differing_draws").number(record.differing_draws);
  json.key("gpu_ns").numbers(record.gpu_ns);
  json.key("frame_ns").numbers(record.frame_ns);
  return json.finish();
}

std::string to_json_line(const EventRecord& record) {
  JsonLine json;
  json.open('{');
  json.key("type").text("event");
  json.key("run").hex(record.run);
  json.key("experiment").hex(record.experiment);
  json.key("event").text(name(record.event));
  return json.finish();
}

}  // namespace vkgraft::store
