#include "store/cache.h"
#include "store/database.h"
#include "tests/support/paths.h"
#include "tests/tools/fixtures.h"
#include "tools/system/text.h"

namespace vkgraft::test {
namespace {

using Words = std::vector<std::string>;

TEST(CommandLine, AMistakeGetsTheNearestName) {
  const std::pair<Words, const char*> cases[] = {
      {{"repaly"}, "did you mean replay?"},
      {{"--verison"}, "did you mean --version?"},
      {{"diff", "--tpo", "3", "a", "b"}, "diff has no option --tpo; did you mean --top?"},
      {{"diff", "--fail_above=2", "a", "b"}, "did you mean --fail-above?"},
      {{"diff", "--by", "latncy", "a", "b"}, "did you mean latency?"},
      {{"report", "-html", "a"}, "did you mean --html?"},
      {{"run", "--gpu", "navi12", "--", "true"}, "did you mean navi21?"},
      {{"run", "--nocache", "--", "true"}, "did you mean --no-cache?"},
      {{"cache", "purne"}, "did you mean prune?"},
      {{"run", "--zzzzzzz", "--", "true"}, "no option --zzzzzzz; if it is the program's, put -- before"},
      {{"diff", "--zzzzzzz", "a", "b"}, "no option --zzzzzzz\n"},
      {{"run"}, "a program is required"},
      {{"diff", "--top", "-1", "a", "b"}, "--top: -1 is not a whole number"},
  };
  for (const auto& [words, message] : cases) {
    const ProcessResult result = run_vkgraft(words);
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, message));
  }
}

TEST(CommandLine, EveryCommandAndOptionIsInTheHelpAndTheManPage) {
  const ProcessResult manual = run_process(
      {"groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", build_dir() + "/share/man/man1/vkgraft.1"});
  EXPECT_EQ(manual.err, "");
  EXPECT_TRUE(contains(manual.out, tools::split(run_vkgraft({"--version"}).out, '\n').at(0)));
  const std::string overview = run_vkgraft({"--help"}).out;
  const std::string names = run_vkgraft({"complete", ""}).out;
  EXPECT_TRUE(contains(names, "bisect"));
  for (const std::string_view name : tools::split(names, '\n')) {
    const std::string command(name);
    const std::string help = run_vkgraft({command, "--help"}).out;
    EXPECT_TRUE(contains(overview, "\n  " + command));
    EXPECT_TRUE(contains(help, "\nExample:\n  vkgraft " + command));
    const std::string options = run_vkgraft({"complete", command, "--"}).out;
    for (const std::string_view option : tools::split(options, '\n')) {
      EXPECT_TRUE(contains(help, option));
      EXPECT_TRUE(contains(manual.out, option));
    }
  }
}

TEST(CommandLine, BashCompletesCommandsOptionsAndChoices) {
  const std::pair<Words, const char*> cases[] = {
      {{"rep"}, "replay report"},          {{"diff", "--fa"}, "--fail-above"}, {{"run", "--gpu", "van"}, "vangogh"},
      {{"cache", ""}, "info prune clear"}, {{"run", "--log", ""}, ""},         {{"run", "--", "game", "--g"}, ""},
  };
  for (const auto& [words, offers] : cases) {
    Words command = {"bash", "-c",
                     R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _vkgraft "$1"; printf %s "${COMPREPLY[*]}")",
                     build_dir() + "/share/bash-completion/completions/vkgraft", build_dir() + "/bin/vkgraft"};
    command.insert(command.end(), words.begin(), words.end());
    EXPECT_EQ(run_process(command).out, offers);
  }
}

