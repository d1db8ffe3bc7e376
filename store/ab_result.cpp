#include "store/ab_result.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

namespace vkgraft::store {
namespace {

constexpr size_t kFewestPairs = 3;
constexpr double kNsPerMs = 1e6;
constexpr double kNsPerUs = 1e3;
constexpr double kMsPerSecond = 1e3;

using Series = std::vector<uint64_t> BlockRecord::*;

// The frames between two changes of side.
struct Block {
  uint64_t run;
  uint64_t index;
  AbSide side;
  std::vector<const BlockRecord*> records;

  double mean(Series series) const {
    double sum = 0;
    size_t count = 0;
    for (const BlockRecord* record : records) {
      sum = std::accumulate((record->*series).begin(), (record->*series).end(), sum);
      count += (record->*series).size();
    }
    return sum / count;
  }
};

using Pair = std::array<Block, 2>;  // By AbSide.

// The probability that Student's t lies within sqrt(freedom) * tan(angle) of zero. It is a finite series in the cosine.
double central_probability(double angle, size_t freedom) {
  const bool odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double term = odd ? cosine : 1;
  double sum = 0;
  for (size_t power = odd ? 1 : 0; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1.0) / (power + 2.0);
  }
  return odd ? 2 / std::numbers::pi * (angle + std::sin(angle) * sum) : std::sin(angle) * sum;
}

double t_quantile(double probability, size_t freedom) {
  constexpr size_t kAsGoodAsNormal = 1000;
  constexpr int kHalvings = 40;
  freedom = std::min(freedom, kAsGoodAsNormal);
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < kHalvings; ++step) {
    const double middle = (low + high) / 2;
    (central_probability(middle, freedom) < 2 * probability - 1 ? low : high) = middle;
  }
  return std::sqrt(freedom) * std::tan(low);
}

// A pair of blocks is one observation. Frames are alike for long stretches, but a coin decided each pair's order, so
// the pairs' errors are uncorrelated however the frames drift.
std::optional<Difference> compare(const std::vector<Pair>& pairs, Series series) {
  std::vector<double> a;
  std::vector<double> b;
  for (const Pair& pair : pairs) {
    a.push_back(pair[0].mean(series));
    b.push_back(pair[1].mean(series));
  }
  const size_t count = pairs.size();
  const double total_a = std::accumulate(a.begin(), a.end(), 0.0);
  if (count < kFewestPairs || total_a <= 0) return std::nullopt;
  const double ratio = std::accumulate(b.begin(), b.end(), 0.0) / total_a;
  double squares = 0;
  for (size_t i = 0; i < count; ++i) squares += std::pow(b[i] - ratio * a[i], 2);
  const double error = std::sqrt(squares * count / (count - 1)) / total_a;
  const double reach = t_quantile(0.975, count - 1) * error;
  return Difference{ratio - 1, std::max(ratio - reach, 0.0) - 1, ratio - 1 + reach,
                    reach + t_quantile(0.8, count - 1) * error};
}

// The blocks of the latest run, or all whole runs if it is one. Submissions count only if nothing was presented.
std::vector<const BlockRecord*> choose_records(const Activity& activity, const EventRecord& latest, AbResult& result) {
  result.whole_runs = latest.event == Event::started_whole_run;
  std::vector<const BlockRecord*> chosen;
  for (const BlockRecord& record : activity.blocks) {
    const bool is_whole = !record.gpu_ns.empty() && record.gpu_ns.size() == record.frame_ns.size();
    const bool belongs =
        result.whole_runs ? record.whole_run && record.experiment == latest.experiment : record.run == latest.run;
    if (belongs && record.side != AbSide::none && is_whole) chosen.push_back(&record);
  }
  const bool presents =
      std::any_of(chosen.begin(), chosen.end(), [](const BlockRecord* record) { return record->unit == Unit::frame; });
  result.unit = presents ? Unit::frame : Unit::submission;
  std::erase_if(chosen, [&](const BlockRecord* record) { return record->unit != result.unit; });
  return chosen;
}

std::vector<Block> gather_blocks(const std::vector<const BlockRecord*>& records) {
  std::vector<Block> blocks;
  std::map<std::pair<uint64_t, uint64_t>, size_t> places;
  for (const BlockRecord* record : records) {
    const uint64_t index = record->whole_run ? 0 : record->index;
    const auto [place, is_new] = places.try_emplace({record->run, index}, blocks.size());
    if (is_new) blocks.push_back({record->run, index, record->side});
    blocks[place->second].records.push_back(record);
  }
  return blocks;
}

// A block whose partner is missing is left out.
std::vector<Pair> pair_blocks(std::vector<Block> blocks, bool whole_runs) {
  const auto earlier = [](const Block& x, const Block& y) {
    return std::tie(x.run, x.index) < std::tie(y.run, y.index);
  };
  if (!whole_runs) std::sort(blocks.begin(), blocks.end(), earlier);
  std::vector<Pair> pairs;
  for (size_t i = 1; i < blocks.size(); ++i) {
    const Block& first = blocks[i - 1];
    const Block& second = blocks[i];
    const bool neighbours = whole_runs || (first.run == second.run && first.index / 2 == second.index / 2);
    if (!neighbours || first.side == second.side) continue;
    pairs.push_back(first.side == AbSide::a ? Pair{first, second} : Pair{second, first});
    ++i;
  }
  return pairs;
}

