#pragma once

#include <cstdint>
#include <string>

namespace vkgraft::simulator {

enum class FaultKind : uint8_t {
  violation,   // The code or state is wrong: hardware would compute garbage, fault or hang.
  unmodelled,  // Hardware may well accept it, but the simulator does not know what it does.
  step_limit,
};

// Thrown to stop a submission. When it passes through a wave, the wave adds its stage and instruction.
struct Fault {
  FaultKind kind = FaultKind::violation;
  std::string message;
};

[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void fault(const char* format, ...);
// Names what is missing, as in unmodelled("packet %#x", opcode).
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void unmodelled(const char* format, ...);

[[gnu::format(printf, 1, 2)]] std::string text(const char* format, ...);

}  // namespace vkgraft::simulator
