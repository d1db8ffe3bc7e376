#include "store/cache.h"

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "store/attempt.h"
#include "store/background.h"
#include "store/database.h"
#include "store/files.h"

namespace vkgraft::store {
namespace {

// A transaction costs as much as dozens of entries, so the writer gathers them for a while.
constexpr std::chrono::milliseconds kGatherTime{250};
constexpr std::chrono::seconds kLongestFlush{10};
// A few hits are not worth a thread while the program waits. They are noted with the next write, or at the end.
constexpr size_t kHitsWorthAThread = 64;
constexpr size_t kLargeBatch = size_t{2} << 20;
// With a stalled disk, entries beyond this are dropped.
constexpr size_t kLargestBacklog = size_t{64} << 20;
constexpr int kReaderPatienceMs = 500;
constexpr int kWriterPatienceMs = 1000;
constexpr int kMostBusyFailures = 3;
constexpr int kMostRepairs = 3;

// The open caches of this process. It is never destroyed, since a game's threads can outlive static objects.
class Registry {
 public:
  static Registry& get() {
    static Registry& registry = *new Registry;
    return registry;
  }

  // A child inherits SQLite's record of locks but not the locks, and mutexes but not the threads that hold them.
  // So it touches no cache: neither the inherited ones nor a new one.
  bool inherited() const { return inherited_.load(std::memory_order_relaxed); }

  void add(Cache* cache) {
    const std::lock_guard lock(mutex_);
    caches_.push_back(cache);
    ++open_count_;
  }

  void remove(Cache* cache) {
    const std::lock_guard lock(mutex_);
    std::erase(caches_, cache);
  }

  void note_closed() { --open_count_; }

 private:
  Registry() {
    pthread_atfork(nullptr, nullptr, [] { get().inherited_ = get().inherited_ || get().open_count_ > 0; });
    std::atexit([] { get().flush_all(); });
  }

  void flush_all() {
    if (inherited()) return;
    const std::lock_guard lock(mutex_);
    for (Cache* cache : caches_) cache->flush();
  }

  std::mutex mutex_;
  std::vector<Cache*> caches_;
  std::atomic<int> open_count_ = 0;
  std::atomic<bool> inherited_ = false;
};

struct Batch {
  std::unordered_map<Digest, std::string, DigestHasher> values;
  std::vector<Digest> used;
  size_t bytes = 0;

  bool empty() const { return values.empty() && used.empty(); }
};

// A connection that is opened again after the files were replaced.
struct Connection {
  int patience_ms;
  std::optional<Database> database;
  int repairs_seen = 0;
  int busy_failures = 0;  // In a row.
};

}  // namespace

class Cache::State {
 public:
  State(std::string folder, uint64_t size_limit) : folder_(std::move(folder)), size_limit_(size_limit) {}

  ~State() {
    {
      const std::lock_guard lock(mutex_);
      note_hits_without_writer();
      stopping_ = true;
    }
    work_arrived_.notify_one();
    if (writer_thread_.joinable()) writer_thread_.join();
  }

  void open() {
    use(reader_, readable_, [](Database&) {});
  }

  std::optional<std::string> find(const Digest& key) {
    std::optional<std::string> value = find_unwritten(key);
    if (value) return value;
    {
      const std::lock_guard lock(reader_mutex_);
      use(reader_, readable_, [&](Database& database) { value = database.find(key); });
    }
    if (value) enqueue(sizeof key, [&] { waiting_.used.push_back(key); });
    return value;
  }

  void insert(const Digest& key, std::string value) {
    enqueue(value.size(), [&] { waiting_.values.insert_or_assign(key, std::move(value)); });
  }

  void flush() {
    std::unique_lock lock(mutex_);
    note_hits_without_writer();
    ++flushes_;
    work_arrived_.notify_one();
    work_done_.wait_for(lock, kLongestFlush, [&] { return waiting_.empty() && writing_.empty(); });
    --flushes_;
  }

 private:
  std::optional<std::string> find_unwritten(const Digest& key) {
    const std::lock_guard lock(mutex_);
    for (const Batch* batch : {&waiting_, &writing_}) {
      if (const auto entry = batch->values.find(key); entry != batch->values.end()) return entry->second;
    }
    return std::nullopt;
  }

  template <typename Add>
  void enqueue(size_t bytes, Add add) {
    const std::lock_guard lock(mutex_);
    if (!writable_ || waiting_.bytes > kLargestBacklog) return;
    const bool wake = waiting_.empty() || waiting_.bytes + bytes >= kLargeBatch;
    add();
    waiting_.bytes += bytes;
    if (!waiting_.values.empty() || waiting_.used.size() >= kHitsWorthAThread) start_writer();
    if (wake) work_arrived_.notify_one();
  }

