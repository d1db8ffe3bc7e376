#pragma once

#include <climits>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tools/foz/archive.h"

// Does one job for each chosen pipeline of some archives, for `replay` and `verify`.
namespace vkgraft::tools {

struct BatchOptions {
  std::vector<std::string> archives;  // Files, or folders to search.
  unsigned threads = 1;               // For all devices together.
  unsigned most_devices = UINT_MAX;   // At a time.
  unsigned shard = 0;                 // Counted from 0.
  unsigned shard_count = 1;
  unsigned repeats = 1;
  std::vector<foz::Hash> only;  // Empty means every pipeline.
  std::string results;          // A file for one line of JSON per result.
};

enum class Verdict : uint8_t { ours, driver, no_shaders, same, different, inconclusive, skipped, failed };

struct Result {
  Verdict verdict = Verdict::failed;
  std::string reason;  // Short, so that results can be counted by it.
  std::string detail;
  struct Figures {
    bool from_cache = false;
    uint64_t cpu_ns = 0;
    uint64_t wall_ns = 0;
    uint64_t our_cycles = 0;
    uint64_t driver_cycles = 0;
  } figures;
};

// Owns the Vulkan devices for the pipelines of one application of one archive.
class Worker {
 public:
  virtual ~Worker() = default;
  // Called from several threads at once, each with its own number below `most_threads`. May throw Unavailable or Error.
  virtual Result process(foz::Key pipeline, unsigned thread) = 0;
};

using WorkerFactory =
    std::function<std::unique_ptr<Worker>(const foz::Archive&, foz::Hash application, unsigned most_threads)>;

// What a worker cost apart from its jobs.
struct WorkerCost {
  uint64_t start_and_stop_cpu_ns = 0;
  uint64_t helper_cpu_ns = 0;  // Of the threads that the layer or the driver started.
  uint64_t jobs_wall_ns = 0;
  uint64_t peak_memory_kib = 0;
};

struct BatchOutcome {
  std::vector<Result> results;
  size_t archives_read = 0;
  size_t archives_unread = 0;
  size_t unexplained_crashes = 0;  // With no pipeline under way, or with several.
  uint64_t wall_ns = 0;

  size_t count(Verdict verdict) const;
  // kTrouble for an unread archive, or else kFailure for a failed or different pipeline.
  int exit_status() const;
};

// Each worker runs in a process of its own, so a pipeline that crashes the driver costs only its own result.
// Reports failures, differences and progress as they come.
BatchOutcome run_batch(const BatchOptions& options, const WorkerFactory& make_worker);

// A line with the number of results of this verdict, then their reasons, the commonest first.
// Without a whole to give a percentage of, a count of zero is left out.
void print_verdict(const BatchOutcome& outcome, Verdict verdict, const char* label, size_t percent_of = 0);

}  // namespace vkgraft::tools
