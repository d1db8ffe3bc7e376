#include "tools/doctor/trial.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "store/settings.h"
#include "tools/system/child.h"
#include "tools/system/error.h"
#include "tools/system/exit_status.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools::doctor {
namespace {

std::string failure_of(const ChildResult& result, unsigned timeout_seconds, const std::string& errors) {
  constexpr size_t kLinesShown = 3;
  if (result.status == 0) return "";
  std::string text = result.timed_out ? fmt::format("it did not finish in {} s", timeout_seconds)
                     : result.status > kSignalStatus
                         ? fmt::format("it crashed ({})", strsignal(result.status - kSignalStatus))
                         : fmt::format("it ended with status {}", result.status);
  const std::vector<std::string_view> lines = split(errors, '\n');
  for (size_t i = lines.size() - std::min(lines.size(), kLinesShown); i < lines.size(); ++i) {
    text.append("\n").append(lines[i]);
  }
  return text;
}

}  // namespace

Outcome run_trial(const Trial& trial) {
  const TempDir folder;
  const std::string out = folder.write("out", "");
  const std::string errors = folder.write("errors", "");
  const std::string log = folder.file("log.jsonl");
  const auto start = [&] {
    if (!std::freopen(out.c_str(), "w", stdout) || !std::freopen(errors.c_str(), "w", stderr)) {
      throw Error("cannot write to " + folder.path());
    }
    setenv(store::kLogVariable, log.c_str(), 1);
    setenv(store::kCacheVariable, "off", 1);
    for (const auto& [name, value] : trial.variables) setenv(name.c_str(), value.c_str(), 1);
    const int status = execute(trial.command);
    std::fflush(stderr);
    return status;
  };
  const ChildResult result = run_child(start, trial.timeout_seconds);
  if (result.interrupted) throw Error("interrupted");
  return {failure_of(result, trial.timeout_seconds, read_file(errors)), read_file(out),
          exists(log) ? store::read_log(log) : store::Log{}};
}

}  // namespace vkgraft::tools::doctor
