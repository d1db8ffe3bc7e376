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
      {{"run", "--zzzzzzz", "--", "true"}, "no option --zzzzzzz\n"},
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
