#include "tools/verify/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tools/system/error.h"
#include "tools/verify/descriptors.h"
#include "tools/verify/edits.h"
#include "tools/verify/execution.h"
#include "tools/verify/index_edits.h"
#include "tools/verify/module_edits.h"

namespace vkgraft::tools::verify {
namespace {

using simulator::Outcome;

// One nudge can miss the edge that a rounding difference fell over, so a difference has to outlast several.
constexpr unsigned kNudgesBeforeDifference = 6;
// Where the driver's own result moves in a few values, this many times as many mismatches are no rounding matter.
constexpr size_t kMismatchesPerUnstableValue = 16;

// Forbidding contraction would also hide a fault in the contraction itself. That shows as values which are far off,
// for one set of inputs after another, where fusing or not changes nothing in the driver's own result.
constexpr double kFarOff = 0x1p-5;
constexpr unsigned kSetsFarOffBeforeDifference = 3;

// A pipeline of one side, created when first needed.
class Contender {
 public:
  Contender(const Device& device, Replayer& replayer, foz::Key key) : device_(device), replayer_(replayer), key_(key) {}

  const std::shared_ptr<const Object>& pipeline() {
    if (!pipeline_) pipeline_ = replayer_.pipeline(key_);
    return pipeline_;
  }

  const Program& program() {
    if (!program_) program_ = std::make_unique<Program>(pipeline());
    return *program_;
  }

  // Why the compiler under test did not make this pipeline; empty if it did.
  std::string fallback() { return pipeline()->logged ? pipeline()->logged->fallback : "the layer is not loaded"; }

  Execution run(const InputSet& inputs) { return execute(device_, program(), inputs); }

 private:
  const Device& device_;
  Replayer& replayer_;
  foz::Key key_;
  std::shared_ptr<const Object> pipeline_;
  std::unique_ptr<Program> program_;
};

Result inconclusive(std::string reason, std::string detail = "") {
  return {Verdict::inconclusive, std::move(reason), std::move(detail)};
}

Result unstable(const Mismatch& moved) {
  return inconclusive(
      "the driver's result moves when the inputs move by one unit in the last place",
      fmt::format("{}: from {} to {} ({} in all)", moved.place, moved.reference_value, moved.other_value, moved.count));
}

Result different(const Mismatch& mismatch, const char* note) {
  return {Verdict::different, "",
          fmt::format("{}: the driver's code gives {}, vkgraft's {} ({} in all{})", mismatch.place,
                      mismatch.reference_value, mismatch.other_value, mismatch.count, note)};
}

// Nothing if the driver's execution can serve as the reference.
std::optional<Result> check_reference(const Execution& reference) {
  const simulator::Report& report = reference.report;
  if (report.outcome == Outcome::step_limit) return inconclusive("it reached the step limit");
  if (!reference.completed()) return inconclusive("the simulator stopped the driver's code", report.message);
  if (!reference.wrote_something) return inconclusive("it wrote nothing");
  return std::nullopt;
}

Result judge_stop(const Execution& reference, const simulator::Report& ours) {
  if (ours.outcome == Outcome::unmodelled) {
    return inconclusive("the simulator lacks what vkgraft's code does", ours.message);
  }
  // Longer code reaches the limit a little earlier, but not long before the other would have.
  if (ours.outcome == Outcome::step_limit && ours.instructions < 4 * reference.report.instructions) {
    return inconclusive("it reached the step limit");
  }
  return {Verdict::different, "", std::string("the simulator stopped vkgraft's code only: ") + ours.message};
}

// What leaves the tolerance in the driver's own result, under the worst of some nudges.
Mismatch find_unstable(Contender& driver, InputSet inputs, const Execution& reference, unsigned nudges) {
  Mismatch worst;
  for (inputs.nudge = 1; inputs.nudge <= nudges; ++inputs.nudge) {
    const Execution nudged = driver.run(inputs);
    if (!nudged.completed()) return {UINT32_MAX, "the execution", "complete", "stopped"};
    Mismatch moved = compare(reference.outputs, nudged.outputs);
    if (moved.count > worst.count) worst = std::move(moved);
  }
  return worst;
}

class Trial {
 public:
  Trial(Side& driver, Side& ours, foz::Key key, Variants Side::*variants)
      : driver_(driver.device, (driver.*variants).plain, key),
        ours_(ours.device, (ours.*variants).plain, key),
        defined_driver_(driver.device, (driver.*variants).defined, key),
        defined_ours_(ours.device, (ours.*variants).defined, key),
        strict_driver_(driver.device, (driver.*variants).strict, key),
        strict_ours_(ours.device, (ours.*variants).strict, key) {}

  bool has_mixed_heap() { return verify::has_mixed_heap(ours_.program()); }

  // Throws Unavailable if there is nothing to compare.
  void check_suitable() {
    if (pipeline_flags(*ours_.pipeline()) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR) {
      throw Unavailable("a library, which runs in the pipelines that link it");
    }
    if (!ours_.fallback().empty()) throw Unavailable("left to the driver: " + ours_.fallback());
    const std::vector<Reflection>& stages = ours_.program().stages;
    if (std::any_of(stages.begin(), stages.end(), [](const Reflection& stage) { return stage.reads_clock; })) {
      throw Unavailable("it reads the clock");
    }
  }

