#pragma once

#include <sys/types.h>

#include <span>

#include "tools/replay/batch.h"
#include "tools/replay/ledger.h"

namespace vkgraft::tools {

struct WorkerTask {
  std::shared_ptr<const foz::Archive> archive;
  foz::Hash application = 0;
  std::vector<foz::Key> pipelines;
  unsigned most_threads = 1;
};

struct WorkerExit {
  std::string start_error;            // Why the worker could not be made.
  std::string crash;                  // How the process ended, unless it ended well.
  std::vector<foz::Key> interrupted;  // Begun and not finished.
  std::vector<foz::Key> untouched;
  WorkerCost cost;
};

struct FinishedJob {
  foz::Key pipeline;
  Result result;
};

// A task that runs in a child process, which inherits the archive. It starts with one thread, and can be given more.
class WorkerProcess {
 public:
  // The caller must not have started Vulkan or a thread.
  WorkerProcess(const WorkerFactory& make_worker, WorkerTask task);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  // Returns when one of them has ended, or when it is time to show progress.
  static void wait_for_any(std::span<const std::unique_ptr<WorkerProcess>> workers);

  const WorkerTask& task() const { return task_; }
  unsigned threads() const { return threads_; }
  // The jobs that wait for each of its threads, or zero if another thread would be of no use.
  double backlog() const;
  void add_thread();

  // Hands out each finished job once.
  std::vector<FinishedJob> take_finished();
  // Once the process has ended.
  const std::optional<WorkerExit>& exit() const { return exit_; }

 private:
  void reap();
  std::vector<foz::Key> jobs_that_are(Ledger::Progress progress) const;

  WorkerTask task_;
  Ledger ledger_;
  pid_t child_ = -1;
  int pipe_ = -1;  // Nothing is written to it: it closes when the child ends.
  unsigned threads_ = 1;
  size_t seen_ = 0;
  std::vector<size_t> open_;  // Seen, and not handed out.
  std::optional<WorkerExit> exit_;
};

}  // namespace vkgraft::tools
