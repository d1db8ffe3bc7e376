#include <fmt/core.h>

#include "store/files.h"
#include "store/hash.h"
#include "tools/commands/commands.h"
#include "tools/commands/ranking_options.h"
#include "tools/json/writer.h"
#include "tools/report/text.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

struct DiffOptions {
  RankingOptions ranking;
  std::string before;
  std::string after;
  bool json = false;
  std::optional<double> limit;  // In percent.
};

// How much worse the ranking statistic got over all compared shaders, in percent.
double worsening(const Study& study) {
  const Total total = study.total(study.ranking, Counting::all);
  const double change = (total.fall + total.rise) * (study.ranking.more_is_better ? -1 : 1);
  return change == 0 ? 0 : 100 * change / total.before;
}

void write_totals(JsonWriter& json, const Study& study, Counting counting) {
  json.open('{');
  for (const Metric& metric : kMetrics) {
    const Total total = study.total(metric, counting);
    const double change = total.fall + total.rise;
    json.key(metric.field).open('{').key("before").number(total.before).key("after").number(total.after());
    json.key("percent").number(change == 0 ? 0 : 100 * change / total.before).close('}');
  }
  json.close('}');
}

void write_shaders(JsonWriter& json, const Study& study, std::vector<const ShaderRow*> shaders, size_t top) {
  shaders.resize(std::min(top, shaders.size()));
  json.open('[');
  for (const ShaderRow* shader : shaders) {
    json.open('{').key("hash").text(store::to_hex(shader->pipeline->hash)).key("stage").text(shader->stage);
    json.key("program").text(shader->program).key("name").text(shader->name).key("calls").number(shader->calls);
    json.key("before").number(shader->before->*study.ranking.member);
    json.key("after").number(shader->after->*study.ranking.member).close('}');
  }
  json.close(']');
}

std::string to_json(const Study& study, const DiffOptions& options, bool failed) {
  JsonWriter json;
  json.open('{').key("format").number(1);
  for (const Side& side : study.sides) {
    json.key(&side == &study.sides.front() ? "before" : "after").open('{').key("name").text(side.name);
    json.key("only_here").number(side.unpaired).key("fell_back").number(side.fell_back).close('}');
  }
  json.key("pipelines").number(study.compared).key("shaders").number(study.shaders.size());
  json.key("affected").number(study.affected());
  write_totals(json.key("totals"), study, Counting::all);
  write_totals(json.key("affected_totals"), study, Counting::affected);
  if (study.has_use) write_totals(json.key("totals_by_use"), study, Counting::by_use);
  json.key("by").text(study.ranking.field);
  write_shaders(json.key("helped"), study, study.helped(), options.ranking.top);
  write_shaders(json.key("hurt"), study, study.hurt(), options.ranking.top);
  if (options.limit) json.key("fail_above").number(*options.limit).key("failed").boolean(failed);
  return json.close('}').result();
}

int diff(const DiffOptions& options) {
  std::vector<Input> inputs;
  inputs.push_back(read_input(options.before));
  if (!options.after.empty()) inputs.push_back(read_input(options.after));
  const Study study(std::move(inputs), options.ranking.study);
  if (!study.compares()) throw Error(options.before + " has one side only: give a second log to compare it with");
  if (study.sides.front().input->has_own_hashes != study.sides.back().input->has_own_hashes) {
    store::warn("one side has RADV's own statistics, which count latency, throughput and copies in another way");
  }

  const bool failed = options.limit && worsening(study) > *options.limit;
  if (options.json) {
    fmt::print("{}\n", to_json(study, options, failed));
  } else {
    print_changes(study, options.ranking.top, options.ranking.by_program);
  }
  std::fflush(stdout);
  if (options.limit && study.shaders.empty()) throw Error("--fail-above: the two sides have no shader in common");
  if (failed) {
    store::warn(fmt::format("{} got {:.2f}% worse over all {} compared shaders, which is above {}%",
                            study.ranking.label, worsening(study), study.shaders.size(), *options.limit));
  }
  return failed ? kFailure : kSuccess;
}

}  // namespace

Command diff_command() {
  static DiffOptions options;
  Command command{
      .name = "diff",
      .summary = "Compare the shader statistics of two logs or CSV files",
      .notes = "Where a log counted draws and dispatches, shaders are ranked by their change times that use.",
      .examples = {"vkgraft diff --by latency aco.jsonl ours.jsonl",
                   "vkgraft diff --fail-above 0.5 --json main.csv branch.jsonl"},
      .run = [] { return diff(options); }};
  add_ranking_options(command, options.ranking);
  const auto set_limit = [](const std::string& text) {
    constexpr double kLargest = 1e6;
    number(options.limit.emplace(), -100, kLargest)(text.substr(0, text.size() - text.ends_with('%')));
  };
  command.option("--fail-above", "PERCENT", set_limit,
                 "Exit with 1 if the total of --by over all compared shaders gets worse by more");
  command.flag("--json", options.json, "Print the result as JSON");
  command.argument("BEFORE", options.before, "The first log or CSV file, or the log of an A/B test alone");
  command.argument("AFTER", options.after, "The second").required(false);
  return command;
}

}  // namespace vkgraft::tools
