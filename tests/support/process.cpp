#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tools/system/child.h"

namespace vkgraft::test {
namespace {

// The child ends with the test, however that ends.
pid_t fork_child() {
  std::fflush(nullptr);
  const pid_t pid = fork();
  if (pid < 0) throw std::runtime_error("cannot fork");
  if (pid == 0) prctl(PR_SET_PDEATHSIG, SIGTERM);
  return pid;
}

void redirect(int descriptor, const std::string& path, int flags) {
  dup2(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR), descriptor);
}

int wait_for(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return tools::shell_status(status);
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  const TempDir streams;
  streams.write("in", options.input);
  const pid_t pid = fork_child();
  if (pid == 0) {
    redirect(STDIN_FILENO, streams.file("in"), O_RDONLY);
    redirect(STDOUT_FILENO, streams.file("out"), O_WRONLY | O_CREAT | O_APPEND);
    redirect(STDERR_FILENO, streams.file("err"), O_WRONLY | O_CREAT | O_APPEND);
    // glibc's putenv removes a variable that is given no value.
    for (const std::string& variable : options.environment) putenv(const_cast<char*>(variable.c_str()));
    alarm(options.timeout_seconds);
    _exit(tools::execute(command));
  }
  const int status = wait_for(pid);
  return {status, read_file(streams.file("out")), read_file(streams.file("err"))};
}

ProcessResult run_vkgraft(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  const TempDir home;
  ProcessOptions isolated = options;
  for (const char* name : {"XDG_STATE_HOME=", "XDG_CACHE_HOME=", "XDG_RUNTIME_DIR="}) {
    isolated.environment.insert(isolated.environment.begin(), name + home.path());
  }
  std::vector<std::string> command = arguments;
  command.insert(command.begin(), build_dir() + "/bin/vkgraft");
  return run_process(command, isolated);
}

Xvfb::Xvfb() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  pid_ = fork_child();
  if (pid_ == 0) {
    dup2(ends[1], STDOUT_FILENO);
    redirect(STDERR_FILENO, "/dev/null", O_WRONLY);
    _exit(tools::execute({"Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp", "-noreset"}));
  }
  close(ends[1]);
  // The server writes its display's number and a newline once it accepts connections.
  std::string display;
  for (char digit = 0; read(ends[0], &digit, 1) == 1 && digit != '\n';) display += digit;
  close(ends[0]);
  if (display.empty()) {
    stop();
    throw std::runtime_error("Xvfb did not start; scripts/setup installs it");
  }
  variable_ = "DISPLAY=:" + display;
}

Xvfb::~Xvfb() { stop(); }

void Xvfb::stop() const {
  kill(pid_, SIGTERM);
  wait_for(pid_);
}

}  // namespace vkgraft::test
