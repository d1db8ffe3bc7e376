#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "store/settings.h"

namespace vkgraft::store {

// Appends each line with one write and no buffer: threads and processes can share a file, and a game that is killed
// loses nothing. After the first failure it warns and writes no more.
class LogWriter {
 public:
  LogWriter(const Settings& settings, std::string_view program);
  ~LogWriter();
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;

  bool enabled() const { return enabled_.load(std::memory_order_relaxed); }
  void write(std::string_view line);

 private:
  void open_file();
  void stop(const std::string& cause);

  std::string path_;
  int descriptor_ = -1;
  std::atomic<bool> enabled_ = false;
  std::atomic<int64_t> bytes_left_ = INT64_MAX;
};

struct LogLimits {
  size_t files = 40;
  uint64_t bytes = uint64_t{512} << 20;
};

// A path in `folder` for this process's log, the same on every call. Deletes the oldest logs beyond the limits.
std::string per_run_log_path(const std::string& folder, std::string_view program, const LogLimits& limits = {});

}  // namespace vkgraft::store
