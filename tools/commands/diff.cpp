#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "store/files.h"
#include "store/hash.h"
#include "store/log_reader.h"
#include "tools/commands/commands.h"
#include "tools/system/error.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

struct DiffOptions {
  std::string before;
  std::string after;
  unsigned top = 10;
  std::string rank_by = "instructions";
  bool by_program = false;
};

using store::PipelineRecord;
using Statistics = store::ShaderStatistics;

struct Metric {
  const char* label;  // As in Mesa's reports.
  std::string_view field;
  uint64_t Statistics::*member;
  bool more_is_better = false;
};

constexpr Metric kMetrics[] = {
    {"CodeSize", "code_size", &Statistics::code_size},
    {"Instrs", "instructions", &Statistics::instructions},
    {"Latency", "latency", &Statistics::latency},
    {"InvThroughput", "inv_throughput", &Statistics::inv_throughput},
    {"Copies", "copies", &Statistics::copies},
    {"Branches", "branches", &Statistics::branches},
    {"VGPRs", "vgprs", &Statistics::vgprs},
    {"MaxWaves", "waves", &Statistics::waves, true},
    {"Spills", "spills", &Statistics::spills},
    {"Scratch", "scratch", &Statistics::scratch},
    {"LDS", "lds", &Statistics::lds},
};
// The rest are mostly zero, and make poor ratios.
constexpr std::span<const Metric> kRatioMetrics(kMetrics, 8);

struct Side {
  std::map<uint64_t, PipelineRecord> pipelines;
  std::map<uint64_t, std::string> programs;  // By run.
};

struct ShaderPair {
  const PipelineRecord* pipeline;
  std::string_view stage;
  std::string_view program;
  const Statistics* before;
  const Statistics* after;

  double change(const Metric& metric) const { return double(after->*metric.member) - double(before->*metric.member); }
};

struct Pairing {
  std::vector<ShaderPair> shaders;
  size_t compared = 0;
  size_t only_before = 0;
  size_t only_after = 0;
  size_t fell_back_before = 0;
  size_t fell_back_after = 0;
  size_t without_code = 0;
};

// A log is only ever added to, so a pipeline's last record is the one that counts.
Side read_side(const std::string& path) {
  store::Log log = store::read_log(path);
  if (!log.error.empty()) throw Error(log.error);
  if (log.runs.empty() && log.pipelines.empty()) throw Error(path + ": the log is empty");
  if (!log.damaged_lines.empty()) {
    store::warn(fmt::format("{}: skipped {}, the first at line {}", path,
                            counted(log.damaged_lines.size(), "damaged line"), log.damaged_lines.front()));
  }
  Side side;
  for (const store::RunRecord& run : log.runs) {
    side.programs[run.id] = run.application.empty() ? run.program : run.application;
  }
  for (PipelineRecord& pipeline : log.pipelines) side.pipelines[pipeline.hash] = std::move(pipeline);
  return side;
}

std::string_view program_of(const Side& side, const PipelineRecord& pipeline) {
  if (!pipeline.archive.empty()) return pipeline.archive;
  const auto found = side.programs.find(pipeline.run);
  return found == side.programs.end() ? std::string_view() : found->second;
}

void pair_stages(const PipelineRecord& before, const PipelineRecord& after, std::string_view program, Pairing& out) {
  const size_t count = out.shaders.size();
  for (const store::StageRecord& old_stage : before.stages) {
    for (const store::StageRecord& new_stage : after.stages) {
      if (old_stage.stage != new_stage.stage) continue;
      out.shaders.push_back({&after, new_stage.stage, program, &old_stage.statistics, &new_stage.statistics});
    }
  }
  ++(out.shaders.size() > count ? out.compared : out.without_code);
}

Pairing pair_up(const Side& before, const Side& after) {
  Pairing out;
  for (const auto& [hash, old_pipeline] : before.pipelines) {
    const auto found = after.pipelines.find(hash);
    if (found == after.pipelines.end()) {
      ++out.only_before;
      continue;
    }
    const PipelineRecord& new_pipeline = found->second;
    out.fell_back_before += !old_pipeline.fallback.empty();
    out.fell_back_after += !new_pipeline.fallback.empty();
    if (!old_pipeline.fallback.empty() || !new_pipeline.fallback.empty()) continue;
    // A fast link's shaders are its libraries', which are counted already.
    if (old_pipeline.source == store::Source::linked || new_pipeline.source == store::Source::linked) {
      ++out.without_code;
    } else {
      pair_stages(old_pipeline, new_pipeline, program_of(after, new_pipeline), out);
    }
  }
  out.only_after = after.pipelines.size() - (before.pipelines.size() - out.only_before);
  return out;
}

std::string percent(double change, double base) {
  return base == 0 ? "+inf%" : fmt::format("{:+.2f}%", 100 * change / base);
}

void print_totals(const std::vector<ShaderPair>& affected, size_t shader_count) {
  fmt::print("Totals from {} ({:.2f}% of {}) affected shaders:\n", affected.size(),
             shader_count == 0 ? 0 : 100.0 * affected.size() / shader_count, shader_count);
  for (const Metric& metric : kMetrics) {
    uint64_t before = 0;
    double fall = 0;
    double rise = 0;
    for (const ShaderPair& shader : affected) {
      before += shader.before->*metric.member;
      (shader.change(metric) < 0 ? fall : rise) += shader.change(metric);
    }
    if (fall == 0 && rise == 0) continue;
    fmt::print("{}: {} -> {:.0f} ({})", metric.label, before, before + fall + rise, percent(fall + rise, before));
    if (fall != 0 && rise != 0) fmt::print("; split: {}, {}", percent(fall, before), percent(rise, before));
    fmt::print("\n");
  }
}

