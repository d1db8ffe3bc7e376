#pragma once

#include <functional>
#include <span>

#include "tools/replay/batch.h"

namespace vkgraft::tools {

struct WorkerTask {
  const WorkerFactory& make_worker;
  const foz::Archive& archive;
  foz::Hash application;
  std::span<const foz::Key> pipelines;
  unsigned threads;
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

// Runs the task in a child process, which inherits the archive. The caller must not have started Vulkan or a thread.
WorkerExit run_worker_process(const WorkerTask& task, const std::function<void(std::vector<FinishedJob>)>& on_results);

}  // namespace vkgraft::tools
