#include "store/side.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "store/hash.h"
#include "store/nearest.h"
#include "store/settings_file.h"

namespace vkgraft::store {
namespace {

constexpr std::string_view kEveryStage = "all";
constexpr size_t kHashDigits = 16;

// A shorter one may be the start of a line that was cut off.
std::optional<uint64_t> parse_whole_hash(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  return text.size() == kHashDigits ? from_hex(text) : std::nullopt;
}

// The options follow the first colon in the file's name, unless a file has that very name.
Side library_side(std::string_view text, const std::string& folder) {
  const std::string whole = resolve_path(text, folder);
  const size_t colon = whole.find(':', whole.rfind('/'));
  if (colon == std::string::npos || access(whole.c_str(), F_OK) == 0) return {CompilerChoice::path, whole};
  return {CompilerChoice::path, whole.substr(0, colon), whole.substr(colon + 1)};
}

}  // namespace

std::string Side::compiler_text() const {
  switch (compiler) {
    case CompilerChoice::bundled: return "default";
    case CompilerChoice::driver: return "driver";
    case CompilerChoice::same: return "same";
    case CompilerChoice::binaries: return "binaries:" + path;
    default: return path;
  }
}

std::string Side::text() const { return options.empty() ? compiler_text() : compiler_text() + ":" + options; }

std::optional<Side> parse_side(std::string_view text, const std::string& folder, std::string& error) {
  const size_t colon = std::min(text.find(':'), text.size());
  const std::string word = lower_case(trim(text.substr(0, colon)));
  const std::string rest(trim(text.substr(std::min(colon + 1, text.size()))));
  if (word == "default") return Side{CompilerChoice::bundled, "", rest};
  if (word == "same") return Side{CompilerChoice::same, "", rest};
  if (word == "driver" && rest.empty()) return Side{CompilerChoice::driver};
  if (word == "binaries" && !rest.empty()) return Side{CompilerChoice::binaries, resolve_path(rest, folder)};

  if (word == "driver") {
    error = "the driver takes no options; `vkgraft replay --export DIR` under its own variables makes binaries:DIR";
  } else if (word == "binaries") {
    error = "binaries needs a folder, as in binaries:DIR";
  } else if (Side side = library_side(text, folder);
             word.find_first_of("/.") != std::string::npos || (!word.empty() && access(side.path.c_str(), F_OK) == 0)) {
    return side;
  } else {
    error = "'" + std::string(text) + "' is none of driver, default[:OPTIONS], a library's PATH[:OPTIONS] and " +
            "binaries:DIR" + did_you_mean(word, {"driver", "default", "binaries", "same"});
  }
  return std::nullopt;
}

std::string resolve_path(std::string_view path, const std::string& folder) {
  const char* home = std::getenv("HOME");
  if (path.starts_with("~/") && home) return home + std::string(path.substr(1));
  return path.starts_with('/') ? std::string(path) : folder + "/" + std::string(path);
}

std::string join_options(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + "," + second;
}

std::string Rules::add(std::string_view selectors, const Side& side) {
  static const std::vector<std::string_view>& names =
      *new std::vector<std::string_view>{kEveryStage, "vertex", "fragment", "compute"};
  std::vector<uint64_t> hashes;
  std::vector<std::string_view> stages;
  while (!selectors.empty()) {
    const std::string word = lower_case(selectors.substr(0, selectors.find_first_of(", \t")));
    selectors.remove_prefix(std::min(word.size() + 1, selectors.size()));
    if (const std::optional<uint64_t> hash = parse_whole_hash(word)) {
      hashes.push_back(*hash);
    } else if (const auto name = std::find(names.begin(), names.end(), word); name != names.end()) {
      stages.push_back(*name);
    } else if (!word.empty()) {
      return "'" + word + "' is neither a stage nor a hash of 16 digits" + did_you_mean(word, names);
    }
  }
  if (hashes.empty() && stages.empty()) return "the rule names no hash or stage";

  const Rule rule{++count_, static_cast<size_t>(std::find(sides_.begin(), sides_.end(), side) - sides_.begin())};
  if (rule.side == sides_.size()) sides_.push_back(side);
  for (const uint64_t hash : hashes) by_hash_[hash] = rule;
  for (const std::string_view stage : stages) by_stage_.emplace_back(stage, rule);
  return "";
}

std::optional<size_t> Rules::find(uint64_t hash, const std::vector<std::string_view>& stages) const {
  const auto entry = by_hash_.find(hash);
  Rule last = entry == by_hash_.end() ? Rule{} : entry->second;
  for (const auto& [stage, rule] : by_stage_) {
    const bool matches = stage == kEveryStage || std::find(stages.begin(), stages.end(), stage) != stages.end();
    if (matches && rule.number > last.number) last = rule;
  }
  return last.number > 0 ? std::optional(last.side) : std::nullopt;
}

}  // namespace vkgraft::store