TEST(CommandLine, OptionsThatCannotWorkAreRefusedBeforeAnythingRuns) {
  const TempDir folder;
  const std::string file = folder.write("file", "");
  const std::pair<Words, const char*> cases[] = {
      {{"ab", "--b", "driver", "--gpu", "navi21", "--no-execute", "--", "true"}, "--no-execute rules out"},
      {{"doctor", "--no-layer"}, "--no-layer rules out"},
      {{"doctor", "--self-test", "--gpu", "navi21", "--no-execute"}, "excludes"},
      {{"replay", "--export", file + "/below", "game.foz"}, "file is not a folder"},
      {{"run", "--replace", file, "--", "true"}, "file is not a folder"},
      {{"run", "--compiler", "binaries:" + file, "--", "true"}, "file is not a folder"},
      {{"run", "--screenshot", folder.path(), "--", "true"}, "is a folder"},
      {{"bisect", "--out", file, "--", "false"}, "file is not a folder"},
      {{"cache", "info", "--cache", "off"}, "the cache is off"},
      {{"diff", "", ""}, "name is empty"},
  };
  for (const auto& [words, message] : cases) {
    const ProcessResult result = run_vkgraft(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_TRUE(contains(result.err, message));
  }
  EXPECT_TRUE(
      contains(run_vkgraft({"verify", "game.foz"}, {.environment = {"VKGRAFT_DISABLE=1"}}).err, "keeps it out"));
  EXPECT_EQ(run_vkgraft({"run", "--settings", "", "--replace", "", "--", "true"}).status, 0);
}

using OutputTest = ToolTest;

constexpr std::string_view kLogOfOneRun = "{\"type\":\"run\",\"format\":1}\n";

TEST_F(OutputTest, ASlipOverwritesNoInput) {
  const std::string shader = spirv("comp", compute_shader(""));
  const std::string game = archive({shader});
  const std::string log = folder_.write("run.log", kLogOfOneRun);
  const std::string csv = folder_.write("main.csv", "Database,Pipeline type,Pipeline hash\n");
  const std::string readme = folder_.write("README.txt", "mine");
  const std::string results = folder_.write("results.jsonl", "{}\n");
  const std::pair<Words, std::string> cases[] = {
      {{"replay", "--results", game, game}, game},
      {{"verify", "--results", log, game}, log},
      {{"replay", "--log", game, game}, game},
      {{"compile", "--archive", shader, shader}, shader},
      {{"run", "--status", log, "--", "true"}, log},
      {{"run", "--screenshot", game, "--", "true"}, game},
      {{"report", "--html", csv, log}, csv},
      {{"report", "--csv", log, csv}, log},
      {{"bisect", "--out", folder_.path(), "--", "false"}, readme},
      {{"replay", "--results", results, folder_.file("mistyped.foz")}, results},
      {{"replay", "--results", results, "--log", folder_.file("./results.jsonl"), game}, results},
      {{"report", log, "--csv", results + ".out", "--html", folder_.file("./results.jsonl.out")}, results},
  };
  for (const auto& [words, kept] : cases) {
    const std::string before = read_file(kept);
    EXPECT_EQ(run_vkgraft(words).status, 2) << words[0] << " " << words[1];
    EXPECT_EQ(read_file(kept), before) << kept;
  }
  EXPECT_EQ(run_vkgraft({"compile", "--archive", game, shader}).status, 0);
  EXPECT_EQ(run_vkgraft({"report", log, "--csv", csv}).status, 0);
}

TEST_F(OutputTest, ADumpFolderMayHaveACommaInItsName) {
  tools::make_directories(folder_.file("a,b"));
  const ProcessResult result =
      run_vkgraft({"report", folder_.write("run.jsonl", kLogOfOneRun), "--dump", folder_.file("a,b"), "--html"});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(OutputTest, AFullDiskBehindTheStandardOutputIsAnError) {
  const std::string log = folder_.write("run.jsonl", kLogOfOneRun);
  for (const char* command : {R"("$0" report "$1" --html >/dev/full)", R"("$0" diff "$1" "$1" >/dev/full)"}) {
    const ProcessResult result = run_process({"sh", "-c", command, build_dir() + "/bin/vkgraft", log});
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_TRUE(contains(result.err, "could not be written"));
  }
}

TEST(CacheCommand, ShowsPrunesAndClears) {
  const TempDir folder;
  const auto cache = [&](const char* action, const char* limit = "1G") {
    return run_vkgraft({"cache", action, "--cache", folder.path(), "--limit", limit});
  };
  const auto has_entry = [&](uint64_t number) {
    return store::Cache(folder.path(), 1 << 30).find({number, 1}).has_value();
  };
  const std::string file = store::Database::path_in(folder.path());
  EXPECT_TRUE(contains(cache("info").out, "Entries: 0\n"));
  EXPECT_FALSE(tools::exists(file));
  for (uint64_t number = 0; number < 100; ++number)
    store::Cache(folder.path(), 1 << 30).insert({number, 1}, std::string(8000, 'x'));
  EXPECT_TRUE(contains(cache("info").out, "Entries: 100\n"));
  EXPECT_TRUE(contains(cache("prune").out, "Removed 0 of 100"));

  EXPECT_TRUE(has_entry(0));
  EXPECT_EQ(cache("prune", "300K").status, 0);
  EXPECT_LE(read_file(file).size(), 300 << 10);
  EXPECT_TRUE(has_entry(0) && !has_entry(1) && has_entry(99));

  const std::string other = folder.write("notes.txt", "mine");
  write_file(file, std::string(5000, '?'));
  EXPECT_TRUE(contains(cache("info").err, "vkgraft cache clear"));
  EXPECT_EQ(cache("clear").status, 0);
  EXPECT_EQ(tools::find_files(folder.path(), ""), Words{other});
}

}  // namespace
}  // namespace vkgraft::test
