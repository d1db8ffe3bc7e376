#include "tools/replay/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "store/files.h"
#include "tools/replay/ledger.h"
#include "tools/system/clock.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

Result process(Worker& worker, foz::Key pipeline, unsigned thread) {
  try {
    return worker.process(pipeline, thread);
  } catch (const Unavailable& error) {
    return {.verdict = Verdict::skipped, .reason = error.what()};
  } catch (const std::exception& error) {
    return {.verdict = Verdict::failed, .detail = error.what()};
  }
}

void work(const WorkerTask& task, Ledger& ledger) {
  const uint64_t process_start = process_cpu_ns();
  const uint64_t thread_start = thread_cpu_ns();
  std::unique_ptr<Worker> worker;
  try {
    worker = task.make_worker(task.archive, task.application, task.threads);
  } catch (const std::exception& error) {
    return ledger.fail_to_start(error.what());
  }

  std::atomic<size_t> next = 0;
  std::atomic<uint64_t> jobs_cpu = 0;
  const auto take_jobs = [&](unsigned thread) {
    for (size_t job = next++; job < task.pipelines.size(); job = next++) {
      ledger.begin(job);
      ledger.finish(job, process(*worker, task.pipelines[job], thread));
    }
    jobs_cpu += thread_cpu_ns();
  };
  WorkerCost cost;
  const uint64_t jobs_start = wall_ns();
  std::vector<std::thread> threads(task.threads);
  for (unsigned i = 0; i < task.threads; ++i) threads[i] = std::thread(take_jobs, i);
  for (std::thread& thread : threads) thread.join();
  cost.jobs_wall_ns = wall_ns() - jobs_start;

  worker.reset();
  cost.start_and_stop_cpu_ns = thread_cpu_ns() - thread_start;
  const uint64_t own = cost.start_and_stop_cpu_ns + jobs_cpu;
  cost.helper_cpu_ns = std::max(process_cpu_ns() - process_start, own) - own;
  ledger.stop(cost);
}

// Hands out each finished job of a ledger once. Jobs are taken in order, so only those between the first that is still
// under way and the first that is untouched need a look.
class Collector {
 public:
  Collector(const Ledger& ledger, std::span<const foz::Key> pipelines) : ledger_(ledger), pipelines_(pipelines) {}

  std::vector<FinishedJob> take_finished(bool worker_has_ended) {
    for (; seen_ < pipelines_.size(); ++seen_) {
      if (!worker_has_ended && ledger_.progress(seen_) == Ledger::Progress::untouched) break;
      open_.push_back(seen_);
    }
    std::vector<FinishedJob> finished;
    std::erase_if(open_, [&](size_t job) {
      if (ledger_.progress(job) != Ledger::Progress::finished) return false;
      finished.push_back({pipelines_[job], ledger_.result(job)});
      return true;
    });
    return finished;
  }

  std::vector<foz::Key> left(Ledger::Progress progress) const {
    std::vector<foz::Key> keys;
    for (const size_t job : open_) {
      if (ledger_.progress(job) == progress) keys.push_back(pipelines_[job]);
    }
    return keys;
  }

 private:
  const Ledger& ledger_;
  std::span<const foz::Key> pipelines_;
  size_t seen_ = 0;
  std::vector<size_t> open_;  // Seen, and not handed out.
};

// Nothing is written to the pipe: it closes when the worker ends. A reader that woke more often would take a core from
// the worker.
bool wait_for_end(int pipe) {
  constexpr int kIntervalMs = 50;
  pollfd waiting{.fd = pipe, .events = POLLIN};
  return poll(&waiting, 1, kIntervalMs) > 0;
}

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

WorkerExit run_worker_process(const WorkerTask& task, const std::function<void(std::vector<FinishedJob>)>& on_results) {
  Ledger ledger(task.pipelines.size());
  int ends[2];
  std::fflush(nullptr);
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error("cannot start a process: " + store::last_error());
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    work(task, ledger);
    std::exit(EXIT_SUCCESS);
  }
  close(ends[1]);

  Collector collector(ledger, task.pipelines);
  while (!wait_for_end(ends[0])) on_results(collector.take_finished(false));
  close(ends[0]);
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  on_results(collector.take_finished(true));

  WorkerExit exit{.start_error = ledger.start_error(),
                  .crash = describe_end(status),
                  .interrupted = collector.left(Ledger::Progress::begun),
                  .untouched = collector.left(Ledger::Progress::untouched),
                  .cost = ledger.cost().value_or(WorkerCost{})};
  if (exit.crash.empty() && !ledger.cost()) exit.crash = "an early exit";
  exit.cost.peak_memory_kib = usage.ru_maxrss;
  return exit;
}

}  // namespace vkgraft::tools
