#pragma once

#include "tools/replay/worker_process.h"

namespace vkgraft::tools {

// What a worker process does: the task's jobs, on as many threads as the ledger allows at each moment.
void do_jobs(const WorkerFactory& make_worker, const WorkerTask& task, Ledger& ledger);

}  // namespace vkgraft::tools
