#include "store/records.h"
#include "tests/tools/fixtures.h"

namespace vkgraft::test {
namespace {

using store::PipelineRecord;

PipelineRecord pipeline(uint64_t hash, uint64_t code_hash, uint64_t instructions, const char* archive = "a.foz") {
  const store::ShaderStatistics statistics{.code_hash = code_hash, .instructions = instructions, .code_size = 400};
  return {.hash = hash, .stages = {{"compute", statistics}}, .archive = archive, .archive_hash = hash + 0x100};
}

class DiffTest : public ToolTest {
 protected:
  ProcessResult diff(const std::vector<PipelineRecord>& before, const std::vector<PipelineRecord>& after) {
    return run_vkgraft({"diff", "--programs", write_log("a.jsonl", before), write_log("b.jsonl", after)});
  }

  std::string write_log(const char* name, const std::vector<PipelineRecord>& records) {
    std::string text = store::to_json_line(store::RunRecord{});
    for (const PipelineRecord& record : records) text += store::to_json_line(record);
    return folder_.write(name, text);
  }
};

TEST_F(DiffTest, TotalsCoverTheShadersWhoseCodeChanged) {
  const std::string out = diff({pipeline(1, 1, 100), pipeline(2, 2, 300), pipeline(3, 3, 50), pipeline(4, 4, 7)},
                               {pipeline(4, 4, 7), pipeline(3, 9, 50), pipeline(2, 8, 210), pipeline(1, 7, 145)})
                              .out;
  EXPECT_TRUE(
      out.starts_with("Totals from 3 (75.00% of 4) affected shaders:\n"
                      "Instrs: 450 -> 405 (-10.00%); split: -20.00%, +10.00%\n\n"))
      << out;
  EXPECT_TRUE(contains(out, "Most helped, by Instrs (1 in all):\n  0000000000000002.compute"));
  EXPECT_TRUE(contains(out, "Most hurt, by Instrs (1 in all):\n  0000000000000001.compute"));
  EXPECT_TRUE(contains(out, "+45.00%  a.foz 0000000000000101"));
}

TEST_F(DiffTest, CountsWhatCannotBeCompared) {
  PipelineRecord fell_back = pipeline(2, 5, 1000);
  fell_back.fallback = "geometry";
  PipelineRecord linked = pipeline(3, 1, 10);
  linked.source = store::Source::linked;
  const std::string out = diff({pipeline(1, 1, 10), pipeline(2, 2, 10), linked, pipeline(4, 4, 10)},
                               {pipeline(1, 1, 10), fell_back, linked, pipeline(5, 5, 10), pipeline(6, 6, 10)})
                              .out;
  EXPECT_TRUE(contains(out, "Totals from 0 (0.00% of 1)"));
  EXPECT_TRUE(contains(out, "1 compared, 1 without code of their own"));
  EXPECT_TRUE(contains(out, "a.jsonl: 1 only in this log, 0 fell back"));
  EXPECT_TRUE(contains(out, "b.jsonl: 2 only in this log, 1 fell back"));
}

TEST_F(DiffTest, APipelinesLastRecordCounts) {
  EXPECT_TRUE(contains(diff({pipeline(1, 1, 10)}, {pipeline(1, 2, 99), pipeline(1, 3, 5)}).out, "Instrs: 10 -> 5 "));
}

TEST_F(DiffTest, ProgramsWeighAlikeInTheMean) {
  const std::string out =
      diff({pipeline(1, 1, 1000), pipeline(2, 2, 10, "b.foz")}, {pipeline(1, 3, 2000), pipeline(2, 4, 80, "b.foz")})
          .out;
  EXPECT_TRUE(contains(out, "geometric mean       2         1.000         4.000"));
}

TEST_F(DiffTest, NamesAFileThatIsNoLog) {
  for (const char* text : {"", "a,b\n1,2\n"}) {
    const ProcessResult result = run_vkgraft({"diff", write_log("a.jsonl", {}), folder_.write("b.csv", text)});
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, "b.csv: "));
  }
}

}  // namespace
}  // namespace vkgraft::test
