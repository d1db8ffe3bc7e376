#pragma once

#include <string>
#include <string_view>

#include "tools/report/input.h"

// Statistics in the columns that `fossilize-replay --enable-pipeline-stats` writes for RADV.
namespace vkgraft::tools {

class Study;

std::string to_csv(const Study& study);

// Whether one of the first lines is such a header.
bool is_statistics_csv(std::string_view text);

// Columns go by their names, and cells may be parted by commas, semicolons or tabs. Trouble is in the log's `error`.
Input parse_csv(std::string_view text);

}  // namespace vkgraft::tools
