#pragma once

#include "tools/cli/command.h"
#include "tools/report/study.h"

namespace vkgraft::tools {

// What `diff` and `report` both take.
struct RankingOptions {
  StudyOptions study;
  unsigned top = 10;
  bool by_program = false;
};

void add_ranking_options(Command& command, RankingOptions& options);

}  // namespace vkgraft::tools
