#include <stdexcept>

#include "tests/fuzz/readers.h"
#include "tools/report/csv.h"
#include "tools/report/study.h"
#include "tools/report/text.h"
#include "tools/system/error.h"

namespace vkgraft::fuzz {
namespace {

size_t read_log(std::string_view bytes) {
  constexpr size_t kTop = 3;
  const size_t between = bytes.find(kBetweenLogs);
  std::vector<tools::Input> inputs;
  try {
    inputs.push_back(tools::parse_input("a", bytes.substr(0, between)));
    if (between != std::string_view::npos) inputs.push_back(tools::parse_input("b", bytes.substr(between + 1)));
  } catch (const tools::Error&) {
    return 0;
  }
  const tools::Study study(std::move(inputs), {});
  tools::print_overview(study);
  study.sides.size() == 1 ? tools::print_shaders(study, kTop) : tools::print_changes(study, kTop, true);

  const store::Log again = tools::parse_csv(tools::to_csv(study)).log;
  if (!again.error.empty() || !again.damaged_lines.empty()) throw std::logic_error("the CSV file does not read back");
  return study.hurt().size() + study.costliest().size();
}

}  // namespace

const Reader kLog = {read_log, [](std::string& bytes, Mutator& mutator) { mutator.change_json(bytes); }};

}  // namespace vkgraft::fuzz
