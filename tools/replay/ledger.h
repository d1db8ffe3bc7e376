#pragma once

#include <optional>
#include <span>

#include "tools/replay/batch.h"

namespace vkgraft::tools {

// What a worker process has done, in memory that it shares with its parent. An entry costs the worker no system call,
// and stays when the worker crashes. Make it before the fork.
class Ledger {
 public:
  enum class Progress : uint8_t { untouched, begun, finished };

  explicit Ledger(size_t job_count);
  ~Ledger();
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  // For the worker. Long texts are cut.
  unsigned allowed_threads() const;
  void begin(size_t job);
  void finish(size_t job, const Result& result);
  void fail_to_start(std::string_view error);
  void stop(const WorkerCost& cost);

  // For the parent.
  void allow_threads(unsigned count);
  Progress progress(size_t job) const;
  Result result(size_t job) const;  // Once it is finished.
  // Once the worker has ended.
  std::string start_error() const;
  std::optional<WorkerCost> cost() const;

 private:
  struct Summary;
  struct Entry;
  struct Texts;

  std::span<std::byte> memory_;
  Summary* summary_;
  Entry* entries_;
  Texts* texts_;  // Apart from the entries, since most are empty and their pages are then never touched.
};

}  // namespace vkgraft::tools