  Result run(const InputSet& inputs) {
    const Execution reference = driver_.run(inputs);
    if (const std::optional<Result> unusable = check_reference(reference)) return *unusable;
    const Execution found = ours_.run(inputs);
    // Such a level comes from whatever a neighbour's register holds, and that may be nothing.
    const bool level_undefined = inputs.mip_maps && reference.report.partial_quad_derivatives > 0;
    if (!found.completed()) return level_undefined ? run_without_mip_maps(inputs) : judge_stop(reference, found.report);
    if (const Mismatch mismatch = compare_exactly(reference.outputs, found.outputs); mismatch.count > 0) {
      return different(mismatch, "; it is invariant, so the bits must match");
    }
    Result result{Verdict::same};
    if (compare(reference.outputs, found.outputs).count > 0) {
      result = level_undefined ? run_without_mip_maps(inputs) : run_strictly(inputs);
    } else if (const Mismatch moved = find_unstable(driver_, inputs, reference, 1); moved.count > 0) {
      result = unstable(moved);
    }
    result.figures = {.our_cycles = found.report.modelled_cycles, .driver_cycles = reference.report.modelled_cycles};
    return result;
  }

 private:
  Result run_without_mip_maps(InputSet inputs) {
    inputs.mip_maps = false;
    Result result = run(inputs);
    if (result.verdict == Verdict::same && result.reason.empty())
      result.reason = "only without mip maps, since it samples in divergent control flow";
    return result;
  }

  // Fusing a multiply and an add differently can flip a branch, and a value that was never written can be anything.
  // So a mismatch only counts without either.
  Result run_strictly(const InputSet& inputs) {
    if (!strict_ours_.fallback().empty()) return inconclusive("left to the driver with contraction forbidden");
    const Execution reference = strict_driver_.run(inputs);
    if (const std::optional<Result> unusable = check_reference(reference)) return *unusable;
    const Execution found = strict_ours_.run(inputs);
    if (!found.completed()) return judge_stop(reference, found.report);
    const Mismatch mismatch = compare(reference.outputs, found.outputs);
    const Mismatch moved =
        find_unstable(strict_driver_, inputs, reference, mismatch.count > 0 ? kNudgesBeforeDifference : 1);
    if (mismatch.count > moved.count * kMismatchesPerUnstableValue) {
      return different(mismatch, "; also with contraction forbidden");
    }
    if (moved.count > 0) return unstable(moved);
    return check_fusing(inputs, reference);
  }

  Result check_fusing(const InputSet& inputs, const Execution& reference) {
    const Execution fused_reference = defined_driver_.run(inputs);
    if (const std::optional<Result> unusable = check_reference(fused_reference)) return *unusable;
    const Execution fused = defined_ours_.run(inputs);
    if (!fused.completed()) return judge_stop(fused_reference, fused.report);
    if (compare(fused_reference.outputs, fused.outputs).count == 0)
      return {Verdict::same, "only with undefined values set to zero"};
    const Mismatch far_off = compare(fused_reference.outputs, fused.outputs, kFarOff);
    if (far_off.count == 0 || compare(fused_reference.outputs, reference.outputs).count > 0) {
      return {Verdict::same, "only with contraction forbidden"};
    }
    if (++sets_far_off_ < kSetsFarOffBeforeDifference) {
      return inconclusive("fusing multiplies and adds changes it much");
    }
    return different(far_off, "; only where contraction is allowed, but for several sets of inputs");
  }

  Contender driver_;
  Contender ours_;
  Contender defined_driver_;
  Contender defined_ours_;
  Contender strict_driver_;
  Contender strict_ours_;
  unsigned sets_far_off_ = 0;
};

template <void (*... edits)(std::vector<uint32_t>&)>
void in_turn([[maybe_unused]] std::vector<uint32_t>& code) {
  (edits(code), ...);
}

template <void (*... first)(std::vector<uint32_t>&)>
Variants variants(const foz::Archive& archive, const Device& device) {
  return {{archive, device, execution_edits(in_turn<first...>)},
          {archive, device, execution_edits(in_turn<first..., define_values>)},
          {archive, device, execution_edits(in_turn<first..., define_values_and_forbid_contraction>)}};
}

}  // namespace

Side::Side(const foz::Archive& archive, const Instance& instance, const foz::Application& application)
    : device(instance, application),
      as_given(variants<>(archive, device)),
      with_sorted_heaps(variants<sort_heaps>(archive, device)) {}

Result judge(Side& driver, Side& ours, foz::Key pipeline, uint64_t seed, unsigned input_sets) {
  std::optional<Trial> trial(std::in_place, driver, ours, pipeline, &Side::as_given);
  trial->check_suitable();
  if (trial->has_mixed_heap()) trial.emplace(driver, ours, pipeline, &Side::with_sorted_heaps).check_suitable();
  Result verdict;
  unsigned agreed = 0;
  for (unsigned style = 0; agreed < input_sets && style < input_sets + kInputStyles - 1; ++style) {
    Result result = trial->run({seed ^ pipeline.hash, style});
    if (result.verdict == Verdict::different) {
      result.detail += fmt::format(", with input set {}", style);
      return result;
    }
    const bool is_same = result.verdict == Verdict::same;
    // The first that agrees gives the figures; without one, the first that ran on both sides gives the reason.
    const bool tells_more = result.figures.driver_cycles > 0 && verdict.figures.driver_cycles == 0;
    if (agreed == 0 && (style == 0 || is_same || tells_more)) verdict = std::move(result);
    agreed += is_same;
  }
  return verdict;
}

}  // namespace vkgraft::tools::verify
