#include "tools/replay/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "store/files.h"
#include "tools/replay/worker_threads.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

WorkerProcess::WorkerProcess(const WorkerFactory& make_worker, WorkerTask task)
    : task_(std::move(task)), ledger_(task_.pipelines.size()) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot start a process: " + store::last_error());
  std::fflush(nullptr);
  child_ = fork();
  if (child_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    do_jobs(make_worker, task_, ledger_);
    std::exit(EXIT_SUCCESS);
  }
  const std::string cause = child_ < 0 ? store::last_error() : "";
  close(ends[1]);
  pipe_ = ends[0];
  if (child_ > 0) return;
  close(pipe_);
  throw Error("cannot start a process: " + cause);
}

WorkerProcess::~WorkerProcess() {
  close(pipe_);
  if (exit_) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

// A parent that woke more often would take a core from the workers.
void WorkerProcess::wait_for_any(std::span<const std::unique_ptr<WorkerProcess>> workers) {
  constexpr int kIntervalMs = 50;
  std::vector<pollfd> pipes;
  for (const auto& worker : workers) pipes.push_back({.fd = worker->pipe_, .events = POLLIN});
  if (poll(pipes.data(), pipes.size(), kIntervalMs) <= 0) return;
  for (size_t i = 0; i < pipes.size(); ++i) {
    if (pipes[i].revents != 0) workers[i]->reap();
  }
}

double WorkerProcess::backlog() const {
  const size_t waiting = task_.pipelines.size() - seen_;
  const size_t unfinished = waiting + open_.size();
  const bool is_of_use = !exit_ && waiting > 0 && threads_ < std::min<size_t>(task_.most_threads, unfinished);
  return is_of_use ? static_cast<double>(waiting) / threads_ : 0;
}

void WorkerProcess::add_thread() { ledger_.allow_threads(++threads_); }

// Jobs are taken in order, so only those between the first that is still under way and the first that is untouched
// need a look.
std::vector<FinishedJob> WorkerProcess::take_finished() {
  for (; seen_ < task_.pipelines.size(); ++seen_) {
    if (!exit_ && ledger_.progress(seen_) == Ledger::Progress::untouched) break;
    open_.push_back(seen_);
  }
  std::vector<FinishedJob> finished;
  std::erase_if(open_, [&](size_t job) {
    if (ledger_.progress(job) != Ledger::Progress::finished) return false;
    finished.push_back({task_.pipelines[job], ledger_.result(job)});
    return true;
  });
  return finished;
}

void WorkerProcess::reap() {
  int status = 0;
  rusage usage{};
  wait4(child_, &status, 0, &usage);
  exit_ = {.start_error = ledger_.start_error(),
           .crash = describe_end(status),
           .interrupted = jobs_that_are(Ledger::Progress::begun),
           .untouched = jobs_that_are(Ledger::Progress::untouched),
           .cost = ledger_.cost().value_or(WorkerCost{})};
  if (exit_->crash.empty() && !ledger_.cost()) exit_->crash = "an early exit";
  exit_->cost.peak_memory_kib = usage.ru_maxrss;
}

std::vector<foz::Key> WorkerProcess::jobs_that_are(Ledger::Progress progress) const {
  std::vector<foz::Key> keys;
  for (size_t job = 0; job < task_.pipelines.size(); ++job) {
    if (ledger_.progress(job) == progress) keys.push_back(task_.pipelines[job]);
  }
  return keys;
}

}  // namespace vkgraft::tools
