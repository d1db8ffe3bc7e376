#include "tools/replay/ledger.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "store/files.h"
#include "tools/system/error.h"

// Fresh pages are zero, which is the first state of every struct here. A worker that goes wrong may write anywhere, so
// the parent trusts no length and no enumerator.
namespace vkgraft::tools {
namespace {

constexpr size_t kLongestReason = 255;
constexpr size_t kLongestDetail = 1535;

uint16_t store_text(std::string_view text, std::span<char> place) { return text.copy(place.data(), place.size()); }

std::string stored_text(std::span<const char> place, size_t length) {
  return {place.data(), std::min(length, place.size())};
}

}  // namespace

struct Ledger::Summary {
  std::atomic<unsigned> allowed_threads;
  WorkerCost cost;
  bool has_stopped;
  uint16_t error_length;
  char error[kLongestDetail];
};

struct Ledger::Entry {
  Result::Figures figures;
  std::atomic<Progress> progress;
  Verdict verdict;
  uint16_t reason_length;
  uint16_t detail_length;
};

struct Ledger::Texts {
  char reason[kLongestReason];
  char detail[kLongestDetail];
};

Ledger::Ledger(size_t job_count) {
  const size_t bytes = sizeof(Summary) + job_count * (sizeof(Entry) + sizeof(Texts));
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw Error("cannot start a process: " + store::last_error());
  memory_ = {static_cast<std::byte*>(memory), bytes};
  summary_ = static_cast<Summary*>(memory);
  entries_ = reinterpret_cast<Entry*>(summary_ + 1);
  texts_ = reinterpret_cast<Texts*>(entries_ + job_count);
}

Ledger::~Ledger() { munmap(memory_.data(), memory_.size()); }

unsigned Ledger::allowed_threads() const { return summary_->allowed_threads.load(std::memory_order_relaxed); }

void Ledger::allow_threads(unsigned count) { summary_->allowed_threads.store(count, std::memory_order_relaxed); }

void Ledger::begin(size_t job) { entries_[job].progress.store(Progress::begun, std::memory_order_release); }

void Ledger::finish(size_t job, const Result& result) {
  Entry& entry = entries_[job];
  entry.figures = result.figures;
  entry.verdict = result.verdict;
  entry.reason_length = store_text(result.reason, texts_[job].reason);
  entry.detail_length = store_text(result.detail, texts_[job].detail);
  entry.progress.store(Progress::finished, std::memory_order_release);
}

void Ledger::fail_to_start(std::string_view error) { summary_->error_length = store_text(error, summary_->error); }

void Ledger::stop(const WorkerCost& cost) {
  summary_->cost = cost;
  summary_->has_stopped = true;
}

Ledger::Progress Ledger::progress(size_t job) const {
  return std::min(entries_[job].progress.load(std::memory_order_acquire), Progress::finished);
}

Result Ledger::result(size_t job) const {
  const Entry& entry = entries_[job];
  return {std::min(entry.verdict, Verdict::failed), stored_text(texts_[job].reason, entry.reason_length),
          stored_text(texts_[job].detail, entry.detail_length), entry.figures};
}

std::string Ledger::start_error() const { return stored_text(summary_->error, summary_->error_length); }

std::optional<WorkerCost> Ledger::cost() const {
  return summary_->has_stopped ? std::optional(summary_->cost) : std::nullopt;
}

}  // namespace vkgraft::tools
