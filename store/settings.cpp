#include "store/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>

#include "store/files.h"
#include "store/nearest.h"
#include "store/settings_file.h"

namespace vkgraft::store {
namespace {

constexpr std::string_view kPrefix = "VKGRAFT_";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return trim(value ? value : "");
}

// The XDG specification has relative values ignored.
std::string xdg_folder(const char* name, const char* under_home) {
  if (const std::string_view base = variable(name); base.starts_with('/')) return std::string(base) + "/vkgraft";
  const std::string_view home = variable("HOME");
  return home.empty() ? "" : absolute_path(home) + under_home + "/vkgraft";
}

std::string working_folder() { return parent_folder(absolute_path(".")); }

// A value from a variable or a file. Each `read` changes its target only if the text is sound.
struct Value {
  std::string_view text;
  const std::string& folder;  // For relative paths.
  std::string error;

  std::string path() const { return resolve_path(text, folder); }

  std::optional<bool> as_switch() const {
    const std::string word = lower_case(text);
    if (word == "1" || word == "on" || word == "yes" || word == "true") return true;
    if (word == "0" || word == "off" || word == "no" || word == "false") return false;
    return std::nullopt;
  }

  bool is_off() const { return lower_case(text) == "off"; }
  void read_path(std::string& target) const { target = is_off() ? "" : path(); }
  void reject(const std::string& what) { error = "'" + std::string(text) + "' is " + what; }

  void read_switch(bool& target) {
    if (const std::optional<bool> on = as_switch()) {
      target = *on;
    } else {
      reject("neither 0 nor 1");
    }
  }

