#include "tools/report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "store/hash.h"
#include "store/printable.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

using store::PipelineRecord;

// "+1.25%".
std::string percent(double change, double base) {
  if (base == 0) return change == 0 ? "+0.00%" : "+inf%";
  return fmt::format("{:+.2f}%", 100 * change / base);
}

std::string duration(uint64_t us) {
  if (us < 1000) return fmt::format("{} us", us);
  return us < 1'000'000 ? fmt::format("{:.1f} ms", us / 1e3) : fmt::format("{:.2f} s", us / 1e6);
}

// A replay has a run for each archive, which all say the same of the compiler.
void print_runs(const Side& side) {
  std::set<std::string> said;
  const auto say = [&](const std::string& line) {
    if (said.insert(line).second) fmt::print("  {}\n", store::printable(line));
  };
  const std::vector<store::RunRecord>& runs = side.input->log.runs;
  if (runs.empty()) return;
  std::set<std::string_view> programs;
  for (const store::RunRecord& run : runs) programs.insert(program_name(run));
  say(fmt::format("{}, {}", programs.size() == 1 ? std::string(*programs.begin()) : counted(programs.size(), "program"),
                  runs.back().time));
  for (const store::RunRecord& run : runs) {
    say(fmt::format("{}{}, {}", run.modelled ? "Simulated " : "", run.gpu, run.driver));
    if (run.side_a.empty()) say("Compiler: " + run.compiler + (run.options.empty() ? "" : " ") + run.options);
    if (!run.inactive.empty()) say("vkgraft left the device alone: " + run.inactive);
    if (!run.note.empty()) say(run.note);
  }
}

void print_creation(const Side& side) {
  constexpr size_t kMostReasons = 10;
  const Creation creation = creation_of(side);
  const size_t with_shaders = creation.slowest_first.size();
  fmt::print("  {} ({} distinct)\n", counted(side.records.size(), "pipeline"), side.pipelines.size());
  if (with_shaders == 0) return;
  if (!side.input->is_csv) {
    fmt::print("  {:>7}  compiled by vkgraft ({:.1f}%)\n", creation.ours, 100.0 * creation.ours / with_shaders);
    if (creation.from_cache > 0) fmt::print("  {:>13}  from the cache\n", creation.from_cache);
    fmt::print("  {:>7}  compiled by the driver ({:.1f}%)\n", creation.drivers,
               100.0 * creation.drivers / with_shaders);
  }
  for (const auto& [reason, count] :
       std::span(creation.fallbacks).first(std::min(kMostReasons, creation.fallbacks.size()))) {
    fmt::print("  {:>13}  {}\n", count, store::printable(reason));
  }
  if (creation.fallbacks.size() > kMostReasons) {
    fmt::print("  {:>13}  and {}\n", "", counted(creation.fallbacks.size() - kMostReasons, "rarer reason"));
  }
  if (creation.without_shaders > 0) fmt::print("  {:>7}  libraries without shaders\n", creation.without_shaders);
  fmt::print("  Creation took {}: median {}, 99% within {}, longest {} ({})\n", duration(creation.total_us),
             duration(creation.quantile_us(0.5)), duration(creation.quantile_us(0.99)),
             duration(creation.quantile_us(1)), store::to_hex(creation.slowest_first.front()->hash));
}

std::string origin(const Study& study, const ShaderRow& shader) {
  const PipelineRecord& pipeline = *shader.pipeline;
  std::string out = study.has_use ? fmt::format("x {:<9} ", shader.calls) : "";
  out += shader.program;
  if (fossilize_hash(pipeline) != pipeline.hash) out += " " + store::to_hex(pipeline.archive_hash);
  if (!shader.name.empty()) out.append("  ").append(shader.name);
  return store::printable(out);
}

