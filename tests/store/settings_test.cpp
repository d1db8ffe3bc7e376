#include "store/settings.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"

namespace vkgraft::store {
namespace {

class SettingsTest : public testing::Test {
 protected:
  ~SettingsTest() override {
    for (const std::string& name : names_) unsetenv(name.c_str());
  }

  void set(const std::string& name, const std::string& value) {
    setenv(names_.emplace_back(name).c_str(), value.c_str(), 1);
  }

  Settings read(const std::string& text, const char* program = "Game.exe") {
    set(kSettingsVariable, folder_.write("settings.conf", text));
    return read_settings(program);
  }

  static std::string ruled(const Settings& settings, uint64_t hash, const std::vector<std::string_view>& stages) {
    const std::optional<size_t> rule = settings.rules.find(hash, stages);
    return rule ? settings.under_rule(settings.sides()[0], settings.rules.sides()[*rule]).text() : "none";
  }

  test::TempDir folder_;
  std::vector<std::string> names_;
};

TEST_F(SettingsTest, FilesAsPeopleSaveThemMeanTheSame) {
  for (const std::string text : {
           "options = no-unroll\n[game.exe]\ndump = out\nrule 00abcdef00abcdef = driver\n",
           "\xef\xbb\xbfoptions = no-unroll\r\n\r\n[game.exe]\r\ndump = out\r\nrule 00abcdef00abcdef = driver",
           "options = no-unroll\r[game.exe]\rdump = out\rrule 00abcdef00abcdef = driver\r",
           "# mine\n\tVKGRAFT_OPTIONS=\"no-unroll\" # why\n [ GAME.EXE ] \nDump\xc2\xa0= 'out'\n"
           "; old\nRule\t0x00ABCDEF00ABCDEF, = Driver  \n[other]\noptions = validate\nrule all = driver\n",
       }) {
    const Settings settings = read(text);
    EXPECT_EQ(settings.problems, std::vector<std::string>{}) << text;
    EXPECT_EQ(settings.options, "no-unroll");
    EXPECT_EQ(settings.dump_folder, folder_.file("out"));
    EXPECT_EQ(ruled(settings, 0x00abcdef00abcdef, {"compute"}), "driver");
    EXPECT_EQ(ruled(settings, 1, {"compute"}), "none");
  }
}

TEST_F(SettingsTest, AWrongLineIsNamedAndCostsOnlyItself) {
  const std::pair<std::string, std::string> cases[] = {
      {"optoins = a", "'optoins' is not a setting; did you mean options?"},
      {"rules all = driver", "did you mean rule?"},
      {"rule fragmnet = driver", "did you mean fragment?"},
      {"rule all = drivr", "did you mean driver?"},
      {"rule 00abcdef00 = driver", "nor a hash of 16 digits"},
      {"rule 00abcdef00ab", "neither NAME = VALUE nor [PROGRAM]"},
      {"rule all = driver:no-unroll", "the driver takes no options"},
      {"ab-delay = 2,5", "'2,5' is not a number of seconds"},
      {"ab_mode = run", "did you mean runs?"},
      {"[gam", "lacks its ]"},
  };
  for (const auto& [line, problem] : cases) {
    const Settings settings = read("count = yes\n" + line);
    ASSERT_EQ(settings.problems.size(), 1) << line;
    EXPECT_NE(settings.problems[0].find("settings.conf:2: "), std::string::npos) << settings.problems[0];
    EXPECT_NE(settings.problems[0].find(problem), std::string::npos) << settings.problems[0];
    EXPECT_TRUE(settings.counts_use && settings.rules.empty());
  }
  EXPECT_NE(read(std::string("\xff\xfe"
                             "a\0",
                             4))
                .problems.at(0)
                .find("UTF-16"),
            std::string::npos);
}

TEST_F(SettingsTest, TheLastRuleWinsAndTheRulesFileComesLast) {
  set(kRulesVariable, folder_.write("rules.conf", "rule 0000000000000002 = same:no-schedule"));
  set(kOptionsVariable, "validate");
  const Settings settings = read(
      "options = print-ir\ncompiler = /x/lib.so:no-unroll\n"
      "rule 0000000000000001 = default\nrule fragment 0000000000000002 = driver\n");
  EXPECT_EQ(ruled(settings, 1, {"vertex"}), "default:validate");
  EXPECT_EQ(ruled(settings, 1, {"vertex", "fragment"}), "driver");
  EXPECT_EQ(ruled(settings, 2, {"fragment"}), "/x/lib.so:validate,no-unroll,no-schedule");
}

TEST_F(SettingsTest, ASectionMayNameASteamGame) {
  set("SteamAppId", "570");
  EXPECT_TRUE(read("[570]\ncount = 1").counts_use);
  EXPECT_FALSE(read("[571]\ncount = 1").counts_use);
}

TEST_F(SettingsTest, ASideThatIsLeftOutIsTheRunsCompiler) {
  set(kCompilerVariable, "driver");
  set(kSideBVariable, "binaries:/saved\r");
  const std::vector<Side> sides = read("").sides();
  EXPECT_EQ(sides, (std::vector<Side>{{CompilerChoice::driver}, {CompilerChoice::binaries, "/saved"}}));
}

TEST_F(SettingsTest, AMistypedVariableGetsTheNearestName) {
  set("VKGRAFT_AB_DURATON", "5");
  set("vkgraft_dump", "out");
  set("VKGRAFT_SIM_NOISE", "1");
  EXPECT_EQ(
      read("").warnings,
      (std::vector<std::string>{"VKGRAFT_AB_DURATON is not a variable of vkgraft's; did you mean VKGRAFT_AB_DURATION?",
                                "vkgraft_dump is not a variable of vkgraft's; did you mean VKGRAFT_DUMP?"}));
}

}  // namespace
}  // namespace vkgraft::store