  template <typename Number>
  std::optional<Number> number(Number least, Number most, const char* what) {
    Number value{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (failure == std::errc{} && end == text.data() + text.size() && value >= least && value <= most) return value;
    reject(std::string("not ") + what);
    return std::nullopt;
  }

  void read_seconds(double& target) {
    constexpr double kLongest = 1e7;
    if (text.ends_with('s')) text = trim(text.substr(0, text.size() - 1));
    target = number(0.0, kLongest, "a number of seconds, such as 30 or 2.5").value_or(target);
  }

  std::optional<Side> side() {
    std::optional<Side> side = parse_side(text, folder, error);
    if (!side || side->compiler != CompilerChoice::same) return side;
    reject("for rules only");
    return std::nullopt;
  }
};

// A compiler that was asked for and cannot be had must not pass for the default one: the driver compiles instead.
Side side_or_missing(Value& value) { return value.side().value_or(Side{CompilerChoice::path, value.path()}); }

void read_compiler(Settings& settings, Value& value) {
  Side side = side_or_missing(value);
  settings.compiler = side.compiler;
  settings.compiler_path = std::move(side.path);
  settings.compiler_options = std::move(side.options);
}

void read_log_path(Settings& settings, Value& value) {
  settings.log = value.is_off() ? LogChoice::off : LogChoice::path;
  value.read_path(settings.log_path);
}

void read_cache_limit(Settings& settings, Value& value) {
  const uint64_t bytes = parse_size(value.text).value_or(0);
  if (bytes == 0) return value.reject("not a size such as 512M");
  settings.cache_limit = bytes;
}

void read_status(Settings& settings, Value& value) {
  const std::optional<bool> on = value.as_switch();
  settings.status_path = !on                                   ? value.path()
                         : *on && !settings.log_folder.empty() ? settings.log_folder + "/status"
                                                               : "";
}

void read_block_length(Settings& settings, Value& value) {
  uint32_t& frames = settings.ab.block_frames;
  frames = value.number(1U, 10'000U, "a number of frames from 1 to 10000").value_or(frames);
}

void read_mode(Settings& settings, Value& value) {
  const std::vector<std::string_view> names = {"auto", "blocks", "runs"};
  const auto name = std::find(names.begin(), names.end(), lower_case(value.text));
  if (name == names.end()) return value.reject("none of auto, blocks and runs" + did_you_mean(value.text, names));
  settings.ab.mode = static_cast<AbMode>(name - names.begin());
}

struct Setting {
  const char* variable;
  void (*read)(Settings& s, Value& v);

  std::string name() const { return lower_case(variable + kPrefix.size()); }
};

constexpr Setting kSettings[] = {
    {kCompilerVariable, read_compiler},
    {kOptionsVariable, [](Settings& s, Value& v) { s.options = v.text; }},
    {kLogVariable, read_log_path},
    {kLogAtOnceVariable, [](Settings& s, Value& v) { v.read_switch(s.log_at_once); }},
    {kCacheVariable, [](Settings& s, Value& v) { v.read_path(s.cache_folder); }},
    {kCacheLimitVariable, read_cache_limit},
    {kDumpVariable, [](Settings& s, Value& v) { v.read_path(s.dump_folder); }},
    {kReplaceVariable, [](Settings& s, Value& v) { v.read_path(s.replace_folder); }},
    {kExportVariable, [](Settings& s, Value& v) { v.read_path(s.export_folder); }},
    {kCountVariable, [](Settings& s, Value& v) { v.read_switch(s.counts_use); }},
    {kStatusVariable, read_status},
    {kKeepExtensionsVariable, [](Settings& s, Value& v) { v.read_switch(s.keep_extensions); }},
    {kProfileVariable, [](Settings& s, Value& v) { v.read_path(s.profile_path); }},
    {kSideAVariable, [](Settings& s, Value& v) { s.ab.sides[0] = side_or_missing(v); }},
    {kSideBVariable, [](Settings& s, Value& v) { s.ab.sides[1] = side_or_missing(v); }},
    {kAbDelayVariable, [](Settings& s, Value& v) { v.read_seconds(s.ab.delay_seconds); }},
    {kAbDurationVariable, [](Settings& s, Value& v) { v.read_seconds(s.ab.duration_seconds); }},
    {kAbTriggerVariable, [](Settings& s, Value& v) { v.read_path(s.ab.trigger_path); }},
    {kAbBlockVariable, read_block_length},
    {kAbModeVariable, read_mode},
    {kAbPipelinesVariable, [](Settings& s, Value& v) { v.read_switch(s.ab.times_pipelines); }},
    {kAbSeedVariable, [](Settings& s, Value& v) { s.ab.seed = v.number<uint64_t>(0, UINT64_MAX, "a whole number"); }},
};

void read_variables(Settings& settings, const std::string& folder) {
  for (const Setting& setting : kSettings) {
    Value value{variable(setting.variable), folder};
    if (!value.text.empty()) setting.read(settings, value);
    if (!value.error.empty()) settings.problems.push_back(setting.variable + (": " + value.error));
  }
}

// The simulator, the tool, the scripts and the tests have variables too.
void find_mistyped_variables(Settings& settings) {
  constexpr std::string_view kOthers[] = {"SIM_", "TEST_", "BENCH", "BUILD", "CORPUS", "DEPS", "SCREENSHOT"};
  std::vector<std::string_view> names;
  for (const char* name : {kDisableVariable, kSettingsVariable, kRulesVariable})
    names.emplace_back(name + kPrefix.size());
  for (const Setting& setting : kSettings) names.emplace_back(setting.variable + kPrefix.size());

  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    if (lower_case(text.substr(0, kPrefix.size())) != "vkgraft_") continue;
    const std::string_view name = text.substr(0, text.find('='));
    const std::string_view rest = name.substr(kPrefix.size());
    const bool is_known = std::count(names.begin(), names.end(), rest) > 0 ||
                          std::any_of(std::begin(kOthers), std::end(kOthers),
                                      [&](std::string_view other) { return rest.starts_with(other); });
    if (is_known && name.starts_with(kPrefix)) continue;
    std::string& warning = settings.warnings.emplace_back(name).append(" is not a variable of vkgraft's");
    if (const std::string_view nearest = nearest_name(rest, names); !nearest.empty()) {
      warning.append("; did you mean ").append(kPrefix).append(nearest).append("?");
    }
  }
}

// Gives what is wrong with the line.
std::string read_setting(const SettingLine& line, const std::string& folder, Settings& settings) {
  std::string name = lower_case(line.name);
  Value value{line.value, folder};
  if (constexpr std::string_view kRule = "rule"; name.substr(0, name.find_first_of(" \t")) == kRule) {
    const std::optional<Side> side = parse_side(line.value, folder, value.error);
    return side ? settings.rules.add(name.substr(kRule.size()), *side) : value.error;
  }
  std::replace(name.begin(), name.end(), '-', '_');
  if (name.starts_with("vkgraft_")) name.erase(0, kPrefix.size());
  std::vector<std::string> names = {"rule"};
  for (const Setting& setting : kSettings) {
    if (names.emplace_back(setting.name()) != name) continue;
    if (!value.text.empty()) setting.read(settings, value);
    return value.error;
  }
  return "'" + line.name + "' is not a setting" +
         did_you_mean(name.substr(0, name.find(' ')), {names.begin(), names.end()});
}

// Gives whether the file is there. Only one that the user named has to be.
bool read_settings_file(const std::string& path, bool named, std::string_view program, Settings& settings) {
  const std::optional<std::string> text = path.empty() ? std::nullopt : read_file(path);
  if (!text) {
    if (named) settings.problems.push_back(path + ": " + last_error());
    return false;
  }
  const std::string folder = parent_folder(path);
  Settings of_others;
  for (const SettingLine& line : parse_settings_file(*text)) {
    const bool applies =
        line.section.empty() || line.section == lower_case(program) || line.section == variable("SteamAppId");
    const std::string error =
        line.error.empty() ? read_setting(line, folder, applies ? settings : of_others) : line.error;
    if (error.empty()) continue;
    settings.problems.emplace_back(path).append(":").append(std::to_string(line.number)).append(": ").append(error);
  }
  return true;
}

std::string file_path(const char* name, const std::string& default_folder, const char* default_name) {
  const std::string_view given = variable(name);
  if (!given.empty()) return given == "off" ? "" : resolve_path(given, working_folder());
  return default_folder.empty() ? "" : default_folder + default_name;
}

}  // namespace

std::vector<Side> Settings::sides() const {
  const Side own{compiler, compiler_path, compiler_options};
  std::vector<Side> all = {own};
  if (ab.is_on()) all = {ab.sides[0].value_or(own), ab.sides[1].value_or(own)};
  for (Side& side : all) side = under_rule(own, side);
  return all;
}

Side Settings::under_rule(const Side& side, const Side& ruled) const {
  const bool same = ruled.compiler == CompilerChoice::same;
  Side result = same ? side : ruled;
  if (result.uses_library()) result.options = join_options(same ? side.options : options, ruled.options);
  return result;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.empty()) return number;

