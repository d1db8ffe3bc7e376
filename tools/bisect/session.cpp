#include "tools/bisect/session.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "store/files.h"
#include "store/hash.h"
#include "store/printable.h"
#include "store/settings.h"
#include "store/settings_file.h"
#include "tools/json/json.h"
#include "tools/json/writer.h"
#include "tools/launch/compiler_check.h"
#include "tools/launch/launch.h"
#include "tools/report/input.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools::bisect {
namespace {

constexpr std::pair<const char*, std::string Session::*> kTexts[] = {{"out", &Session::out},
                                                                     {"compiler", &Session::compiler},
                                                                     {"options", &Session::options},
                                                                     {"gpu", &Session::gpu},
                                                                     {"mesa", &Session::mesa}};

std::string folder() {
  const std::string state = store::read_settings().log_folder;
  if (state.empty()) throw Error("bisect keeps its state under XDG_STATE_HOME or HOME, and neither is set");
  return state + "/bisect";
}

std::string state_file() { return folder() + "/state.json"; }
std::string rules_for_any_launch() { return folder() + "/rules.conf"; }

void write_durably(const std::string& path, std::string_view bytes) {
  make_directories(folder());
  if (!store::replace_file(path, bytes)) throw Error(path + ": " + store::last_error());
  for (const std::string& name : {path, folder()}) {
    const int descriptor = open(name.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) continue;
    fsync(descriptor);
    close(descriptor);
  }
}

std::vector<std::string> texts_of(Json list) {
  std::vector<std::string> texts;
  for (const Json item : list.items()) texts.emplace_back(item.text());
  return texts;
}

Session parse_session(Json json) {
  Session session{.evidence = {.switches = texts_of(json["switches"])},
                  .command = texts_of(json["command"]),
                  .launches_begun = static_cast<unsigned>(json["launches_begun"].integer()),
                  .step_began_ns = static_cast<int64_t>(store::from_hex(json["step_began"].text()).value_or(0)),
                  .programs = texts_of(json["programs"])};
  for (const auto& [key, member] : kTexts) session.*member = json[key].text();
  for (const char letter : json["verdicts"].text()) session.evidence.verdicts.push_back(Verdict{letter});
  for (const Json hash : json["pipelines"].items())
    session.evidence.pipelines.push_back(store::from_hex(hash.text()).value_or(0));
  return session;
}

// The simulated GPUs have the driver's names: "AMD Radeon Graphics (RADV NAVI21)".
std::string simulated_gpu(const store::RunRecord& run) {
  constexpr std::string_view kBefore = "RADV ";
  const size_t start = run.gpu.rfind(kBefore);
  if (!run.modelled || start == std::string::npos) return "";
  std::string name = run.gpu.substr(start + kBefore.size());
  name.erase(std::min(name.find(')'), name.size()));
  return store::lower_case(name);
}

void learn_from(const store::Log& log, Session& session) {
  std::set<uint64_t> known(session.evidence.pipelines.begin(), session.evidence.pipelines.end());
  std::set<uint64_t> runs;
  for (const store::PipelineRecord& record : log.pipelines) {
    if (record.compiler != store::Compiler::vkgraft || record.source == store::Source::linked || record.stages.empty())
      continue;
    runs.insert(record.run);
    if (known.insert(record.hash).second) session.evidence.pipelines.push_back(record.hash);
  }
  for (const store::RunRecord& run : log.runs) {
    if (!runs.contains(run.id)) continue;
    if (std::count(session.programs.begin(), session.programs.end(), run.program) == 0)
      session.programs.push_back(run.program);
    session.compiler = run.compiler == "default" ? "" : run.compiler;
    session.options = run.options;
    if (session.gpu.empty()) session.gpu = simulated_gpu(run);
    for (const char* release : kMesaReleases) {
      if (run.driver.find(std::string("Mesa ") + release) != std::string::npos) session.mesa = release;
    }
  }
}

std::string rules_of(const Trial& trial) {
  if (trial.is_first) return "";
  std::string rules = "rule all = driver\n";
  if (trial.ours.empty()) return rules;
  rules += "rule";
  for (const uint64_t hash : trial.ours) rules.append(" ").append(store::to_hex(hash));
  return rules + (trial.switches_off.empty() ? " = same\n" : " = same:" + options_for(trial.switches_off) + "\n");
}

}  // namespace

bool keeps_dumps(const Trial& trial) {
  return !trial.ours.empty() && trial.ours.size() <= kMostCulprits && trial.switches_off.empty();
}

std::string dump_folder() { return folder() + "/dump"; }
std::string own_log() { return folder() + "/launch.jsonl"; }

std::string options_for(const std::vector<std::string>& switches_off) { return "no-" + join(switches_off, ",no-"); }

std::optional<Session> Session::load() {
  if (!exists(state_file())) return std::nullopt;
  try {
    JsonDocument document;
    return parse_session(document.parse(read_file(state_file())));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}. vkgraft bisect reset discards it", state_file(), error.what()));
  }
}

void Session::save() const {
  JsonWriter json;
  const auto write_texts = [&](const char* key, const std::vector<std::string>& texts) {
    json.key(key).open('[');
    for (const std::string& text : texts) json.text(text);
    json.close(']');
  };
  json.open('{')
      .key("verdicts")
      .text({reinterpret_cast<const char*>(evidence.verdicts.data()), evidence.verdicts.size()});
  json.key("launches_begun").number(launches_begun).key("step_began").text(store::to_hex(step_began_ns));
  for (const auto& [key, member] : kTexts) json.key(key).text(this->*member);
  write_texts("command", command);
  write_texts("programs", programs);
  write_texts("switches", evidence.switches);
  json.key("pipelines").open('[');
  for (const uint64_t hash : evidence.pipelines) json.text(store::to_hex(hash));
  write_durably(state_file(), json.close(']').close('}').result() + "\n");
}

void Session::end() { remove_tree(folder()); }

void Session::record(Verdict verdict, const std::vector<std::string>& logs) {
  if (evidence.verdicts.empty() && verdict == Verdict::bad) {
    evidence.pipelines.clear();
    for (const std::string& path : logs) learn_from(read_input(path).log, *this);
    if (!evidence.pipelines.empty()) evidence.switches = list_switches(compiler);
  }
  evidence.verdicts.push_back(verdict);
  launches_begun = 0;
}

void Session::prepare_by_hand(const Trial& trial) const {
  std::string rules = "# Written by vkgraft bisect. vkgraft bisect reset removes it.\n";
  for (const std::string& program : programs) {
    const bool can_be_named = !program.empty() && store::printable(program) == program;
    rules += fmt::format("[{}]\n{}", can_be_named ? program : "*", rules_of(trial));
    if (keeps_dumps(trial)) rules += fmt::format("dump = \"{}\"\n", dump_folder());
  }
  write_durably(rules_for_any_launch(), rules);
}

std::string Session::prepare_own(const Trial& trial) {
  remove_tree(rules_for_any_launch());
  remove_tree(own_log());
  std::string path = folder() + "/launch.conf";
  write_durably(path, rules_of(trial));
  return path;
}

}  // namespace vkgraft::tools::bisect
