#pragma once

#include <string>
#include <vector>

#include "tools/report/study.h"

namespace vkgraft::tools {

struct PageOptions {
  std::vector<std::string> dumps;  // A folder for each log.
  unsigned most_listings = 500;
};

// The files of page/ with the study as data. The page's script puts all text on the screen as text.
std::string to_html(const Study& study, const PageOptions& options);

}  // namespace vkgraft::tools
