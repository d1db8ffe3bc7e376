#include <fmt/core.h>

#include "tools/commands/commands.h"
#include "tools/commands/ranking_options.h"
#include "tools/report/csv.h"
#include "tools/report/html.h"
#include "tools/report/text.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/outputs.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

constexpr const char* kStandardOutput = "-";

struct ReportOptions {
  RankingOptions ranking;
  std::vector<std::string> logs;
  bool last = false;
  std::string csv;
  std::string html;
  PageOptions page;
};

void check_usage(const ReportOptions& options) {
  const size_t count = options.logs.size() + options.last;
  if (count == 0 || count > 2) throw Error("report takes one log or two, and --last counts as one");
  if (is_same_file(options.csv, options.html)) throw Error("--csv and --html need a file each");
  if (options.page.dumps.size() > 2) throw Error("--dump takes one folder for each side");
  for (const std::string& folder : options.page.dumps) {
    if (!is_directory(folder)) throw Error("--dump: " + folder + " is not a folder");
  }
  for (const std::string& log : options.logs) {
    if (is_same_file(log, options.csv) || is_same_file(log, options.html)) throw Error(log + " would be overwritten");
  }
}

void save(const std::string& path, const std::string& contents) {
  if (path != kStandardOutput) return write_file(path, contents);
  std::fwrite(contents.data(), 1, contents.size(), stdout);
}

int report(ReportOptions options) {
  // A folder's own name may hold commas.
  if (const std::string whole = join(options.page.dumps, ","); is_directory(whole)) options.page.dumps = {whole};
  check_usage(options);
  std::vector<Input> inputs;
  inputs.reserve(2);
  for (const std::string& path : options.logs) inputs.push_back(read_input(path));
  if (options.last) inputs.push_back(read_last_log());
  const Study study(std::move(inputs), options.ranking.study);
  if (!options.csv.empty()) save(options.csv, to_csv(study));
  if (!options.html.empty()) save(options.html, to_html(study, options.page));
  if (options.csv == kStandardOutput || options.html == kStandardOutput) return kSuccess;

  print_overview(study);
  if (study.compares()) {
    print_changes(study, options.ranking.top, options.ranking.by_program);
  } else {
    print_shaders(study, options.ranking.top);
  }
  for (const std::string& path : {options.csv, options.html}) {
    if (!path.empty()) fmt::print("\nWrote {}\n", path);
  }
  return kSuccess;
}

// In `--csv game.jsonl`, the log is no file to write.
Option::Setter output_or_log(ReportOptions& options, std::string& target, FileKind kind) {
  return [&options, &target, kind](const std::string& path) {
    const bool is_log = path.ends_with(".jsonl");
    if (is_log) options.logs.push_back(path);
    target = is_log ? kStandardOutput : path;
    check_output_file(target, kind);
  };
}

}  // namespace

Command report_command() {
  static ReportOptions options;
  Command command{
      .name = "report",
      .summary = "Summarise one log or compare two: in the terminal, as CSV or as a web page",
      .notes = "The log of an A/B test holds two sides. Without a file, --csv and --html write to the standard output.",
      .examples = {"vkgraft report --last",
                   "vkgraft report aco.jsonl ours.jsonl --dump aco-dump,our-dump --html report.html"},
      .run = [] { return report(options); }};
  command.flag("--last", options.last, "The newest log under $XDG_STATE_HOME/vkgraft, as the only or second one");
  command
      .option("--csv", "FILE", output_or_log(options, options.csv, FileKind::statistics),
              "Write each shader's statistics in Fossilize's columns")
      .if_bare(kStandardOutput);
  command.option("--html", "FILE", output_or_log(options, options.html, FileKind::other), "Write a self-contained page")
      .if_bare(kStandardOutput);
  command
      .list(
          "--dump", "DIR[,DIR]", [](const std::string& folder) { options.page.dumps.push_back(folder); },
          "Each log's dumps, to show the code in the page")
      .needs("--html");
  command.option("--code", "N", number(options.page.most_listings),
                 "How many shaders' code the page holds, the highest ranked first (default: 500)");
  add_ranking_options(command, options.ranking);
  command.arguments("LOG", options.logs, "One or two logs or CSV files").required(false);
  return command;
}

}  // namespace vkgraft::tools
