#include <unistd.h>

#include "store/activity_records.h"
#include "store/hash.h"
#include "tests/support/paths.h"
#include "tests/tools/fixtures.h"
#include "tools/json/json.h"
#include "tools/system/text.h"

namespace vkgraft::test {
namespace {

using store::PipelineRecord;
using store::to_json_line;

constexpr std::string_view kHeader =
    "Database,Pipeline type,Pipeline hash,PSO wall duration (ns),PSO duration (ns),Stage duration (ns),Executable name,"
    "Subgroup size,Driver pipeline hash,SGPRs,VGPRs,Spilled SGPRs,Spilled VGPRs,Code size,LDS size,Scratch size,"
    "Subgroups per SIMD,Combined inputs,Combined outputs,Hash,Instructions,Copies,Branches,Latency,Inverse Throughput,"
    "VMEM Clause,SMEM Clause,Pre-Sched SGPRs,Pre-Sched VGPRs,VALU,SALU,VMEM,SMEM,VOPD\n";

PipelineRecord record_of(uint64_t hash, uint64_t instructions, const char* stage = "compute") {
  const store::ShaderStatistics statistics{
      hash << 32 | instructions, 64, instructions, 4 * instructions, 8, 16, 0, 0, 0, 32, 1, 2, 3, 4};
  return {.hash = hash,
          .compiler = store::Compiler::vkgraft,
          .create_us = 100 * hash,
          .shaders = {stage},
          .stages = {{stage, statistics}}};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class ReportTest : public ToolTest {
 protected:
  std::string log(const std::string& name, const std::vector<PipelineRecord>& records, const std::string& more = "",
                  const std::string& application = "game") {
    std::string text = to_json_line(store::RunRecord{.application = application, .compiler = "default"});
    for (const PipelineRecord& record : records) text += to_json_line(record);
    return folder_.write(name, text + more);
  }

  // Without the lines that name the files.
  static std::string diff(const std::string& before, const std::string& after) {
    const ProcessResult result = run_vkgraft({"diff", before, after});
    return result.status == 0 ? result.out.substr(0, result.out.find("\nPipelines:")) : result.err;
  }

  // Opens a page in Chromium, runs one function of page_checks.js in it, and gives what that found.
  std::string check_page(const std::string& path, const std::string& check) {
    const std::string script = read_file(source_dir() + "/tests/tools/page_checks.js");
    write_file(path, read_file(path) + "<script>" + script + "runCheck(" + check + ")</script>");
    const ProcessResult result =
        run_process({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,1000",
                     "--user-data-dir=" + folder_.file("chromium"), "--dump-dom", "file://" + path});
    return result.out.empty() ? result.err : result.out.substr(0, 2000);
  }

  const std::string page_ = folder_.file("page.html");
};

TEST_F(ReportTest, SummarisesOneLog) {
  const PipelineRecord left{.hash = 4, .fallback = "geometry \x1b[2J", .create_us = 5000, .shaders = {"geometry"}};
  const std::string out =
      run_vkgraft({"report", log("a.jsonl", {record_of(1, 10), record_of(2, 30), record_of(3, 20), left})}).out;
  for (const char* part :
       {"3  compiled by vkgraft (75.0%)", "1  geometry ?[2J\n", "Creation took 5.6 ms: median 200 us",
        "longest 5.0 ms (0000000000000004)", "Instrs: 60\n", "(3 in all):\n  0000000000000002.compute"}) {
    EXPECT_TRUE(contains(out, part));
  }
}

TEST_F(ReportTest, LastIsTheNewestLogWithAPipeline) {
  const ProcessOptions home{{"XDG_STATE_HOME=" + folder_.path()}};
  EXPECT_TRUE(contains(run_vkgraft({"report", "--last"}, home).err, "there is no log in"));
  tools::make_directories(folder_.file("vkgraft"));
  const std::string old = log("vkgraft/z.vkgraft.jsonl", {record_of(1, 10)});
  usleep(20000);
  log("vkgraft/game.vkgraft.jsonl", {record_of(1, 15)});
  usleep(20000);
  log("vkgraft/launcher.vkgraft.jsonl", {});
  EXPECT_TRUE(contains(run_vkgraft({"report", "--last"}, home).out, "Instrs: 15\n"));
  EXPECT_TRUE(contains(run_vkgraft({"report", "--last", old}, home).out, "Instrs: 10 -> 15"));
}

TEST_F(ReportTest, UseDecidesTheRankingAndALinksUseGoesToItsLibrary) {
  PipelineRecord library = record_of(2, 110);
  library.kind = store::PipelineKind::library;
  PipelineRecord link = library;
  link.hash = 3;
  link.source = store::Source::linked;
  const std::string uses = to_json_line(store::UseRecord{.hash = 1, .dispatches = 1}) +
                           to_json_line(store::UseRecord{.hash = 3, .name = "sky", .draws = 40}) +
                           to_json_line(store::UseRecord{.hash = 3, .draws = 10});
  const std::string before = log("a.jsonl", {record_of(1, 100), record_of(2, 100)});
  const std::string counted = log("b.jsonl", {record_of(1, 200), library, link}, uses);
  const std::string plain = log("c.jsonl", {record_of(1, 200), library, link});
  EXPECT_TRUE(contains(diff(before, plain), "(2 in all):\n  0000000000000001"));
  EXPECT_TRUE(
      contains(diff(before, counted),
               "(2 in all):\n  0000000000000002.compute       100 -> 110       +10.00%  x 50        game  sky\n"));
  EXPECT_TRUE(contains(diff(before, counted), "Instrs: 5100 -> 5700"));
  EXPECT_TRUE(contains(run_vkgraft({"diff", "--use", counted, before, plain}).out, diff(before, counted)));
  EXPECT_TRUE(contains(run_vkgraft({"diff", "--no-use", before, counted}).out, diff(before, plain)));
}

TEST_F(ReportTest, DiffServesCi) {
  const std::string before = log("a.jsonl", {record_of(1, 100), record_of(2, 900)});
  const std::string after = log("b.jsonl", {record_of(1, 120), record_of(2, 900)});
  EXPECT_EQ(run_vkgraft({"diff", "--fail-above", "2%", before, after}).status, 0);
  EXPECT_EQ(run_vkgraft({"diff", "--fail-above", "0", after, before}).status, 0);
  EXPECT_EQ(run_vkgraft({"diff", "--fail-above", "0", "--by", "latency", before, after}).status, 0);
  EXPECT_EQ(run_vkgraft({"diff", "--fail-above", "9", before, log("c.jsonl", {record_of(3, 1)})}).status, 2);
  const ProcessResult result = run_vkgraft({"diff", "--fail-above", "1.9", "--json", before, after});
  EXPECT_EQ(result.status, 1);
  tools::JsonDocument document;
  const tools::Json json = document.parse(result.out);
  EXPECT_EQ(json["totals"]["instructions"]["percent"].number(), 2);
  EXPECT_EQ(json["affected_totals"]["instructions"]["after"].integer(), 120);
  EXPECT_EQ(json["hurt"].items().at(0)["hash"].text(), "0000000000000001");
  EXPECT_TRUE(json["failed"].integer());
}

TEST_F(ReportTest, CsvHasFossilizesColumnsAndNamesStayText) {
  const std::string path = log("a.jsonl", {record_of(0xab, 10, "vertex+tessellation_control")}, "", "=SUM(1,\"2\")\nx");
  EXPECT_EQ(
      run_vkgraft({"report", "--csv", path}).out,
      std::string(kHeader) +
          "\"'=SUM(1,\"\"2\"\")\nx\",COMPUTE,00000000000000ab,17100000,17100000,,vertex + tessellation control,64,"
          "0x00000000000000ab,16,8,0,0,40,0,0,32,,,10,10,1,2,3,4,,,,,,,,,\n");
  EXPECT_TRUE(
      contains(run_vkgraft({"report", folder_.write("a.txt", read_file(path)), "--html", folder_.file("./a.txt")}).err,
               "would be overwritten"));
}

TEST_F(ReportTest, CsvAndLogsAsPeopleSaveThemGiveOneResult) {
  const std::string before =
      log("a.jsonl", {record_of(0xa, 2000), record_of(0xb, 20, "vertex+geometry"), record_of(0xc, 5)}, "", "-game");
  const std::string after =
      log("b.jsonl", {record_of(0xa, 1500), record_of(0xb, 30, "vertex+geometry"), record_of(0xc, 5)}, "", "-game");
  const std::string expected = diff(before, after);
  ASSERT_TRUE(contains(expected, "Totals from 2 (66.67% of 3)"));
  const std::string csv = run_vkgraft({"report", after, "--csv"}).out;
  std::vector<std::string> forms = {csv,
                                    replaced(csv, ",", ";"),
                                    replaced(csv, ",", "\t"),
                                    replaced(csv, ",", " , "),
                                    "sep=,\nMy run\n" + csv + ",,,\n",
                                    csv + csv,
                                    replaced(csv, ",1500,", ",\"1,500\","),
                                    replaced(csv, ",,,,,,,,,", "")};
  for (const std::string& clean : {csv, read_file(after)}) {
    std::string utf16 = "\xff\xfe";
    for (const char c : clean) utf16 += {c, '\0'};
    forms.insert(forms.end(),
                 {utf16, "\xef\xbb\xbf" + replaced(clean, "\n", "\r\n\r\n"), replaced(clean, "0000a", "0000A"),
                  replaced(clean, "\n", "\r"), replaced(clean, "1500,", "1500.0,"),
                  clean + clean.substr(clean.find('\n') + 1, 40), clean.substr(0, clean.size() - 1)});
  }
  for (const std::string& form : forms) EXPECT_EQ(diff(before, folder_.write("saved", form)), expected) << form;
  EXPECT_TRUE(contains(diff(before, folder_.write("saved", replaced(csv, "E,000000000000000b", "E,1.2E+15"))),
                       "line 3: Pipeline hash is \"1.2E+15\""));
  EXPECT_TRUE(
      contains(diff(before, folder_.write("saved", replaced(csv, ",1500,", ",15.5,"))), "which is not a whole number"));

  const std::string both = folder_.write("both.csv", run_vkgraft({"report", before, after, "--csv"}).out);
  EXPECT_TRUE(contains(run_vkgraft({"diff", both}).out, expected));
}

TEST_F(ReportTest, FossilizesOwnFilePairsWithAReplayByTheArchivesHash) {
  PipelineRecord replayed = record_of(1, 90, "fragment");
  replayed.archive = "game.foz";
  replayed.archive_hash = 0xfeed;
  const std::string csv = std::string(kHeader) +
                          "fossils/"
                          "game.foz,GRAPHICS,000000000000feed,9000,8000,7000,fragment,64,12345678901234567890,16,8,2,3,"
                          "360,0,0,32,1,1,77,100,1,2,3,4,1,1,9,9,5,5,1,1,0\n";
  const std::string out = diff(folder_.write("aco.csv", csv), log("b.jsonl", {replayed}));
  EXPECT_TRUE(contains(out, "Instrs: 100 -> 90 (-10.00%)\nSpills: 5 -> 0"));
}

TEST_F(ReportTest, ThePageShowsAnAbTestWithItsCodeAndNamesStayText) {
  const std::string name = "</script><img src=x onerror=\"document.title='run'\"><!--";
  std::vector<PipelineRecord> records = {record_of(1, 3),
                                         record_of(2, 50),
                                         {.hash = 3, .fallback = name, .shaders = {"mesh"}},
                                         record_of(1, 4),
                                         record_of(2, 50)};
  for (size_t i = 0; i < records.size(); ++i) records[i].side = i < 3 ? store::AbSide::a : store::AbSide::b;
  std::string activity = to_json_line(store::UseRecord{0, 1, name, 1, 0, 10, 5, 5000, 5, 5500});
  for (uint64_t index = 0; index < 8; ++index) {
    const uint64_t ns = index % 2 ? 1'100'000 : 1'000'000;
    activity += to_json_line(store::BlockRecord{
        .index = index, .side = store::AbSide(index % 2), .gpu_ns = {ns, ns}, .frame_ns = {2 * ns, 2 * ns}});
  }
  for (const char* side : {"a", "b"}) tools::make_directories(folder_.file(side));
  folder_.write("0000000000000001.compute.spv", read_file(spirv("comp", compute_shader("words[i] *= 12345u;"))));
  folder_.write("a/0000000000000001.compute.s", "s_load_dword s0, s[2:3]\nv_mov_b32 v0, s0\ns_endpgm\n");
  folder_.write("b/0000000000000001.compute.s", "s_load_dword s1, s[2:3]\ns_nop <b>\nv_mov_b32 v0, s1\ns_endpgm\n");
  const ProcessResult result =
      run_vkgraft({"report", log("ab.jsonl", records, activity, name), "--dump", folder_.path(), "--html", page_});
  EXPECT_TRUE(contains(result.out, "is slower: it takes 10.00% more GPU time"));
  EXPECT_TRUE(contains(check_page(page_, "checkAbTest"), "<body>passed</body>"));
}

TEST_F(ReportTest, ThePageSortsAndSearches150000Shaders) {
  std::vector<PipelineRecord> sides[2];
  for (uint64_t hash = 1; hash <= 150'000; ++hash) {
    sides[0].push_back(record_of(hash, 100 + hash % 900));
    sides[1].push_back(record_of(hash, hash == 0x1e240 ? 5000 : 100 + hash % 900 - hash % 3));
  }
  ASSERT_EQ(run_vkgraft({"report", log("a.jsonl", sides[0]), log("b.jsonl", sides[1]), "--html", page_}).status, 0);
  EXPECT_TRUE(contains(check_page(page_, "checkLargeTable"), "<body>passed</body>"));
}

TEST_F(ReportTest, ThePageOfOneLogWithNoShaderStillDraws) {
  ASSERT_EQ(run_vkgraft({"report", log("a.jsonl", {}), "--html", page_}).status, 0);
  EXPECT_TRUE(contains(check_page(page_, "checkEmpty"), "<body>passed</body>"));
}

}  // namespace
}  // namespace vkgraft::test
