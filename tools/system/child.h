#pragma once

#include <functional>
#include <string>
#include <vector>

namespace vkgraft::tools {

struct ChildResult {
  int status = 0;  // As a shell gives it: 128 plus the signal's number for a crash.
  bool timed_out = false;
  bool was_done = false;     // It was asked to end, since `is_done` said so.
  bool interrupted = false;  // This process was asked to stop, and passed that on.
};

// Runs `body` in a forked process, whose exit status it gives. If it throws, the message is printed and the status is
// 127. Once `timeout_seconds` have passed, unless that is 0, the process is killed together with what it started.
// `is_done`, if given, is asked ten times a second.
ChildResult run_child(const std::function<int()>& body, double timeout_seconds = 0,
                      const std::function<bool()>& is_done = {});

// Replaces this process. Returns the shell's exit status for a command that could not be started.
int execute(const std::vector<std::string>& command);

// From the status that waitpid gives.
int shell_status(int wait_status);

}  // namespace vkgraft::tools