// Ranks by relative change. `direction` is 1 for the greatest rises and -1 for the greatest falls.
void print_extremes(const char* title, std::vector<ShaderPair> shaders, const Metric& metric, int direction,
                    size_t limit) {
  const auto score = [&](const ShaderPair& shader) {
    return direction * shader.change(metric) / std::max<double>(shader.before->*metric.member, 1);
  };
  std::erase_if(shaders, [&](const ShaderPair& shader) { return score(shader) <= 0; });
  if (shaders.empty() || limit == 0) return;
  std::stable_sort(shaders.begin(), shaders.end(), [&](const auto& a, const auto& b) { return score(a) > score(b); });
  fmt::print("\n{}, by {} ({} in all):\n", title, metric.label, shaders.size());
  for (const ShaderPair& shader : std::span(shaders).first(std::min(limit, shaders.size()))) {
    const PipelineRecord& pipeline = *shader.pipeline;
    fmt::print("  {}.{:<9} {:>7} -> {:<7} {:>9}  {}{}\n", store::to_hex(pipeline.hash), shader.stage,
               shader.before->*metric.member, shader.after->*metric.member,
               percent(shader.change(metric), shader.before->*metric.member), shader.program,
               pipeline.archive.empty() ? "" : " " + store::to_hex(pipeline.archive_hash));
  }
}

void print_programs(const std::vector<ShaderPair>& shaders) {
  std::map<std::string_view, std::vector<ShaderPair>> programs;
  size_t width = std::string_view("geometric mean").size();
  for (const ShaderPair& shader : shaders) {
    programs[shader.program].push_back(shader);
    width = std::max(width, shader.program.size());
  }
  fmt::print("\n{:<{}} Shaders", "Second / first", width);
  for (const Metric& metric : kRatioMetrics) fmt::print(" {:>13}", metric.label);
  std::vector<double> log_sums(kRatioMetrics.size());
  for (const auto& [program, members] : programs) {
    fmt::print("\n{:<{}} {:>7}", program, width, members.size());
    for (size_t i = 0; i < kRatioMetrics.size(); ++i) {
      double before = 0;
      double after = 0;
      for (const ShaderPair& shader : members) {
        before += shader.before->*kRatioMetrics[i].member;
        after += shader.after->*kRatioMetrics[i].member;
      }
      const double ratio = std::max(after, 1.0) / std::max(before, 1.0);
      log_sums[i] += std::log(ratio);
      fmt::print(" {:>13.3f}", ratio);
    }
  }
  fmt::print("\n{:<{}} {:>7}", "geometric mean", width, shaders.size());
  for (const double sum : log_sums) fmt::print(" {:>13.3f}", std::exp(sum / programs.size()));
  fmt::print("\n");
}

const Metric& find_metric(const std::string& field) {
  std::string known;
  for (const Metric& metric : kMetrics) {
    if (metric.field == field) return metric;
    known += (known.empty() ? "" : ", ") + std::string(metric.field);
  }
  throw Error("--by: " + field + " is not one of " + known);
}

int diff(const DiffOptions& options) {
  const Metric& ranking = find_metric(options.rank_by);
  const Side before = read_side(options.before);
  const Side after = read_side(options.after);
  const Pairing pairing = pair_up(before, after);
  std::vector<ShaderPair> affected = pairing.shaders;
  std::erase_if(affected, [](const ShaderPair& shader) { return shader.before->code_hash == shader.after->code_hash; });

  print_totals(affected, pairing.shaders.size());
  const int better = ranking.more_is_better ? 1 : -1;
  print_extremes("Most helped", affected, ranking, better, options.top);
  print_extremes("Most hurt", affected, ranking, -better, options.top);
  if (options.by_program && !pairing.shaders.empty()) print_programs(pairing.shaders);

  fmt::print("\nPipelines: {} compared, {} without code of their own\n", pairing.compared, pairing.without_code);
  fmt::print("  {}: {} only in this log, {} fell back to the driver\n", options.before, pairing.only_before,
             pairing.fell_back_before);
  fmt::print("  {}: {} only in this log, {} fell back to the driver\n", options.after, pairing.only_after,
             pairing.fell_back_after);
  return kSuccess;
}

}  // namespace

Command diff_command() {
  static DiffOptions options;
  Command command{.name = "diff",
                  .summary = "Compare the shader statistics of two logs",
                  .examples = {"vkgraft diff --by latency aco.jsonl ours.jsonl"},
                  .run = [] { return diff(options); }};
  command.option("--top", "N", number(options.top), "How many of the most helped and hurt shaders to list");
  command.option("--by", "FIELD", options.rank_by, "The log's statistic to rank them by");
  command.flag("--programs", options.by_program, "Add a table of ratios per archive or program");
  command.argument("BEFORE", options.before, "The first log");
  command.argument("AFTER", options.after, "The second log");
  return command;
}

}  // namespace vkgraft::tools
