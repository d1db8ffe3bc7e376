#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/activity_records.h"

// From the blocks of an A/B test to its answer. docs/ab-testing.md gives the method.
namespace vkgraft::store {

// How much longer side B takes than side A, as fractions of A's time.
struct Difference {
  double estimate = 0;
  double low = 0;  // The 95% interval.
  double high = 0;
  double detectable = 0;  // The smallest true difference that four in five such tests would find.

  bool is_measurable() const { return low > 0 || high < 0; }
};

struct SideResult {
  size_t frames = 0;
  double gpu_ms = 0;  // Means.
  double frame_ms = 0;
  double fps = 0;
  double low_fps = 0;  // Of the slowest 1% of the frames.
};

struct PipelineDifference {
  uint64_t hash = 0;
  std::string name;
  double a_us = 0;  // Means of one draw or dispatch.
  double b_us = 0;
  double share = 0;  // What it adds on side B, as a fraction of all timed pipelines' time on side A.
};

struct AbResult {
  uint64_t run = 0;  // The latest that took part.
  Unit unit = Unit::frame;
  bool whole_runs = false;
  bool never_records = false;
  size_t pairs = 0;
  std::array<SideResult, 2> sides;  // By AbSide.
  std::optional<Difference> gpu;    // Both are absent with too few pairs.
  std::optional<Difference> frame;
  double differing_share = 0;                 // Of the draws and dispatches.
  std::vector<PipelineDifference> pipelines;  // With per-pipeline timing. The largest change first.
  std::vector<const BlockRecord*> blocks;     // Those that count, in order. They point into the activity.
};

// Of the test that started last. Nothing if there was none.
std::optional<AbResult> analyse_ab(const Activity& activity);

// The result in words and a table, with line feeds. `runs` gives the sides' names, and whether times are modelled.
std::string describe_ab(const AbResult& result, std::span<const RunRecord> runs);

// One record for each hash, with the sums of all of its records and the last name. Sorted by hash.
std::vector<UseRecord> total_uses(std::span<const UseRecord> uses);

}  // namespace vkgraft::store
