#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

// Which launch to try next. This is a pure function of the verdicts so far, so they are all that has to be kept.
namespace vkgraft::tools::bisect {

// A fault that needs more pipelines at once, or more switches, is taken for one that comes and goes.
inline constexpr size_t kMostCulprits = 4;

enum class Verdict : char { good = 'g', bad = 'b' };

struct Evidence {
  std::vector<uint64_t> pipelines;  // Those that vkgraft compiled in the first launch, in order.
  std::vector<std::string> switches;
  std::vector<Verdict> verdicts;
};

struct Trial {
  bool is_first = false;       // The program as it always runs.
  std::vector<uint64_t> ours;  // The driver compiles the rest.
  std::vector<std::string> switches_off;
  size_t steps_left = 0;  // An estimate, with this one.
};

struct Finding {
  enum class Kind : uint8_t { no_fault, nothing_compiled, also_with_driver, erratic, found };
  Kind kind;
  std::vector<uint64_t> pipelines;    // The fault needs vkgraft's code for all of these.
  std::vector<std::string> switches;  // It goes away with all of these off. Empty if none were found.
  bool survives_all_switches = false;
};

std::variant<Trial, Finding> next_step(const Evidence& evidence);

}  // namespace vkgraft::tools::bisect
