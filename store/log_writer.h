#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "store/settings.h"

namespace vkgraft::store {

// Appends whole lines, so threads and processes can share a file, and a game that is killed leaves a readable one.
// After the first failure it warns and writes no more.
class LogWriter {
 public:
  LogWriter(const Settings& settings, std::string_view program);
  ~LogWriter();
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;

  bool enabled() const { return enabled_.load(std::memory_order_relaxed); }
  const std::string& path() const { return path_; }

  // Starting and ending a thread takes as long as writing so many lines, so a program with fewer gets none.
  static constexpr uint64_t kLinesWorthAThread = 20;

  // Beyond those, it returns at once and a thread writes the line a moment later, unless the settings forbid that.
  void write(std::string_view line);

  // Returns when all lines are in the file. The destructor and the exit of the process do this too.
  void flush(std::string_view last_line = "");

 private:
  class Backlog;

  void open_file();
  bool has_backlog() const;
  void write_now(std::string_view lines);
  void stop(const char* cause = nullptr);  // Without one, errno has it.

  std::string path_;
  int descriptor_ = -1;
  bool is_file_ = false;  // And not a pipe or a terminal.
  std::atomic<bool> enabled_ = false;
  std::atomic<int64_t> bytes_left_ = INT64_MAX;
  std::atomic<uint64_t> line_count_ = 0;
  const unsigned forks_;
  std::unique_ptr<Backlog> backlog_;
};

struct LogLimits {
  size_t files = 40;
  uint64_t bytes = uint64_t{512} << 20;
};

// A path in `folder` for this process's log, the same on every call. Deletes the oldest logs beyond the limits.
std::string per_run_log_path(const std::string& folder, std::string_view program, const LogLimits& limits = {});

// The log in `folder` that the whole runs of one A/B test share.
std::string experiment_log_path(const std::string& folder, std::string_view program, uint64_t experiment);

// A program's name as a part of a file's.
std::string plain_name(std::string_view program);

}  // namespace vkgraft::store
