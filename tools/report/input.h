#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/log_reader.h"

namespace vkgraft::tools {

// A log, or a CSV file of statistics in the form of one.
struct Input {
  std::string name;
  store::Log log;
  bool is_csv = false;
  bool has_own_hashes = true;  // Fossilize's files know its hashes alone.

  bool has_two_sides() const;
};

inline std::string_view program_name(const store::RunRecord& run) {
  return run.application.empty() ? run.program : run.application;
}

// What stands for a pipeline in a CSV file.
inline uint64_t fossilize_hash(const store::PipelineRecord& record) {
  return record.archive_hash != 0 ? record.archive_hash : record.hash;
}

// Tells the two kinds apart by their contents. Warns of damaged lines; throws Error if nothing can be read.
Input parse_input(const std::string& name, std::string_view bytes);
Input read_input(const std::string& path);

// The logs that runs have left in the state folder, the newest first.
std::vector<std::string> recent_logs(int64_t newer_than_ns = 0);

// The newest of them that holds a pipeline, since a launcher can outlive its game. Throws Error if there is none.
Input read_last_log();

}  // namespace vkgraft::tools
