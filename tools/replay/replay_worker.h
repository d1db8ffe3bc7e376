#pragma once

#include "tools/replay/batch.h"

namespace vkgraft::tools {

// A worker that creates each pipeline, and says who compiled it and how long that took.
std::unique_ptr<Worker> make_replay_worker(const foz::Archive& archive, foz::Hash application, unsigned most_threads);

}  // namespace vkgraft::tools
