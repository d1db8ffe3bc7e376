#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <spirv/unified1/spirv.hpp11>

#include "store/hash.h"
#include "store/log_reader.h"
#include "tests/support/paths.h"
#include "tests/tools/fixtures.h"
#include "tools/bisect/search.h"

namespace vkgraft::test {
namespace {

using namespace tools::bisect;
using Hashes = std::vector<uint64_t>;
using Words = std::vector<std::string>;

template <typename T>
bool has(const std::vector<T>& items, const std::type_identity_t<T>& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

struct Outcome : Finding {
  size_t launches;
};

Outcome search(size_t count, const std::function<bool(const Trial&)>& is_bad, const Words& switches = {}) {
  Evidence evidence{.pipelines = Hashes(count), .switches = switches};
  std::iota(evidence.pipelines.begin(), evidence.pipelines.end(), 0);
  for (;;) {
    auto step = next_step(evidence);
    if (const auto* finding = std::get_if<Finding>(&step)) return {*finding, evidence.verdicts.size()};
    Trial& trial = std::get<Trial>(step);
    if (trial.is_first) trial.ours = evidence.pipelines;
    evidence.verdicts.push_back(is_bad(trial) ? Verdict::bad : Verdict::good);
  }
}

TEST(BisectSearch, FindsAnyOnePipelineInLogarithmicSteps) {
  for (const size_t count : {1, 2, 3, 7, 50}) {
    for (uint64_t culprit = 0; culprit < count; ++culprit) {
      const Outcome outcome = search(count, [&](const Trial& trial) { return has(trial.ours, culprit); });
      EXPECT_EQ(outcome.pipelines, Hashes{culprit});
      EXPECT_LE(outcome.launches, std::bit_width(count - 1) + 3U);
    }
  }
}

TEST(BisectSearch, FindsPipelinesThatFailTogetherAndOneOfThoseThatFailAlone) {
  EXPECT_EQ(search(99, [](const Trial& t) { return has(t.ours, 7) && has(t.ours, 60); }).pipelines, (Hashes{7, 60}));
  EXPECT_EQ(search(99, [](const Trial& t) { return has(t.ours, 7) || has(t.ours, 60); }).pipelines, Hashes{7});
}

TEST(BisectSearch, BlamesNoPipelineWithoutCause) {
  EXPECT_EQ(search(99, [](const Trial&) { return false; }).kind, Finding::Kind::no_fault);
  EXPECT_EQ(search(0, [](const Trial&) { return true; }).kind, Finding::Kind::nothing_compiled);
  EXPECT_EQ(search(99, [](const Trial& trial) { return trial.is_first; }).kind, Finding::Kind::erratic);
  const Outcome always = search(9999, [](const Trial&) { return true; });
  EXPECT_EQ(always.kind, Finding::Kind::also_with_driver);
  EXPECT_EQ(always.launches, 4);
}

TEST(BisectSearch, FindsTheSwitchesThatMatter) {
  const auto needing = [](const Words& any_of) {
    return search(9,
                  [&](const Trial& trial) {
                    const auto is_on = [&](const std::string& name) { return !has(trial.switches_off, name); };
                    return has(trial.ours, 4) && (any_of.empty() || std::any_of(any_of.begin(), any_of.end(), is_on));
                  },
                  {"a", "b", "c", "d", "e"});
  };
  for (const Words& names : {Words{"a"}, {"c"}, {"e"}, {"b", "d"}}) EXPECT_EQ(needing(names).switches, names);
  EXPECT_TRUE(needing({}).survives_all_switches);
}

size_t count_of(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

// The compiler takes an exclusive or for an or.
class BisectTest : public ToolTest {
 protected:
  ProcessResult vkgraft(const Words& arguments) const { return run_vkgraft(arguments, {environment_}); }

  static Words with_launch(Words words, const Words& program) {
    words.insert(words.end(), {"--gpu", "navi21", "--no-cache", "--compiler",
                               build_dir() + "/tests/lib/libfaulty_compiler.so", "--"});
    words.insert(words.end(), program.begin(), program.end());
    return words;
  }

  std::string hash_of(const Words& program, size_t number) const {
    const std::string log = folder_.file("plain.jsonl");
    EXPECT_EQ(vkgraft(with_launch({"run", "--log", log}, program)).status, 1);
    return store::to_hex(store::read_log(log).pipelines.at(number - 1).hash);
  }

  const std::string program_ = build_dir() + "/tests/bin/many_pipelines";
  const std::string out_ = folder_.file("it's here");
  Words environment_ = {
      "PLANTED_FAULT=" + std::to_string(int(spv::Op::OpBitwiseXor)) + ":" + std::to_string(int(spv::Op::OpBitwiseOr)),
      "XDG_STATE_HOME=" + folder_.path(), "MESA_SHADER_CACHE_DIR=" + folder_.path()};
};

TEST_F(BisectTest, FindsTheOneMiscompiledPipelineOfALiveProgramAndItsSwitch) {
  environment_[0] += ":unroll";
  const Words program = {program_, "210", "137"};
  const ProcessResult result = vkgraft(with_launch({"bisect", "--out", out_}, program));
  const std::string hash = hash_of(program, 137);
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "The fault is in pipeline " + hash + ".\nIt goes away with --options no-unroll.\n"));
  EXPECT_LE(count_of(result.out.substr(0, result.out.find("switches off")), "Step "), 1 + 8 + 1 + 1) << result.out;
  EXPECT_TRUE(contains(result.out, "gives the very code that the program ran"));

  ASSERT_EQ(run_process({out_ + "/reproduce.sh"}, {environment_}).status, 0);
  EXPECT_FALSE(contains(read_file(out_ + "/" + hash + ".bad.txt"), "_xor_b32"));
  EXPECT_TRUE(contains(read_file(out_ + "/" + hash + ".good.txt"), "_xor_b32"));
  EXPECT_TRUE(contains(vkgraft({"bisect", "status"}).err, "no bisection is under way"));
}

TEST_F(BisectTest, TakesVerdictsBetweenLaunches) {
  const Words launch = with_launch({"run"}, {program_, "6", "5"});
  ProcessResult result = vkgraft({"bisect", "start", "--out", out_});
  for (int step = 0; step < 10 && contains(result.out, "then say"); ++step) {
    const bool good = vkgraft(launch).status == 0;
    if (step == 1) {
      vkgraft({"bisect", good ? "bad" : "good"});
      EXPECT_EQ(vkgraft({"bisect", "undo"}).out, result.out);
    }
    result = vkgraft({"bisect", good ? "good" : "bad"});
  }
  const std::string hash = hash_of({program_, "6", "5"}, 5);
  EXPECT_TRUE(contains(result.out, "The fault is in pipeline " + hash + ".\nNo switch matters"));
  EXPECT_TRUE(contains(read_file(out_ + "/reproduce.sh"), hash + ".compute.spv"));
}

TEST_F(BisectTest, GoesOnAfterLaunchesThatTakeItDown) {
  const Words command = with_launch({"bisect", "--out", out_}, {"sh", "-c", "\"$0\" 3 2 || kill -9 $PPID", program_});
  ProcessResult result = vkgraft(command);
  int deaths = 0;
  for (; result.status > 128 && deaths < 20; ++deaths) result = vkgraft(command);
  EXPECT_GE(deaths, 4);
  EXPECT_TRUE(contains(result.out, "The fault is in pipeline " + hash_of({program_, "3", "2"}, 2)));
}

TEST_F(BisectTest, AHangIsBadAndATestThatCannotRunIsNeither) {
  const ProcessResult hang = vkgraft({"bisect", "--timeout", "0.05", "--", "sleep", "100"});
  EXPECT_EQ(hang.status, 1);
  EXPECT_TRUE(contains(hang.out, "bad: it ran out of time\nvkgraft compiled no pipeline"));
  const ProcessResult missing = vkgraft({"bisect", "--", folder_.file("missing")});
  EXPECT_EQ(missing.status, 2);
  EXPECT_TRUE(contains(missing.err, "neither good nor bad"));
}

}  // namespace
}  // namespace vkgraft::test
