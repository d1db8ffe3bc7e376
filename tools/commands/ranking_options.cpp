#include "tools/commands/ranking_options.h"

namespace vkgraft::tools {

void add_ranking_options(Command& command, RankingOptions& options) {
  std::vector<std::string> fields;
  for (const Metric& metric : kMetrics) fields.emplace_back(metric.field);
  const auto choose = [&options](const std::string& field) {
    for (const Metric& metric : kMetrics) {
      if (metric.field == field) options.study.ranking = &metric;
    }
  };
  command.option("--top", "N", number(options.top), "How many shaders each list shows (default: 10)");
  command.option("--by", "FIELD", choose, "The statistic that ranks them (default: instructions)").one_of(fields);
  command.option("--use", "LOG", options.study.use_log, "Rank by the draws and dispatches that another log counted");
  command.flag("--no-use", options.study.ignore_use, "Rank without regard to draws and dispatches").excludes("--use");
  command.flag("--programs", options.by_program, "Add a table of ratios per archive or program");
}

}  // namespace vkgraft::tools
