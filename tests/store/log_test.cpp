#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

#include "store/files.h"
#include "store/log_reader.h"
#include "store/log_writer.h"
#include "tests/support/files.h"

namespace vkgraft::store {
namespace {

const RunRecord kRun{.id = 7,
                     .pid = 8,
                     .program = "a \"game\"\\\n\x01 \xc3\xa9\xf0\x9f\x8e\xae",
                     .inactive = "why",
                     .hidden_extensions = {"a", "b"}};
const PipelineRecord kPipeline{
    .run = 7,
    .hash = 0xfedcba9876543210,
    .kind = PipelineKind::link,
    .source = Source::linked,
    .fallback = "ends in a colon:",
    .note = "[",
    .create_us = 412,
    .shaders = {"vertex"},
    .stages = {{"vertex", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, UINT64_MAX}}, {"fragment", {}}},
    .archive = "x.foz",
    .archive_hash = 0xa};

TEST(Log, RecordsComeBackAsWritten) {
  const Log log = parse_log(to_json_line(kRun) + to_json_line(kPipeline));
  EXPECT_EQ(log.runs, std::vector{kRun});
  EXPECT_EQ(log.pipelines, std::vector{kPipeline});
}

TEST(Log, TheFormatIsFixed) {
  EXPECT_EQ(
      to_json_line(
          PipelineRecord{.hash = 0x9f3c, .compiler = Compiler::vkgraft, .create_us = 412, .stages = {{"compute", {}}}}),
      R"({"type":"pipeline","hash":"0000000000009f3c","kind":"compute","compiler":"vkgraft","source":"compiled",)"
      R"("fallback":null,"create_us":412,"run":"0000000000000000","shaders":[],"stages":[{"stage":"compute",)"
      R"("code_hash":"0000000000000000","wave_size":0,"instructions":0,"code_size":0,"vgprs":0,"sgprs":0,"spills":0,)"
      R"("scratch":0,"lds":0,"waves":0,"copies":0,"branches":0,"latency":0,"inv_throughput":0}]})"
      "\n");
}

TEST(Log, BytesThatAreNotUtf8AreReplaced) {
  for (const char* name : {"\xff", "\xc3", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe0\x80\x80"}) {
    const Log log = parse_log(to_json_line(RunRecord{.program = name}));
    ASSERT_EQ(log.runs.size(), 1);
    EXPECT_TRUE(log.runs[0].program.starts_with("\xef\xbf\xbd"));
  }
}

TEST(Log, LogsAsPeopleSaveThemAreRead) {
  std::string line = to_json_line(kPipeline);
  line.replace(line.find("fedcba"), 6, "FEDCBA").insert(line.size() - 1, "\r");
  const Log log = parse_log("\xef\xbb\xbf" + line + " \r\n{\"type\":\"frame\"}\n[1]\n" + line.substr(0, 50));
  EXPECT_EQ(log.pipelines, std::vector{kPipeline});
  EXPECT_EQ(log.damaged_lines, (std::vector<size_t>{4, 5}));
  EXPECT_EQ(log.error, "");
}

TEST(Log, WhatIsNoLogGetsAnError) {
  EXPECT_EQ(parse_log("name,value\n").error, "not a vkgraft log: no line holds a record");
  EXPECT_NE(parse_log(R"({"type":"run","format":2})").error.find("format 2"), std::string::npos);
  EXPECT_EQ(read_log("/nowhere").error, "/nowhere: No such file or directory");
}

TEST(LogWriter, ATornLineOfAnEarlierRunCostsOnlyItself) {
  const test::TempDir folder;
  const Settings settings{.log = LogChoice::path, .log_path = folder.path() + "/new/log"};
  LogWriter(settings, "game").write(to_json_line(kRun).substr(0, 20));
  LogWriter(settings, "game").write(to_json_line(kRun));
  EXPECT_EQ(read_log(settings.log_path).runs.size(), 1);
}

TEST(LogWriter, ALineThatAnotherWriterIsStillAtIsNotTorn) {
  const test::TempDir folder;
  const Settings settings{.log = LogChoice::path, .log_path = folder.file("log")};
  std::atomic<bool> done = false;
  std::thread other([&] {
    LogWriter log(settings, "launcher");
    for (int i = 0; i < 8; ++i) log.flush(std::string(size_t{4} << 20, 'x') + "\n");
    done = true;
  });
  while (!done) LogWriter(settings, "game").flush();
  other.join();
  EXPECT_EQ(std::ranges::count(test::read_file(settings.log_path), '\n'), 8);
}

// The writer's thread is at work when the kill comes.
void use_up_the_direct_lines(LogWriter& log) {
  for (uint64_t i = 0; i < LogWriter::kLinesWorthAThread; ++i) log.write("\n");
}

TEST(LogWriter, AKilledGameLeavesWholeRecordsInOrder) {
  const test::TempDir folder;
  const Settings settings{.log = LogChoice::path, .log_path = folder.file("log")};
  const auto play = [&] {
    LogWriter log(settings, "game");
    use_up_the_direct_lines(log);
    for (uint64_t hash = 1; read_log(settings.log_path).pipelines.empty(); ++hash, usleep(1000)) {
      log.write(to_json_line(PipelineRecord{.hash = hash}));
    }
    log.write(to_json_line(kRun));
    raise(SIGKILL);
  };
  EXPECT_EXIT(play(), testing::KilledBySignal(SIGKILL), "");
  const Log log = read_log(settings.log_path);
  ASSERT_FALSE(log.pipelines.empty());
  EXPECT_EQ(log.pipelines.back().hash, log.pipelines.size());
  EXPECT_EQ(log.error, "");
}

TEST(LogWriter, ExitWritesWhatWaitsAndAForkDoesNotWriteItTwice) {
  const test::TempDir folder;
  const Settings settings{.log = LogChoice::path, .log_path = folder.file("log")};
  LogWriter parent(settings, "game");
  use_up_the_direct_lines(parent);
  parent.write(to_json_line(kRun));
  const auto child = [&] {
    parent.write(to_json_line(kPipeline));
    LogWriter never_destroyed(settings, "game");
    use_up_the_direct_lines(never_destroyed);
    never_destroyed.write(to_json_line(kPipeline));
    std::exit(0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
  parent.flush();
  EXPECT_EQ(read_log(settings.log_path).runs.size(), 1);
  EXPECT_EQ(read_log(settings.log_path).pipelines.size(), 2);
}

// A pipe that is full stands for a disk that has stalled.
TEST(LogWriter, AStalledFileDoesNotHoldTheGameUpAndAClosedOneDoesNotEndIt) {
  const auto play = [] {
    alarm(10);
    int ends[2];
    if (pipe(ends) != 0) _exit(1);
    const Settings settings{.log = LogChoice::path, .log_path = "/proc/self/fd/" + std::to_string(ends[1])};
    LogWriter stalled(settings, "game");
    LogWriter closed(settings, "game");
    for (int i = 0; i < 2000; ++i) stalled.write(to_json_line(kPipeline));
    close(ends[0]);
    dup2(ends[1], STDERR_FILENO);
    closed.write(to_json_line(kPipeline));
    _exit(closed.enabled() ? 1 : 0);
  };
  EXPECT_EXIT(play(), testing::ExitedWithCode(0), "");
}

TEST(LogWriter, OldPerRunLogsAreDeleted) {
  const test::TempDir folder;
  test::write_file(folder.path() + "/kept.jsonl", "the user's");
  for (int run = 0; run < 50; ++run) {
    test::write_file(per_run_log_path(folder.path(), "../game" + std::to_string(run), {.files = 10}), "0123456789");
  }
  EXPECT_EQ(list_folder(folder.path(), "").size(), 11);
  per_run_log_path(folder.path(), "last", {.bytes = 35});
  EXPECT_EQ(list_folder(folder.path(), "").size(), 4);
  EXPECT_TRUE(test::exists(folder.path() + "/kept.jsonl"));
}

TEST(Settings, DefaultsFollowTheXdgVariables) {
  for (const char* name : {kCacheVariable, kLogVariable, kCacheLimitVariable}) unsetenv(name);
  setenv("HOME", "/home/player", 1);
  setenv("XDG_CACHE_HOME", "relative", 1);
  setenv("XDG_STATE_HOME", "/state", 1);
  EXPECT_EQ(read_settings().cache_folder, "/home/player/.cache/vkgraft");
  EXPECT_EQ(read_settings().log_folder, "/state/vkgraft");
  setenv(kCacheVariable, "here", 1);
  EXPECT_EQ(read_settings().cache_folder, absolute_path("here"));
  setenv(kCacheLimitVariable, "1,5G", 1);
  EXPECT_EQ(read_settings().cache_limit, uint64_t{1} << 30);
  EXPECT_EQ(read_settings().problems.size(), 1);
  unsetenv(kCacheLimitVariable);
}

TEST(Settings, SizesHaveBinaryUnits) {
  EXPECT_EQ(parse_size("4096"), 4096);
  EXPECT_EQ(parse_size("64k"), 65536);
  EXPECT_EQ(parse_size("2GiB"), uint64_t{2} << 30);
  for (const char* wrong : {"", "G", "-1", "1.5G", "1X", "1GG", "99999999999T"})
    EXPECT_EQ(parse_size(wrong), std::nullopt) << wrong;
}

}  // namespace
}  // namespace vkgraft::store
