#include "tools/replay/worker_threads.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <thread>

#include "tools/replay/replayer.h"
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

// Linux may queue a new thread behind its creator for milliseconds while a core is idle, which is all the time that a
// small archive takes. Afterwards the thread may run anywhere again. On a single core the calls fail, and do nothing.
void move_to_another_core(std::thread& thread) {
  cpu_set_t allowed;
  const int own = sched_getcpu();
  if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(own, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
  pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

// The calling thread is the first of them, and starts the others between its jobs.
class Crew {
 public:
  Crew(Worker& worker, const WorkerTask& task, Ledger& ledger) : worker_(worker), task_(task), ledger_(ledger) {}

  void run() {
    do {
      start_allowed_threads();
    } while (do_next_job(0));
    for (std::thread& thread : others_) thread.join();
  }

  uint64_t others_cpu_ns() const { return others_cpu_ns_; }

 private:
  void start_allowed_threads() {
    const size_t allowed = std::min(ledger_.allowed_threads(), task_.most_threads);
    while (others_.size() + 1 < allowed && next_ < task_.pipelines.size()) {
      others_.emplace_back([this, thread = others_.size() + 1] {
        while (do_next_job(thread)) {
        }
        others_cpu_ns_ += thread_cpu_ns();
      });
      move_to_another_core(others_.back());
    }
  }

  bool do_next_job(unsigned thread) {
    const size_t job = next_++;
    if (job >= task_.pipelines.size()) return false;
    ledger_.begin(job);
    ledger_.finish(job, process(worker_, task_.pipelines[job], thread));
    return true;
  }

  Worker& worker_;
  const WorkerTask& task_;
  Ledger& ledger_;
  std::vector<std::thread> others_;
  std::atomic<size_t> next_ = 0;
  std::atomic<uint64_t> others_cpu_ns_ = 0;
};

}  // namespace

void do_jobs(const WorkerFactory& make_worker, const WorkerTask& task, Ledger& ledger) {
  const uint64_t thread_start = thread_cpu_ns();
  const uint64_t process_start = process_cpu_ns();
  std::unique_ptr<Worker> worker;
  try {
    worker = make_worker(*task.archive, task.application, task.most_threads);
  } catch (const std::exception& error) {
    return ledger.fail_to_start(error.what());
  }

  Crew crew(*worker, task, ledger);
  const uint64_t jobs_start = wall_ns();
  const uint64_t jobs_start_cpu = thread_cpu_ns();
  crew.run();
  const uint64_t jobs_cpu = thread_cpu_ns() - jobs_start_cpu;
  WorkerCost cost{.jobs_wall_ns = wall_ns() - jobs_start};

  worker.reset();
  const uint64_t all_threads = process_cpu_ns() - process_start;
  const uint64_t this_thread = thread_cpu_ns() - thread_start;
  cost.start_and_stop_cpu_ns = this_thread - jobs_cpu;
  cost.helper_cpu_ns = all_threads - std::min(all_threads, this_thread + crew.others_cpu_ns());
  ledger.stop(cost);
}

}  // namespace vkgraft::tools
