#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bisect/search.h"

namespace vkgraft::tools::bisect {

// A bisection under way. It is on the disk before each launch, since a launch can hang the machine.
struct Session {
  Evidence evidence;
  std::vector<std::string> command;  // The test and how it is launched, to tell a restart from another bisection.
  unsigned launches_begun = 0;       // Of the present trial. One that ends gives a verdict, which resets this.
  int64_t step_began_ns = 0;
  std::string out;

  // From the log of the first launch.
  std::vector<std::string> programs;
  std::string compiler;
  std::string options;
  std::string gpu;  // Empty for a real one.
  std::string mesa;

  // These throw Error.
  static std::optional<Session> load();
  void save() const;
  // Deletes the session with its rules and dumps.
  static void end();

  // The first verdict also reads the logs, which name the suspects.
  void record(Verdict verdict, const std::vector<std::string>& logs);

  // Writes the rules for a launch by the user, which the layer finds by itself and applies to the same programs only.
  void prepare_by_hand(const Trial& trial) const;
  // Writes them for a launch by this process, and returns the file.
  static std::string prepare_own(const Trial& trial);
};

// Few pipelines with their usual code may be the answer, so such a trial keeps dumps.
bool keeps_dumps(const Trial& trial);
std::string dump_folder();
std::string own_log();

// "no-a,no-b".
std::string options_for(const std::vector<std::string>& switches_off);

}  // namespace vkgraft::tools::bisect