  const size_t unit = std::string_view("KkMmGgTt").find(text.front());
  text.remove_prefix(1);
  if (unit == std::string_view::npos || !(text.empty() || text == "B" || text == "iB")) return std::nullopt;
  const size_t shift = 10 * (unit / 2 + 1);
  if (number > (UINT64_MAX >> shift)) return std::nullopt;
  return number << shift;
}

Settings read_settings(std::string_view program) {
  Settings settings;
  settings.log_folder = xdg_folder("XDG_STATE_HOME", "/.local/state");
  settings.cache_folder = xdg_folder("XDG_CACHE_HOME", "/.cache");
  settings.config_folder = xdg_folder("XDG_CONFIG_HOME", "/.config");
  settings.rules_path = file_path(kRulesVariable, settings.log_folder, "/bisect/rules.conf");
  const std::string path = file_path(kSettingsVariable, settings.config_folder, "/settings.conf");
  const auto is_named = [](const char* name) { return !variable(name).empty() && variable(name) != "off"; };

  read_settings_file(path, is_named(kSettingsVariable), program, settings);
  read_variables(settings, working_folder());
  if (!settings.export_folder.empty()) settings.compiler = CompilerChoice::driver;
  // A game under bisection is expected to crash, and its last pipelines matter most.
  if (read_settings_file(settings.rules_path, is_named(kRulesVariable), program, settings)) settings.log_at_once = true;
  if (variable(kWarnedVariable).empty()) find_mistyped_variables(settings);
  return settings;
}

}  // namespace vkgraft::store
