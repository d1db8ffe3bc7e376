#include "store/log_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "store/files.h"

namespace vkgraft::store {
namespace {

// Nobody asked for a per-run log, so it must not fill the disk. A log with a given path has no limit.
constexpr int64_t kPerRunLogLimit = int64_t{256} << 20;
constexpr std::string_view kPerRunSuffix = ".vkgraft.jsonl";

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

std::string plain_name(std::string_view program) {
  constexpr size_t kLongest = 64;
  std::string name(program.substr(0, kLongest));
  for (char& c : name) {
    const bool plain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-';
    if (!plain) c = '_';
  }
  return name;
}

bool ends_inside_a_line(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return false;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  char last = '\n';
  const bool torn = pread(descriptor, &last, 1, status.st_size - 1) == 1 && last != '\n';
  close(descriptor);
  return torn;
}

}  // namespace

std::string per_run_log_path(const std::string& folder, std::string_view program, const LogLimits& limits) {
  static const std::string started = start_time();
  std::string path =
      folder + "/" + plain_name(program) + "-" + started + "-" + std::to_string(getpid()) + std::string(kPerRunSuffix);
  if (access(path.c_str(), F_OK) != 0) delete_old_logs(folder, limits);
  return path;
}

LogWriter::LogWriter(const Settings& settings, std::string_view program) {
  if (settings.log == LogChoice::path) {
    path_ = settings.log_path;
  } else if (settings.log == LogChoice::per_run && !settings.log_folder.empty()) {
    path_ = per_run_log_path(settings.log_folder, program);
    bytes_left_ = kPerRunLogLimit;
  }
  if (!path_.empty()) open_file();
}

LogWriter::~LogWriter() {
  if (descriptor_ >= 0) close(descriptor_);
}

void LogWriter::open_file() {
  enabled_ = true;
  make_folders(parent_folder(path_));
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
  if (descriptor_ < 0) return stop(last_error());
  // The torn line of an earlier run must not swallow this run's first record.
  if (ends_inside_a_line(path_)) write("\n");
}

void LogWriter::write(std::string_view line) {
  if (!enabled()) return;
  if (bytes_left_.fetch_sub(static_cast<int64_t>(line.size()), std::memory_order_relaxed) < 0) {
    return stop("it has reached its size limit");
  }
  if (!write_all(descriptor_, line)) stop(last_error());
}

void LogWriter::stop(const std::string& cause) {
  if (enabled_.exchange(false)) warn("cannot write the log " + path_ + ": " + cause);
}

}  // namespace vkgraft::store
