#include "tools/system/child.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>

#include "tools/system/clock.h"
#include "tools/system/error.h"
#include "tools/system/exit_status.h"

namespace vkgraft::tools {
namespace {

[[noreturn]] void become(const std::function<int()>& body) {
  try {
    _exit(body());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "vkgraft: %s\n", error.what());
    _exit(kNotFoundStatus);
  }
}

// `target` is the child or, negated, its group.
ChildResult wait_for(pid_t child, pid_t target, const sigset_t& signals, double timeout_seconds,
                     const std::function<bool()>& is_done) {
  const timespec pause{.tv_nsec = 100'000'000};
  const uint64_t start = wall_ns();
  ChildResult result;
  int status = 0;
  for (;;) {
    // The signals come first, since Ctrl-C also ends the child, and that must not pass for its result.
    const int signal = sigtimedwait(&signals, nullptr, &pause);
    if (signal > 0 && signal != SIGCHLD) {
      kill(target, result.interrupted ? SIGKILL : signal);
      result.interrupted = true;
    }
    if (waitpid(child, &status, WNOHANG) != 0) break;
    if (is_done && !result.was_done && is_done()) result.was_done = kill(target, SIGTERM) == 0;
    if (timeout_seconds > 0 && (wall_ns() - start) / 1e9 > timeout_seconds) {
      kill(target, SIGKILL);
      result.timed_out = true;
    }
  }
  result.status = shell_status(status);
  return result;
}

}  // namespace

ChildResult run_child(const std::function<int()>& body, double timeout_seconds, const std::function<bool()>& is_done) {
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  sigprocmask(SIG_BLOCK, &signals, &before);
  // A group of its own costs the child the terminal's input, so it gets one only if it may have to be killed.
  const bool own_group = timeout_seconds > 0;
  const pid_t child = fork();
  if (own_group && child >= 0) setpgid(child, child);
  const ChildResult result =
      child > 0 ? wait_for(child, own_group ? -child : child, signals, timeout_seconds, is_done) : ChildResult{};
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (child == 0) become(body);
  if (child < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  return result;
}

int execute(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::fflush(nullptr);
  execvp(arguments.front(), arguments.data());
  const int error = errno;
  std::fprintf(stderr, "vkgraft: cannot start %s: %s\n", arguments.front(), std::strerror(error));
  return error == ENOENT ? kNotFoundStatus : kCannotExecuteStatus;
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? kSignalStatus + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace vkgraft::tools
