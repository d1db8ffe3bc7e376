#include <algorithm>
#include <set>
#include <spirv/unified1/spirv.hpp11>

#include "store/log_reader.h"
#include "tests/support/shaders.h"
#include "tests/tools/fixtures.h"
#include "tests/tools/game_archive.h"
#include "tools/foz/shader_module.h"

namespace vkgraft::test {
namespace {

using tools::foz::Tag;

class ReplayTest : public ToolTest {
 protected:
  ProcessResult replay(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"replay", "--gpu", "navi21", "--log", log_path_});
    return run_vkgraft(arguments);
  }

  std::vector<store::PipelineRecord> logged() const { return store::read_log(log_path_).pipelines; }
  std::string game() const { return folder_.write("game.foz", game_archive()); }

  // Compute pipeline N uses module N, and no descriptors.
  std::string archive_of_modules(const std::vector<std::vector<uint32_t>>& modules) const {
    tools::foz::ArchiveWriter writer;
    writer.add({Tag::pipeline_layout, 1}, R"({"pipelineLayouts":{"0000000000000001":{}}})");
    for (uint64_t hash = 1; hash <= modules.size(); ++hash) {
      const std::string name = '"' + tools::foz::to_string(hash) + '"';
      write_shader_module(writer, hash, modules[hash - 1]);
      std::string text = R"({"computePipelines":{)" + name;
      text.append(R"(:{"layout":"1","stage":{"stage":32,"name":"main","module":)").append(name).append("}}}}");
      writer.add({Tag::compute_pipeline, hash}, text);
    }
    return folder_.write("modules.foz", writer.bytes());
  }

  static std::vector<uint32_t> module(const std::string& body) {
    return compile_glsl("comp", "#version 450\nshared uint s;\nvoid main() {" + body + "}");
  }

  const std::string log_path_ = folder_.file("log.jsonl");
};

TEST_F(ReplayTest, CreatesEachPipelineOnceAndNamesItsArchive) {
  const ProcessResult result = replay({"-j", "4", game()});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_TRUE(contains(result.out, "Replayed 9 pipelines of 1 archive"));
  EXPECT_TRUE(contains(result.out, "7  compiled by vkgraft (100.0%)"));
  std::multiset<uint64_t> hashes;
  for (const store::PipelineRecord& record : logged()) {
    EXPECT_EQ(record.archive, "game.foz");
    hashes.insert(record.archive_hash);
  }
  EXPECT_EQ(hashes, (std::multiset<uint64_t>{0x10, 0x11, 0x12, 0x13, 0x14, 0x15, 0x16, 0x20, 0x21}));
  EXPECT_EQ(store::read_log(log_path_).runs.at(0).application, "game");
}

TEST_F(ReplayTest, SecondRunHitsTheCache) {
  const std::vector<std::string> arguments = {"--cache", folder_.file("cache"), compute_archive("words[i] = i;")};
  EXPECT_FALSE(contains(replay(arguments).out, "from the cache"));
  EXPECT_TRUE(contains(replay(arguments).out, "1  from the cache"));
}

TEST_F(ReplayTest, ShardsShareThePipelinesOut) {
  const std::string path = archive_of_modules({module(""), module("s = 1;"), module("s = 2;")});
  EXPECT_TRUE(contains(replay({"--shard", "0/2", path}).out, "Replayed 2 pipelines"));
  EXPECT_TRUE(contains(replay({"--shard", "1/2", path}).out, "Replayed 1 pipeline "));
  std::set<uint64_t> hashes;
  for (const store::PipelineRecord& record : logged()) hashes.insert(record.archive_hash);
  EXPECT_EQ(hashes.size(), 3U);
  EXPECT_TRUE(contains(replay({"--shard", "2/2", path}).err, "2/2 is not I/N"));
  EXPECT_TRUE(contains(replay({"--only", "4", path}).err, "no archive has the pipeline 0000000000000004"));
}

TEST_F(ReplayTest, ReplaysWhatIsWholeOfATruncatedArchive) {
  const std::string bytes = read_file(archive_of_modules({module(""), module("s = 1;")}));
  const ProcessResult result = replay({folder_.write("cut.foz", bytes.substr(0, bytes.size() - 1))});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "cut.foz: the archive is truncated"));
  EXPECT_TRUE(contains(result.out, "Replayed 1 pipeline "));
}

TEST_F(ReplayTest, AnUnreadableFileDoesNotStopTheOthers) {
  const ProcessResult result = replay({folder_.write("notes.foz", "text"), "absent.foz", compute_archive("")});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(contains(result.err, "notes.foz: not a Fossilize archive"));
  EXPECT_TRUE(contains(result.err, "absent.foz: No such file"));
  EXPECT_TRUE(contains(result.out, "1  compiled by vkgraft"));
}

