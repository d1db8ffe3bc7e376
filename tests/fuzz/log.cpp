#include <cstdlib>

#include "tests/fuzz/readers.h"
#include "tools/report/csv.h"
#include "tools/report/study.h"
#include "tools/system/error.h"

namespace vkgraft::fuzz {

size_t read_log(std::string_view bytes) {
  std::vector<tools::Input> inputs;
  try {
    inputs.push_back(tools::parse_input("input", bytes));
  } catch (const tools::Error&) {
    return 0;
  }
  const tools::Study study(std::move(inputs), {});
  for (const tools::Side& side : study.sides) tools::creation_of(side).quantile_us(0.5);
  if (study.ab) store::describe_ab(*study.ab, study.sides.back().input->log.runs);
  // No name may break out of its cell.
  const store::Log again = tools::parse_csv(tools::to_csv(study)).log;
  if (!again.error.empty() || !again.damaged_lines.empty()) std::abort();
  return study.hurt().size() + study.costliest().size();
}

}  // namespace vkgraft::fuzz
