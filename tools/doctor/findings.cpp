#include "tools/doctor/findings.h"

#include <fmt/core.h>

#include "tools/system/text.h"

namespace vkgraft::tools::doctor {
namespace {

void print(std::string_view mark, std::string_view topic, std::string_view text, std::string_view remedy) {
  for (const std::string_view lines : {text, remedy}) {
    for (const std::string_view line : split(lines, '\n')) {
      fmt::print("{:<6}{:<11}{}\n", mark, topic, line);
      mark = topic = "";
    }
  }
  std::fflush(stdout);
}

}  // namespace

void Findings::fine(std::string_view topic, std::string_view text) const { print("ok", topic, text, ""); }

void Findings::note(std::string_view topic, std::string_view text, std::string_view remedy) const {
  print("note", topic, text, remedy);
}

void Findings::fault(std::string_view topic, std::string_view text, std::string_view remedy) {
  has_fault_ = true;
  print("FAIL", topic, text, remedy);
}

}  // namespace vkgraft::tools::doctor
