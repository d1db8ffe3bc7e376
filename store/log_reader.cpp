#include "store/log_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "store/files.h"
#include "store/hash.h"

namespace vkgraft::store {
namespace {

namespace dom = simdjson::dom;

// Reads the members of one object, and remembers whether any had the wrong type. Absent and null ones are empty.
class Fields {
 public:
  Fields(simdjson::simdjson_result<dom::element> value, bool& valid) : valid_(valid) {
    is_object_ = value.get(object_) == simdjson::SUCCESS;
    valid_ &= is_object_;
  }

  std::string text(std::string_view key) { return std::string(get<std::string_view>(key)); }
  bool boolean(std::string_view key) { return get<bool>(key); }

  // A data frame writes a column with gaps as floats: 12.0.
  uint64_t number(std::string_view key) {
    const std::optional<dom::element> member = find(key);
    if (!member || !member->is_double() || member->is_uint64()) return member ? as<uint64_t>(*member) : 0;
    const auto value = as<double>(*member);
    const bool is_whole = value >= 0 && value < 0x1p53 && value == std::trunc(value);
    valid_ &= is_whole;
    return is_whole ? static_cast<uint64_t>(value) : 0;
  }

  uint64_t hex(std::string_view key) {
    const auto digits = get<std::string_view>(key);
    const std::optional<uint64_t> value = from_hex(digits);
    valid_ &= value || digits.empty();
    return value.value_or(0);
  }

  template <typename Item, typename Read = Item>
  std::vector<Item> list(std::string_view key) {
    const std::optional<dom::element> member = find(key);
    std::vector<Item> items;
    dom::array array;
    if (!member) return items;
    if (member->get(array) != simdjson::SUCCESS) {
      valid_ = false;
      return items;
    }
    items.reserve(array.size());
    for (const dom::element item : array) items.emplace_back(as<Read>(item));
    return items;
  }

  std::vector<std::string> texts(std::string_view key) { return list<std::string, std::string_view>(key); }
  std::vector<uint64_t> numbers(std::string_view key) { return list<uint64_t>(key); }

  // An object's members, each value as JSON.
  std::vector<std::pair<std::string, std::string>> members(std::string_view key) {
    std::vector<std::pair<std::string, std::string>> all;
    const std::optional<dom::element> member = find(key);
    dom::object object;
    if (!member) return all;
    if (member->get(object) != simdjson::SUCCESS) {
      valid_ = false;
      return all;
    }
    for (const dom::key_value_pair pair : object) all.emplace_back(pair.key, simdjson::minify(pair.value));
    return all;
  }

  template <typename Enum, size_t kCount>
  Enum choice(std::string_view key, const std::array<std::string_view, kCount>& names) {
    const size_t index = std::find(names.begin(), names.end(), get<std::string_view>(key)) - names.begin();
    valid_ &= index < kCount;
    return static_cast<Enum>(index % kCount);
  }

 private:
  std::optional<dom::element> find(std::string_view key) const {
    dom::element member;
    if (!is_object_ || object_[key].get(member) != simdjson::SUCCESS || member.is_null()) return std::nullopt;
    return member;
  }

  template <typename T>
  T as(dom::element element) {
    if constexpr (std::is_same_v<T, dom::element>) {
      return element;
    } else {
      T value{};
      valid_ &= element.get(value) == simdjson::SUCCESS;
      return value;
    }
  }

  template <typename T>
  T get(std::string_view key) {
    const std::optional<dom::element> member = find(key);
    return member ? as<T>(*member) : T{};
  }