TEST_F(ReplayTest, BadSpirvIsNamedWithItsCause) {
  std::vector<uint32_t> cut = module("s = 1;");
  cut.pop_back();
  std::vector<uint32_t> undefined = module("s = 1;");
  undefined[undefined.size() - 3] = 1000;  // The value that the store before the return stores.
  const ProcessResult result = replay({archive_of_modules({cut, undefined, module("")})});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err,
                       "modules.foz: compute pipeline 0000000000000001: shader module 0000000000000001 is "
                       "not valid SPIR-V: it is truncated"));
  EXPECT_TRUE(contains(result.err, "shader module 0000000000000002 is not valid SPIR-V: "));
  EXPECT_TRUE(contains(result.out, "1  compiled by vkgraft"));
}

TEST_F(ReplayTest, ACrashCostsOnlyItsOwnPipeline) {
  const std::string path = archive_of_modules({module(""), module("s *= s;"), module("s = 1;"), module("s = 2;")});
  const std::string fault = std::to_string(static_cast<int>(spv::Op::OpIMul)) + ":0";
  for (const char* threads : {"1", "3"}) {
    const ProcessResult result = run_with_fault({"replay", "-j", threads, path}, fault);
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(contains(result.err, "compute pipeline 0000000000000002: the process ended in Aborted"));
    EXPECT_TRUE(contains(result.out, "3  compiled by vkgraft"));
  }
}

TEST_F(ReplayTest, OneArchiveAtOnceEndsBeforeTheNextBegins) {
  const std::string bytes = read_file(archive_of_modules({module(""), module("s *= s;"), module("s = 1;")}));
  const std::string log = folder_.file("log");
  std::vector<std::string> arguments = {"replay", "--gpu", "navi21", "-j", "3", "--at-once", "1", "--log", log};
  for (const char* name : {"a.foz", "b.foz", "c.foz"}) arguments.push_back(folder_.write(name, bytes));
  ASSERT_EQ(run_vkgraft(arguments).status, 0);
  std::string order;
  for (const store::PipelineRecord& record : store::parse_log(read_file(log)).pipelines) order += record.archive[0];
  EXPECT_EQ(order, "aaabbbccc");
}

TEST_F(ReplayTest, ThreadsServeSeveralArchivesAndACrashInOneCostsTheOthersNothing) {
  const std::string bytes = read_file(archive_of_modules({module(""), module("s *= s;"), module("s = 1;")}));
  const std::string results = folder_.file("results");
  std::vector<std::string> arguments = {"replay", "-j", "3", "--results", results};
  for (const char* name : {"a.foz", "b.foz", "c.foz", "d.foz"}) arguments.push_back(folder_.write(name, bytes));
  const ProcessResult result = run_with_fault(arguments, std::to_string(static_cast<int>(spv::Op::OpIMul)) + ":0");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, "Replayed 12 pipelines of 4 archives"));
  EXPECT_TRUE(contains(result.out, "8  compiled by vkgraft"));
  for (const std::string name : {"a.foz", "b.foz", "c.foz", "d.foz"}) {
    EXPECT_TRUE(contains(read_file(results), name + R"(","archive_hash":"0000000000000002","verdict":"failed")"));
  }
}

TEST_F(ReplayTest, OnAnotherDriverEverythingIsTheDrivers) {
  const ProcessResult result = run_vkgraft({"replay", "--gpu", "lavapipe", compute_archive("words[i] = i;")});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "1  compiled by the driver (100.0%)"));
}

TEST_F(ReplayTest, NearlyAllComputeVertexAndFragmentPipelinesAreOurs) {
  std::vector<std::string> arguments = corpus_archives();
  arguments.insert(arguments.end(), {game(), "--no-cache", "--options", "validate", "-j", "2"});
  const ProcessResult result = replay(arguments);
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  size_t in_scope = 0;
  size_t ours = 0;
  for (const store::PipelineRecord& record : logged()) {
    const auto is_ours_to_take = [](const std::string& s) {
      return s == "compute" || s == "vertex" || s == "fragment";
    };
    if (record.shaders.empty() || !std::all_of(record.shaders.begin(), record.shaders.end(), is_ours_to_take)) continue;
    ++in_scope;
    ours += record.compiler == store::Compiler::vkgraft;
  }
  EXPECT_GE(in_scope, 7U);
  EXPECT_GE(ours * 100, in_scope * 99) << result.out;
}

}  // namespace
}  // namespace vkgraft::test
