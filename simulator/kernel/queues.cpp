#include "simulator/kernel/queues.h"

#include <unistd.h>

#include <cfenv>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace vkgraft::simulator {
namespace {

thread_local Report thread_report;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

[[noreturn]] void stop(const std::string& message) {
  std::fprintf(stderr, "vkgraft simulator: %s\n", message.c_str());
  std::fflush(nullptr);
  // Exit handlers would call into the driver, which is in the middle of a call.
  _exit(kFaultExitStatus);
}

std::optional<uint64_t> number_variable(const char* name) {
  const std::string_view text = variable(name);
  if (text.empty()) return std::nullopt;
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) stop(std::string(name) + " must be a whole number");
  return number;
}

Outcome outcome_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::unmodelled: return Outcome::unmodelled;
    case FaultKind::step_limit: return Outcome::step_limit;
    default: return Outcome::violation;
  }
}

void add_to_report(const Counters& before, const Counters& after) {
  const auto waves = [&](Stage stage) {
    return after.waves[static_cast<size_t>(stage)] - before.waves[static_cast<size_t>(stage)];
  };
  thread_report.modelled_cycles += after.modelled_cycles - before.modelled_cycles;
  thread_report.instructions += after.instructions - before.instructions;
  thread_report.compute_waves += waves(Stage::compute);
  thread_report.vertex_waves += waves(Stage::vertex);
  thread_report.fragment_waves += waves(Stage::fragment);
  thread_report.fragments += after.fragments - before.fragments;
  thread_report.partial_quad_derivatives += after.partial_quad_derivatives - before.partial_quad_derivatives;
}

// The program may have changed the rounding or denormal mode of its thread.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace

Queues::Queues(Gpu& gpu) : gpu_(gpu), execute_(variable(kNoExecuteVariable) != "1") {
  const std::string_view on_fault = variable(kOnFaultVariable);
  continue_after_fault_ = on_fault == "continue";
  if (!continue_after_fault_ && !on_fault.empty() && on_fault != "exit") {
    stop(std::string(kOnFaultVariable) + " must be exit or continue");
  }
  gpu.step_limit = number_variable(kStepLimitVariable).value_or(gpu.step_limit);
  if (const std::optional<uint64_t> seed = number_variable(kNoiseVariable)) gpu.clock.add_noise(*seed);
}

Report Queues::take_report() { return std::exchange(thread_report, {}); }

void Queues::run(std::span<const drm_amdgpu_cs_chunk_ib> buffers) {
  if (!execute_ || buffers.empty()) return;
  const DefaultFloatEnvironment float_environment;
  const Counters before = gpu_.counters;
  gpu_.clock.begin_submission(before.modelled_cycles);
  try {
    execute(buffers);
  } catch (const Fault& fault) {
    report(fault);
  }
  add_to_report(before, gpu_.counters);
}

void Queues::execute(std::span<const drm_amdgpu_cs_chunk_ib> buffers) {
  if (gpu_.device.chip == nullptr) unmodelled("this GPU");
  const uint32_t engine = buffers.front().ip_type;
  if (engine != AMDGPU_HW_IP_GFX && engine != AMDGPU_HW_IP_COMPUTE) unmodelled("engine %u", engine);
  const QueueKind kind = engine == AMDGPU_HW_IP_GFX ? QueueKind::graphics : QueueKind::compute;
  CommandProcessor& processor = processors_.try_emplace({engine, buffers.front().ring}, gpu_, kind).first->second;
  processor.begin_submission();
  for (const drm_amdgpu_cs_chunk_ib& buffer : buffers) {
    if (buffer.ip_type != engine) unmodelled("a submission to several engines at once");
    processor.run(buffer.va_start, buffer.ib_bytes / 4);
  }
}

void Queues::report(const Fault& fault) const {
  if (!continue_after_fault_) stop(fault.message);
  if (thread_report.outcome != Outcome::ok) return;
  thread_report.outcome = outcome_of(fault.kind);
  std::snprintf(thread_report.message, sizeof thread_report.message, "%s", fault.message.c_str());
}

}  // namespace vkgraft::simulator
