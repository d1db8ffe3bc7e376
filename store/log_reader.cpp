#include "store/log_reader.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "store/files.h"
#include "store/hash.h"

namespace vkgraft::store {
namespace {

using Json = nlohmann::json;

// Reads the members of one object, and remembers whether any had the wrong type. Absent and null ones are empty.
class Fields {
 public:
  Fields(const Json& object, bool& valid) : object_(object), valid_(valid) { valid_ &= object.is_object(); }

  std::string text(std::string_view key) {
    const Json* value = find(key, Json::value_t::string);
    return value ? value->get<std::string>() : "";
  }

  uint64_t number(std::string_view key) {
    const Json* value = find(key, Json::value_t::number_unsigned);
    return value ? value->get<uint64_t>() : 0;
  }

  bool boolean(std::string_view key) {
    const Json* value = find(key, Json::value_t::boolean);
    return value && value->get<bool>();
  }

  uint64_t hex(std::string_view key) {
    const std::string digits = text(key);
    const std::optional<uint64_t> value = from_hex(digits);
    valid_ &= value || digits.empty();
    return value.value_or(0);
  }

  const Json& list(std::string_view key) {
    static const Json kEmpty = Json::array();
    const Json* value = find(key, Json::value_t::array);
    return value ? *value : kEmpty;
  }

  std::vector<std::string> texts(std::string_view key) {
    std::vector<std::string> values;
    for (const Json& value : list(key)) {
      valid_ &= value.is_string();
      if (value.is_string()) values.push_back(value.get<std::string>());
    }
    return values;
  }

  std::vector<uint64_t> numbers(std::string_view key) {
    std::vector<uint64_t> values;
    for (const Json& value : list(key)) {
      valid_ &= value.is_number_unsigned();
      if (value.is_number_unsigned()) values.push_back(value.get<uint64_t>());
    }
    return values;
  }

  template <typename Enum, size_t kCount>
  Enum choice(std::string_view key, const std::array<std::string_view, kCount>& names) {
    const size_t index = std::find(names.begin(), names.end(), text(key)) - names.begin();
    valid_ &= index < kCount;
    return static_cast<Enum>(index % kCount);
  }

 private:
  const Json* find(std::string_view key, Json::value_t type) {
    const auto member = object_.find(key);
    if (member == object_.end() || member->is_null()) return nullptr;
    valid_ &= member->type() == type;
    return member->type() == type ? &*member : nullptr;
  }

  const Json& object_;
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
  for (const Json& stage : fields.list("stages")) record.stages.push_back(read_stage({stage, valid}));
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

bool read_line(std::string_view line, Log& log) {
  const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  bool valid = true;
  Fields fields(json, valid);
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

}  // namespace

Log parse_log(std::string_view text) {
  Log log;
  if (constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf"; text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  for (size_t number = 1; !text.empty() && log.error.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const bool blank = line.find_first_not_of(" \t\r") == std::string_view::npos;
    if (!blank && !read_line(line, log)) log.damaged_lines.push_back(number);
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