  dom::object object_;
  bool is_object_;
  bool& valid_;
};

RunRecord read_run(Fields& fields) {
  return {.id = fields.hex("id"),
          .pid = fields.number("pid"),
          .time = fields.text("time"),
          .program = fields.text("program"),
          .application = fields.text("application"),
          .engine = fields.text("engine"),
          .driver = fields.text("driver"),
          .gpu = fields.text("gpu"),
          .profile = fields.text("profile"),
          .compiler = fields.text("compiler"),
          .compiler_build = fields.text("compiler_build"),
          .options = fields.text("options"),
          .inactive = fields.text("inactive"),
          .hidden_extensions = fields.texts("hidden_extensions"),
          .side_a = fields.text("side_a"),
          .side_b = fields.text("side_b"),
          .note = fields.text("note"),
          .modelled = fields.boolean("modelled")};
}

StageRecord read_stage(Fields fields) {
  StageRecord stage{.stage = fields.text("stage"), .statistics = {.code_hash = fields.hex("code_hash")}};
  for (const StatisticField& field : kStatisticFields) stage.statistics.*field.member = fields.number(field.name);
  return stage;
}

ExecutableRecord read_executable(Fields fields) {
  return {fields.text("name"), fields.number("subgroup_size"), fields.members("statistics")};
}

PipelineRecord read_pipeline(Fields& fields, bool& valid) {
  valid &= !fields.text("hash").empty();
  PipelineRecord record{.run = fields.hex("run"),
                        .hash = fields.hex("hash"),
                        .kind = fields.choice<PipelineKind>("kind", kKindNames),
                        .compiler = fields.choice<Compiler>("compiler", kCompilerNames),
                        .source = fields.choice<Source>("source", kSourceNames),
                        .fallback = fields.text("fallback"),
                        .note = fields.text("note"),
                        .create_us = fields.number("create_us"),
                        .shaders = fields.texts("shaders"),
                        .archive = fields.text("archive"),
                        .archive_hash = fields.hex("archive_hash"),
                        .side = fields.choice<AbSide>("side", kAbSideNames)};
  for (dom::element stage : fields.list<dom::element>("stages"))
    record.stages.push_back(read_stage({dom::element(stage), valid}));
  for (dom::element executable : fields.list<dom::element>("executables")) {
    record.executables.push_back(read_executable({dom::element(executable), valid}));
  }
  return record;
}

UseRecord read_use(Fields& fields) {
  return {.run = fields.hex("run"),
          .hash = fields.hex("hash"),
          .name = fields.text("name"),
          .binds = fields.number("binds"),
          .draws = fields.number("draws"),
          .dispatches = fields.number("dispatches"),
          .timed_a = fields.number("timed_a"),
          .gpu_ns_a = fields.number("gpu_ns_a"),
          .timed_b = fields.number("timed_b"),
          .gpu_ns_b = fields.number("gpu_ns_b")};
}

BlockRecord read_block(Fields& fields, bool& valid) {
  BlockRecord block{.run = fields.hex("run"),
                    .experiment = fields.hex("experiment"),
                    .index = fields.number("index"),
                    .side = fields.choice<AbSide>("side", kAbSideNames),
                    .unit = fields.choice<Unit>("unit", kUnitNames),
                    .whole_run = fields.boolean("whole_run"),
                    .draws = fields.number("draws"),
                    .differing_draws = fields.number("differing_draws"),
                    .gpu_ns = fields.numbers("gpu_ns"),
                    .frame_ns = fields.numbers("frame_ns")};
  valid &= block.side != AbSide::none && block.gpu_ns.size() == block.frame_ns.size();
  return block;
}

EventRecord read_event(Fields& fields) {
  return {.run = fields.hex("run"),
          .experiment = fields.hex("experiment"),
          .event = fields.choice<Event>("event", kEventNames)};
}

bool read_line(dom::parser& parser, std::string_view line, Log& log) {
  // Joined files can have a mark at the start of any line.
  if (constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf"; line.starts_with(kByteOrderMark)) {
    line.remove_prefix(kByteOrderMark.size());
  }
  if (line.find_first_not_of(" \t") == std::string_view::npos) return true;
  bool valid = true;
  Fields fields(parser.parse(line.data(), line.size()), valid);
  const auto keep = [&](auto& records, auto record) {
    if (valid) records.push_back(std::move(record));
  };
  const std::string type = fields.text("type");
  if (type == "run") {
    if (const uint64_t format = fields.number("format"); format > kLogFormat) {
      log.error = "the log has format " + std::to_string(format) + ", and this version of vkgraft reads format " +
                  std::to_string(kLogFormat);
    }
    keep(log.runs, read_run(fields));
  }
  if (type == "pipeline") keep(log.pipelines, read_pipeline(fields, valid));
  if (type == "use") keep(log.activity.uses, read_use(fields));
  if (type == "block") keep(log.activity.blocks, read_block(fields, valid));
  if (type == "event") keep(log.activity.events, read_event(fields));
  return valid && !type.empty();
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(),
                              std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  return line;
}

}  // namespace

Log parse_log(std::string_view text) {
  Log log;
  dom::parser parser;
  for (size_t number = 1; !text.empty() && log.error.empty(); ++number) {
    if (!read_line(parser, take_line(text), log)) log.damaged_lines.push_back(number);
  }
  if (log.error.empty() && log.runs.empty() && log.pipelines.empty() && !log.damaged_lines.empty()) {
    log.error = "not a vkgraft log: no line holds a record";
  }
  return log;
}

Log read_log(const std::string& path) {
  const std::optional<std::string> text = read_file(path);
  Log log = text ? parse_log(*text) : Log{.error = last_error()};
  if (!log.error.empty()) log.error = path + ": " + log.error;
  return log;
}

}  // namespace vkgraft::store
