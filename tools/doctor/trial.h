#pragma once

#include <string>
#include <vector>

#include "store/log_reader.h"

namespace vkgraft::tools::doctor {

struct Trial {
  std::vector<std::string> command;
  std::vector<std::pair<std::string, std::string>> variables;
  unsigned timeout_seconds = 0;
};

struct Outcome {
  std::string failure;  // How the program went wrong, with its last words. Empty if it did not.
  std::string out;
  store::Log log;
};

// Runs a program in a process of its own, without the user's cache and log, so that a crash or a hang of the driver
// ends that process alone. Throws Error if the user interrupts it.
Outcome run_trial(const Trial& trial);

}  // namespace vkgraft::tools::doctor