void print_ranking(const Study& study, const char* title, const std::vector<const ShaderRow*>& shaders, size_t top) {
  if (shaders.empty() || top == 0) return;
  const Metric& metric = study.ranking;
  fmt::print("\n{}, by {}{} ({} in all):\n", title, metric.label, study.has_use ? " times draws and dispatches" : "",
             shaders.size());
  for (const ShaderRow* shader : std::span(shaders).first(std::min(top, shaders.size()))) {
    const uint64_t before = shader->before->*metric.member;
    fmt::print("  {}.{:<9} {:>7}", store::to_hex(shader->pipeline->hash), store::printable(shader->stage), before);
    if (study.compares()) {
      fmt::print(" -> {:<7} {:>9}", shader->after->*metric.member, percent(shader->change(metric), before));
    }
    fmt::print("  {}\n", origin(study, *shader));
  }
}

void print_totals(const Study& study, Counting counting) {
  for (const Metric& metric : kMetrics) {
    const Total total = study.total(metric, counting);
    if (total.fall == 0 && total.rise == 0) continue;
    fmt::print("{}: {:.0f} -> {:.0f} ({})", metric.label, total.before, total.after(),
               percent(total.fall + total.rise, total.before));
    if (total.fall != 0 && total.rise != 0) {
      fmt::print("; split: {}, {}", percent(total.fall, total.before), percent(total.rise, total.before));
    }
    fmt::print("\n");
  }
}

void print_programs(const std::vector<ShaderRow>& shaders) {
  std::map<std::string_view, std::vector<const ShaderRow*>> programs;
  size_t width = std::string_view("geometric mean").size();
  for (const ShaderRow& shader : shaders) {
    programs[shader.program].push_back(&shader);
    width = std::max(width, shader.program.size());
  }
  fmt::print("\n{:<{}} Shaders", "Second / first", width);
  for (const Metric& metric : kRatioMetrics) fmt::print(" {:>13}", metric.label);
  std::vector<double> log_sums(kRatioMetrics.size());
  for (const auto& [program, members] : programs) {
    fmt::print("\n{:<{}} {:>7}", store::printable(program), width, members.size());
    for (size_t i = 0; i < kRatioMetrics.size(); ++i) {
      double before = 0;
      double after = 0;
      for (const ShaderRow* shader : members) {
        before += shader->before->*kRatioMetrics[i].member;
        after += shader->after->*kRatioMetrics[i].member;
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

}  // namespace

void print_overview(const Study& study) {
  for (const Side& side : study.sides) {
    fmt::print("{}\n", side.name);
    if (&side == &study.sides.front() || side.input != study.sides.front().input) print_runs(side);
    print_creation(side);
    fmt::print("\n");
  }
  if (study.ab) fmt::print("{}\n", store::describe_ab(*study.ab, study.sides.back().input->log.runs));
}

void print_shaders(const Study& study, size_t top) {
  fmt::print("Totals from {}{}\n", counted(study.shaders.size(), "shader"), study.shaders.empty() ? "." : ":");
  for (const Metric& metric : kMetrics) {
    const double total = study.total(metric, Counting::all).before;
    if (total > 0) fmt::print("{}: {:.0f}\n", metric.label, total);
  }
  print_ranking(study, "Costliest", study.costliest(), top);
}

void print_changes(const Study& study, size_t top, bool by_program) {
  const size_t count = study.shaders.size();
  fmt::print("Totals from {} ({:.2f}% of {}) affected shaders:\n", study.affected(),
             count == 0 ? 0 : 100.0 * study.affected() / count, count);
  print_totals(study, Counting::affected);
  if (study.has_use && study.affected() > 0) {
    fmt::print("\nTotals from all shaders, each times its draws and dispatches:\n");
    print_totals(study, Counting::by_use);
  }
  print_ranking(study, "Most helped", study.helped(), top);
  print_ranking(study, "Most hurt", study.hurt(), top);
  if (by_program && count > 0) print_programs(study.shaders);

  fmt::print("\nPipelines: {} compared, {} without code of their own\n", study.compared, study.without_code);
  for (const Side& side : study.sides) {
    fmt::print("  {}: {} only in this log, {} fell back to the driver\n", side.name, side.unpaired, side.fell_back);
  }
}

}  // namespace vkgraft::tools
