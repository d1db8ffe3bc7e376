#pragma once

#include <string>
#include <vector>

namespace vkgraft::test {

struct ProcessOptions {
  std::vector<std::string> environment;  // "NAME=value" sets a variable, and "NAME" removes one.
  std::string input;
  unsigned timeout_seconds = 300;  // Then the process ends by SIGALRM.
};

struct ProcessResult {
  int status = 0;  // As a shell gives it: 128 plus the signal's number for a crash, 127 for a missing program.
  std::string out;
  std::string err;
};

// Runs a program, looked up in PATH, to its end. No shell is involved.
ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options = {});

// Runs the built `vkgraft`. Its default log and cache, and Mesa's, go to a folder that lasts for this call only.
ProcessResult run_vkgraft(const std::vector<std::string>& arguments, const ProcessOptions& options = {});

// An X server on a free display, for the length of the scope. Throws if it cannot start.
class Xvfb {
 public:
  Xvfb();
  ~Xvfb();
  Xvfb(const Xvfb&) = delete;
  Xvfb& operator=(const Xvfb&) = delete;

  // "DISPLAY=:N", for ProcessOptions::environment.
  const std::string& variable() const { return variable_; }

 private:
  void stop() const;

  int pid_ = 0;
  std::string variable_;
};

}  // namespace vkgraft::test