  // A run of a few hits ends without ever having had a thread or a second connection. It holds `mutex_`.
  void note_hits_without_writer() {
    if (writer_thread_.joinable() || waiting_.empty()) return;
    const std::lock_guard lock(reader_mutex_);
    use(reader_, writable_, [&](Database& database) { database.write({}, waiting_.used, size_limit_); });
    waiting_ = {};
  }

  void start_writer() {
    try {
      if (!writer_thread_.joinable()) writer_thread_ = start_without_signals([this] { write_batches(); });
    } catch (const std::exception& error) {
      give_up(writable_, error.what());
      waiting_ = {};
    }
  }

  void write_batches() {
    pthread_setname_np(pthread_self(), "vkgraft-cache");
    Connection writer{kWriterPatienceMs};
    std::unique_lock lock(mutex_);
    for (;;) {
      work_arrived_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      work_arrived_.wait_for(lock, kGatherTime, [&] { return stopping_ || flushes_ || waiting_.bytes >= kLargeBatch; });
      std::swap(waiting_, writing_);
      lock.unlock();
      use(writer, writable_, [&](Database& database) { write_batch(database); });
      lock.lock();
      writing_ = {};
      work_done_.notify_all();
    }
  }

  void write_batch(Database& database) const {
    std::vector<DatabaseEntry> entries;
    entries.reserve(writing_.values.size());
    for (const auto& [key, value] : writing_.values) entries.push_back({key, value});
    database.write(entries, writing_.used, size_limit_);
  }

  // Runs `action`, and once more after a repair. A failure to write leaves reading on.
  template <typename Action>
  void use(Connection& connection, std::atomic<bool>& ability, Action action) {
    while (readable_ && ability) {
      try {
        if (!connection.database || connection.repairs_seen != repairs_) {
          connection.repairs_seen = repairs_;
          connection.database.emplace(folder_, connection.patience_ms);
        }
        action(*connection.database);
        connection.busy_failures = 0;
      } catch (const DatabaseError& error) {
        if (error.kind == DatabaseError::Kind::damaged && repair(connection)) continue;
        const bool may_pass = error.kind == DatabaseError::Kind::busy && ++connection.busy_failures < kMostBusyFailures;
        if (!may_pass) give_up(ability, error.message);
      } catch (const std::bad_alloc&) {
        give_up(ability, "out of memory");
      }
      return;
    }
  }

  bool repair(Connection& connection) {
    connection.database.reset();
    const std::lock_guard lock(repair_mutex_);
    if (connection.repairs_seen != repairs_) return true;
    if (repairs_ == kMostRepairs) return false;
    if (!attempt([&] { Database::delete_files(folder_); })) return false;
    ++repairs_;
    return true;
  }

  void give_up(std::atomic<bool>& ability, std::string_view cause) {
    ability = false;
    if (!warned_.exchange(true))
      attempt([&] { warn("cannot use the cache in " + folder_ + ": " + std::string(cause)); });
  }

  const std::string folder_;
  const uint64_t size_limit_;

  std::mutex reader_mutex_;
  Connection reader_{kReaderPatienceMs};

  std::mutex repair_mutex_;
  std::atomic<int> repairs_ = 0;
  std::atomic<bool> readable_ = true;
  std::atomic<bool> writable_ = true;
  std::atomic<bool> warned_ = false;

  std::mutex mutex_;  // Guards what follows. Only the writer changes `writing_`, so it reads it unlocked.
  std::condition_variable work_arrived_;
  std::condition_variable work_done_;
  Batch waiting_;
  Batch writing_;
  int flushes_ = 0;
  bool stopping_ = false;
  std::thread writer_thread_;
};

Cache::Cache(const std::string& folder, uint64_t size_limit) {
  if (Registry::get().inherited()) return;
  state_ = std::make_unique<State>(folder, size_limit);
  Registry::get().add(this);
  state_->open();
}

Cache::~Cache() {
  if (Registry::get().inherited()) {
    [[maybe_unused]] const State* left_to_the_parent = state_.release();
    return;
  }
  Registry::get().remove(this);
  state_.reset();
  Registry::get().note_closed();
}

std::optional<std::string> Cache::find(const Digest& key) {
  return Registry::get().inherited() ? std::nullopt : state_->find(key);
}

void Cache::insert(const Digest& key, std::string value) {
  if (!Registry::get().inherited()) state_->insert(key, std::move(value));
}

void Cache::flush() {
  if (!Registry::get().inherited()) state_->flush();
}

}  // namespace vkgraft::store
