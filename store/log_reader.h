#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "store/activity_records.h"
#include "store/records.h"

namespace vkgraft::store {

struct Log {
  std::vector<RunRecord> runs;
  std::vector<PipelineRecord> pipelines;
  Activity activity;
  std::vector<size_t> damaged_lines;  // Counted from 1. They are skipped; a killed game can leave one.
  std::string error;                  // Set when this is no log at all, or one of a newer format.
};

// A byte-order mark, CRLF, blank lines, upper-case hashes, and unknown fields and record types are all fine.
Log parse_log(std::string_view text);

// As above. An error names the file.
Log read_log(const std::string& path);

}  // namespace vkgraft::store
