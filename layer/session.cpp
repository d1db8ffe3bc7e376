#include "layer/session.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "layer/create/replacement.h"
#include "layer/journal.h"
#include "layer/process.h"
#include "layer/status_file.h"
#include "store/activity_records.h"
#include "store/attempt.h"
#include "store/files.h"

namespace vkgraft::layer {
namespace {

bool only_the_driver(const std::vector<store::Side>& sides) {
  return std::all_of(sides.begin(), sides.end(), [](const store::Side& side) {
    return side.compiler == store::CompilerChoice::driver || side.compiler == store::CompilerChoice::same;
  });
}

// A log that is large is searched, not parsed. Its events end in the experiment and their name.
void read_earlier_runs(const std::string& log_path, AbPlan& plan) {
  if (struct stat file{}; stat(log_path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return;
  const std::string log = store::read_file(log_path).value_or("");
  const std::string marker = "\"" + store::to_hex(plan.experiment) + R"(","event":")";
  for (size_t at = 0; (at = log.find(marker, at)) != std::string::npos;) {
    at += marker.size();
    const std::string_view event = std::string_view(log).substr(at, log.find('"', at) - at);
    if (event != name(store::Event::finished)) plan.whole_run = event != name(store::Event::started);
    plan.earlier_whole_runs += event == name(store::Event::started_whole_run);
  }
}

template <typename Holder, typename... Arguments>
auto* open_once(Holder& holder, bool wanted, const Arguments&... arguments) {
  using Value = typename decltype(holder.value)::element_type;
  std::call_once(holder.once, [&] {
    if (wanted) holder.value = std::make_unique<Value>(arguments...);
  });
  return holder.value.get();
}

}  // namespace

Session::Session()
    : program_(program_name()),
      settings_(store::read_settings(program_)),
      sides_(settings_.sides()),
      wants_driver_(only_the_driver(sides_) && only_the_driver(settings_.rules.sides())) {
  for (const std::string& problem : settings_.problems) warn_once(problem);
  for (const std::string& warning : settings_.warnings) warn_once(warning);
}

Session::~Session() = default;

const CompilerLibrary& Session::library(const store::Side& side) {
  const std::lock_guard lock(libraries_mutex_);
  const auto [entry, is_new] = libraries_.try_emplace(side.text());
  if (is_new && side.uses_library()) entry->second = load_compiler(side);
  return entry->second;
}

std::string Session::problem(const store::Side& side) {
  if (side.compiler == store::CompilerChoice::binaries && access(side.path.c_str(), R_OK) != 0) {
    return "cannot read the binaries in " + side.path + ": " + store::last_error();
  }
  return library(side).error;
}

std::string Session::problem() {
  for (const store::Side& side : sides_) {
    if (std::string found = problem(side); !found.empty()) return found;
  }
  return "";
}

// The whole runs of an A/B test must share a log, which also tells each of them its turn.
void Session::open_log() {
  if (!settings_.ab.is_on()) {
    log_.value = std::make_unique<store::LogWriter>(settings_, program_);
    return;
  }
  store::DigestBuilder digest;
  for (const store::Side& side : sides_) digest.add_text(side.text()).add_text(library(side).build);
  ab_plan_.experiment = digest.add_text(program_).add_text(settings_.replace_folder).finish().low;

  store::Settings settings = settings_;
  const bool chooses_path = settings.log == store::LogChoice::per_run && !settings.log_folder.empty();
  if (chooses_path) settings.log_path = store::experiment_log_path(settings.log_folder, program_, ab_plan_.experiment);
  if (settings.ab.mode != store::AbMode::blocks) read_earlier_runs(settings.log_path, ab_plan_);
  ab_plan_.whole_run |= settings.ab.mode == store::AbMode::runs;
  if (chooses_path && ab_plan_.whole_run) settings.log = store::LogChoice::path;
  log_.value = std::make_unique<store::LogWriter>(settings, program_);
}

store::LogWriter& Session::log() {
  std::call_once(log_.once, [&] { open_log(); });
  return *log_.value;
}

const AbPlan& Session::ab_plan() {
  log();
  return ab_plan_;
}

store::Cache* Session::cache() {
  return open_once(cache_, !settings_.cache_folder.empty(), settings_.cache_folder, settings_.cache_limit);
}

Journal* Session::journal() {
  return open_once(journal_, !settings_.log_folder.empty(), settings_.log_folder, program_);
}

StatusFile* Session::status() { return open_once(status_, !settings_.status_path.empty(), settings_.status_path); }

ReplacementFolder* Session::replacements() {
  return open_once(replacements_, !settings_.replace_folder.empty(), settings_.replace_folder);
}

void warn_once(std::string_view message) {
  store::attempt([&] {
    static std::mutex mutex;
    static auto& said = *new std::unordered_set<std::string>;
    const std::lock_guard lock(mutex);
    if (said.emplace(message).second) store::warn(message);
  });
}

}  // namespace vkgraft::layer
