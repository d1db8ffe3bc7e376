#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/ab_result.h"
#include "tools/report/input.h"
#include "tools/report/metrics.h"

// What `diff` and `report` say, before it is given a form.
namespace vkgraft::tools {

// One log, or one side of an A/B test's log.
struct Side {
  std::string name;
  const Input* input = nullptr;
  std::vector<const store::PipelineRecord*> records;           // In the log's order.
  std::map<uint64_t, const store::PipelineRecord*> pipelines;  // A log is only added to, so the last record counts.
  size_t unpaired = 0;
  size_t fell_back = 0;  // Of the pipelines that both sides have.
};

// How a side's pipelines came about. Libraries without shaders are nobody's work, and count in `without_shaders` alone.
struct Creation {
  size_t ours = 0;
  size_t from_cache = 0;  // Of ours.
  size_t drivers = 0;
  size_t without_shaders = 0;
  std::vector<std::pair<std::string_view, size_t>> fallbacks;  // The commonest reason first.
  std::vector<const store::PipelineRecord*> slowest_first;
  uint64_t total_us = 0;

  uint64_t quantile_us(double share) const;
};
Creation creation_of(const Side& side);

struct ShaderRow {
  const store::PipelineRecord* pipeline;  // The last side's.
  std::string_view stage;
  std::string_view program;               // Or the archive.
  std::string_view name;                  // The program's debug name.
  const store::ShaderStatistics* before;  // With one side, the same as `after`.
  const store::ShaderStatistics* after;
  uint64_t before_us = 0;
  uint64_t calls = 0;  // Draws and dispatches.
  bool is_affected = false;

  double change(const Metric& metric) const { return double(after->*metric.member) - double(before->*metric.member); }
};

struct Total {
  double before = 0;
  double fall = 0;  // Zero or less.
  double rise = 0;

  double after() const { return before + fall + rise; }
};

enum class Counting : uint8_t { all, affected, by_use };

struct StudyOptions {
  const Metric* ranking = &kMetrics[1];
  std::string use_log;  // Takes the place of the inputs' own counts.
  bool ignore_use = false;
};

class Study {
 public:
  // Takes one input or two. One with two sides is compared with itself.
  Study(std::vector<Input> inputs, const StudyOptions& options);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  bool compares() const { return sides.size() == 2; }
  size_t affected() const;
  Total total(const Metric& metric, Counting counting) const;

  // The shaders that got better or worse, the greatest change first: relative, or absolute times the use.
  std::vector<const ShaderRow*> helped() const { return ranked(ranking.more_is_better ? 1 : -1); }
  std::vector<const ShaderRow*> hurt() const { return ranked(ranking.more_is_better ? -1 : 1); }
  // By the last side's value, times the use.
  std::vector<const ShaderRow*> costliest() const;

  const Metric& ranking;
  std::vector<Side> sides;
  std::vector<ShaderRow> shaders;  // Those that every side has code for.
  size_t compared = 0;             // Pipelines, like the next.
  size_t without_code = 0;
  bool has_use = false;
  std::optional<store::AbResult> ab;  // Of the last side's log.

 private:
  void pair_up();
  void add_shaders(const store::PipelineRecord& before, const store::PipelineRecord& after);
  void count_use(const store::Log& log);
  std::vector<const ShaderRow*> ranked(int direction) const;

  std::vector<Input> inputs_;
  std::map<uint64_t, std::string_view> programs_;  // By run.
  std::vector<store::UseRecord> uses_;
};

}  // namespace vkgraft::tools