SideResult summarise(const std::vector<const BlockRecord*>& records, AbSide side) {
  std::vector<uint64_t> frames;
  double gpu_ns = 0;
  for (const BlockRecord* record : records) {
    if (record->side != side) continue;
    frames.insert(frames.end(), record->frame_ns.begin(), record->frame_ns.end());
    gpu_ns = std::accumulate(record->gpu_ns.begin(), record->gpu_ns.end(), gpu_ns);
  }
  if (frames.empty()) return {};
  std::sort(frames.rbegin(), frames.rend());
  const auto mean_ms = [&](size_t count) {
    return std::accumulate(frames.begin(), frames.begin() + count, 0.0) / count / kNsPerMs;
  };
  const auto rate = [](double ms) { return ms > 0 ? kMsPerSecond / ms : 0; };
  return {.frames = frames.size(),
          .gpu_ms = gpu_ns / frames.size() / kNsPerMs,
          .frame_ms = mean_ms(frames.size()),
          .fps = rate(mean_ms(frames.size())),
          .low_fps = rate(mean_ms((frames.size() + 99) / 100))};
}

std::vector<PipelineDifference> compare_pipelines(std::vector<UseRecord> uses, const std::set<uint64_t>& runs) {
  std::erase_if(uses, [&](const UseRecord& use) { return !runs.contains(use.run); });
  std::vector<PipelineDifference> pipelines;
  double total_us = 0;
  for (const UseRecord& use : total_uses(uses)) {
    if (use.timed_a == 0 || use.timed_b == 0) continue;
    const double a_us = use.gpu_ns_a / kNsPerUs / use.timed_a;
    const double b_us = use.gpu_ns_b / kNsPerUs / use.timed_b;
    const double calls = use.timed_a + use.timed_b;
    pipelines.push_back({use.hash, use.name, a_us, b_us, (b_us - a_us) * calls});
    total_us += a_us * calls;
  }
  if (total_us <= 0) return {};
  for (PipelineDifference& pipeline : pipelines) pipeline.share /= total_us;
  std::stable_sort(pipelines.begin(), pipelines.end(),
                   [](const auto& x, const auto& y) { return std::abs(x.share) > std::abs(y.share); });
  return pipelines;
}

}  // namespace

std::optional<AbResult> analyse_ab(const Activity& activity) {
  if (activity.blocks.empty() && activity.events.empty()) return std::nullopt;
  // A launcher starts before its game, and may finish after it.
  EventRecord latest;
  if (!activity.blocks.empty()) {
    const BlockRecord& last = activity.blocks.back();
    latest = {last.run, last.experiment, last.whole_run ? Event::started_whole_run : Event::started};
  }
  for (const EventRecord& record : activity.events) {
    if (record.event != Event::finished) latest = record;
  }
  AbResult result{.run = latest.run};
  result.blocks = choose_records(activity, latest, result);
  const std::vector<Pair> pairs = pair_blocks(gather_blocks(result.blocks), result.whole_runs);
  result.pairs = pairs.size();
  result.never_records = (result.whole_runs || pairs.empty()) &&
                         std::any_of(activity.events.begin(), activity.events.end(), [&](const EventRecord& record) {
                           return record.experiment == latest.experiment && record.event == Event::never_records;
                         });
  result.gpu = compare(pairs, &BlockRecord::gpu_ns);
  result.frame = compare(pairs, &BlockRecord::frame_ns);
  result.sides = {summarise(result.blocks, AbSide::a), summarise(result.blocks, AbSide::b)};

  std::set<uint64_t> runs;
  double draws = 0;
  for (const BlockRecord* record : result.blocks) {
    runs.insert(record->run);
    draws += record->draws;
    result.differing_share += record->differing_draws;
  }
  result.differing_share /= std::max(draws, 1.0);
  result.pipelines = compare_pipelines(activity.uses, runs);
  return result;
}

std::vector<UseRecord> total_uses(std::span<const UseRecord> uses) {
  std::map<uint64_t, UseRecord> by_hash;
  for (const UseRecord& use : uses) {
    UseRecord& total = by_hash[use.hash];
    total.run = use.run;
    total.hash = use.hash;
    if (!use.name.empty()) total.name = use.name;
    for (const auto count : {&UseRecord::binds, &UseRecord::draws, &UseRecord::dispatches, &UseRecord::timed_a,
                             &UseRecord::gpu_ns_a, &UseRecord::timed_b, &UseRecord::gpu_ns_b}) {
      total.*count += use.*count;
    }
  }
  std::vector<UseRecord> totals;
  totals.reserve(by_hash.size());
  for (auto& [hash, total] : by_hash) totals.push_back(std::move(total));
  return totals;
}

}  // namespace vkgraft::store
