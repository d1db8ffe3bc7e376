#include "store/log_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <optional>

#include "store/attempt.h"
#include "store/background.h"
#include "store/files.h"
#include "store/hash.h"

namespace vkgraft::store {
namespace {

// Nobody asked for a per-run log, so it must not fill the disk. A log with a given path has no limit.
constexpr int64_t kPerRunLogLimit = int64_t{256} << 20;
constexpr std::string_view kPerRunSuffix = ".vkgraft.jsonl";
constexpr std::chrono::milliseconds kLogGatherTime{50};
// With a stalled disk, the program waits rather than lose records or fill its memory.
constexpr size_t kLargestLogBacklog = size_t{16} << 20;
constexpr size_t kKeptCapacity = size_t{256} << 10;

void delete_old_logs(const std::string& folder, const LogLimits& limits) {
  std::vector<FolderEntry> logs = list_folder(folder, kPerRunSuffix);
  std::sort(logs.begin(), logs.end(),
            [](const FolderEntry& a, const FolderEntry& b) { return a.modified_ns > b.modified_ns; });
  uint64_t bytes = 0;
  for (size_t i = 0; i < logs.size(); ++i) {
    bytes += logs[i].size;
    if (i + 1 >= limits.files || bytes > limits.bytes) unlink((folder + "/" + logs[i].name).c_str());
  }
}

std::string start_time() {
  const time_t now = time(nullptr);
  tm fields{};
  gmtime_r(&now, &fields);
  char text[32];
  return {text, strftime(text, sizeof text, "%Y%m%d-%H%M%S", &fields)};
}

// Another process may be in the middle of a write, which shows page by page. Touching the file waits for that to end.
bool has_stopped_at(int descriptor, off_t size) {
  struct stat status {};
  futimens(descriptor, nullptr);
  return fstat(descriptor, &status) != 0 || status.st_size == size;
}

bool ends_inside_a_line(const std::string& path, off_t size) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  char last = '\n';
  const bool torn = pread(descriptor, &last, 1, size - 1) == 1 && last != '\n';
  close(descriptor);
  return torn;
}

}  // namespace

std::string plain_name(std::string_view program) {
  constexpr size_t kLongest = 64;
  std::string name(program.substr(0, kLongest));
  for (char& c : name) {
    const bool plain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-';
    if (!plain) c = '_';
  }
  return name;
}

std::string experiment_log_path(const std::string& folder, std::string_view program, uint64_t experiment) {
  return folder + "/" + plain_name(program) + "-ab-" + to_hex(experiment) + std::string(kPerRunSuffix);
}

std::string per_run_log_path(const std::string& folder, std::string_view program, const LogLimits& limits) {
  static const std::string started = start_time();
  std::string path =
      folder + "/" + plain_name(program) + "-" + started + "-" + std::to_string(getpid()) + std::string(kPerRunSuffix);
  if (access(path.c_str(), F_OK) != 0) delete_old_logs(folder, limits);
  return path;
}

// The lines that wait for the disk, and the thread that writes them. Each write holds whole lines.
class LogWriter::Backlog {
 public:
  explicit Backlog(LogWriter& writer) : writer_(writer) {}

  ~Backlog() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
    flush();
  }

  void add(std::string_view line) {
    std::unique_lock lock(mutex_);
    const bool was_empty = lines_.empty();
    lines_ += line;
    const bool can_wait = !exiting_ && lines_.size() < kLargestLogBacklog && (thread_.joinable() || start());
    lock.unlock();
    if (!can_wait) return flush();
    if (was_empty) wake_.notify_one();
  }

  void flush() {
    const std::lock_guard in_order(writing_mutex_);
    {
      const std::lock_guard lock(mutex_);
      writing_.swap(lines_);
    }
    writer_.write_now(writing_);
    writing_.clear();
    if (writing_.capacity() > kKeptCapacity) writing_.shrink_to_fit();
  }

 private:
  bool start() {
    try {
      thread_ = start_without_signals([this] { run(); });
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  void run() {
    for (std::unique_lock lock(mutex_); !stopping_; lock.lock()) {
      wake_.wait(lock, [&] { return stopping_ || !lines_.empty(); });
      wake_.wait_for(lock, kLogGatherTime, [&] { return stopping_; });
      lock.unlock();
      flush();
    }
  }

  LogWriter& writer_;
  std::mutex writing_mutex_;
  std::string writing_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::string lines_;
  bool stopping_ = false;
  std::atomic<bool> exiting_ = false;
  std::thread thread_;
  ExitAction at_exit_{[this] {
    exiting_ = true;
    flush();
  }};
};

LogWriter::LogWriter(const Settings& settings, std::string_view program) : forks_(forks_so_far()) {
  if (settings.log == LogChoice::path) {
    path_ = settings.log_path;
  } else if (settings.log == LogChoice::per_run && !settings.log_folder.empty()) {
    path_ = per_run_log_path(settings.log_folder, program);
    bytes_left_ = kPerRunLogLimit;
  }
  if (!path_.empty()) open_file();
  if (enabled() && !settings.log_at_once) backlog_ = std::make_unique<Backlog>(*this);
}

// The child of a fork has the backlog without its thread, and the parent writes those lines.
LogWriter::~LogWriter() {
  if (!has_backlog()) std::ignore = backlog_.release();
  backlog_.reset();
  if (descriptor_ >= 0) close(descriptor_);
}

bool LogWriter::has_backlog() const { return backlog_ && forks_ == forks_so_far(); }

void LogWriter::open_file() {
  enabled_ = true;
  make_folders(parent_folder(path_));
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
  if (descriptor_ < 0) return stop();
  struct stat status {};
  is_file_ = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
  // The torn line of an earlier run must not swallow this run's first record.
  const off_t size = is_file_ ? status.st_size : 0;
  if (size > 0 && ends_inside_a_line(path_, size) && has_stopped_at(descriptor_, size)) write_now("\n");
}

void LogWriter::write(std::string_view line) {
  if (!enabled()) return;
  if (has_backlog() && line_count_++ >= kLinesWorthAThread) return backlog_->add(line);
  write_now(line);
}

void LogWriter::flush(std::string_view last_line) {
  if (has_backlog()) backlog_->flush();
  write_now(last_line);
}

void LogWriter::write_now(std::string_view lines) {
  if (!enabled()) return;
  if (bytes_left_.fetch_sub(static_cast<int64_t>(lines.size()), std::memory_order_relaxed) < 0) {
    return stop("it has reached its size limit");
  }
  std::optional<WithoutPipeSignal> unharmed;
  if (!is_file_) unharmed.emplace();
  if (!write_all(descriptor_, lines)) stop();
}

void LogWriter::stop(const char* cause) {
  if (!enabled_.exchange(false)) return;
  attempt([&] {
    const std::string reason = cause ? cause : last_error();
    warn("cannot write the log " + path_ + ": " + reason);
  });
}

}  // namespace vkgraft::store
