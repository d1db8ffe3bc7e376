// How the layer's and the driver's variables decide who compiles, and what the cache may give back.
#include "layer/driver/driconf.h"
#include "store/log_reader.h"
#include "tests/layer/pipelines.h"

namespace vkgraft::test {
namespace {

using store::Source;

Variables operator+(Variables first, const Variables& second) {
  first.insert(second.begin(), second.end());
  return first;
}

store::PipelineRecord compile_under(const Variables& variables, const char* application = "test") {
  Context context({.variables = variables, .api_version = VK_API_VERSION_1_1, .application = application});
  EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 1).info)), 2);
  return context.last();
}

TEST(Settings, AnyChangeToWhatMakesTheCodeMissesTheCache) {
  const TempDir folder;
  const Variables cached = {{"VKGRAFT_CACHE", folder.path()}};
  const store::PipelineRecord first = compile_under(cached);
  EXPECT_TRUE(is_ours(first));
  // The driver's key stands for its build, and its own options change that key as another build would.
  for (const Variables& change : {Variables{{"VKGRAFT_OPTIONS", "no-all"}},
                                  stand_in(""),
                                  {{"RADV_DEBUG", "nonggc"}},
                                  {{"RADV_PERFTEST", "cswave32"}},
                                  {{"radv_clear_lds", "true"}}}) {
    EXPECT_TRUE(is_ours(compile_under(cached + change))) << change.begin()->first;
  }
  const store::PipelineRecord again = compile_under(cached);
  EXPECT_TRUE(is_ours(again, Source::cache));
  EXPECT_EQ(again.stages, first.stages);
}

TEST(Settings, ARefusalIsRememberedWithItsReason) {
  const TempDir folder;
  const Variables cached = {{"VKGRAFT_CACHE", folder.path()}};
  EXPECT_TRUE(fell_back(compile_under(cached + stand_in("tell-offsets")), "offsets 0"));
  EXPECT_TRUE(fell_back(compile_under(cached + stand_in("")), "offsets 0"));
}

TEST(Settings, WithTheCacheOffOnlyTheLogIsWritten) {
  const TempDir home;
  const Variables defaults = {{"XDG_CACHE_HOME", home.path()}, {"XDG_STATE_HOME", home.path()}, {"VKGRAFT_LOG", ""}};
  compile_under(defaults);
  const std::vector<std::string> files = find_files(home.path(), "");
  ASSERT_EQ(files.size(), 1);
  const store::Log log = store::read_log(files[0]);
  EXPECT_EQ(log.runs.at(0).application, "test");
  EXPECT_NE(log.runs[0].gpu.find("NAVI21"), std::string::npos);
  EXPECT_NE(log.runs[0].driver.find("25.0"), std::string::npos);
  EXPECT_EQ(log.pipelines.at(0).run, log.runs[0].id);
  compile_under(defaults + Variables{{"VKGRAFT_CACHE", ""}});
  EXPECT_EQ(find_files(home.path() + "/vkgraft", ".sqlite").size(), 1);
}

TEST(Settings, FilesThatCannotBeWrittenCostOneWarningEach) {
  testing::internal::CaptureStderr();
  EXPECT_TRUE(is_ours(compile_under(
      {{"VKGRAFT_LOG", "/dev/full"}, {"VKGRAFT_CACHE", "/dev/full/cache"}, {"VKGRAFT_DUMP", "/dev/full/dump"}})));
  const std::string said = testing::internal::GetCapturedStderr();
  for (const char* what : {"cannot write the log", "cannot use the cache", "cannot write dumps"}) {
    EXPECT_NE(said.find(what), std::string::npos) << said;
    EXPECT_EQ(said.find(what), said.rfind(what)) << said;
  }
}

TEST(Settings, ACompilerThatCannotBeUsedLeavesEverythingToTheDriver) {
  EXPECT_TRUE(fell_back(compile_under({{"VKGRAFT_COMPILER", "/nowhere.so"}}), "cannot load the compiler: /nowhere.so"));
  EXPECT_TRUE(fell_back(compile_under(stand_in("from-the-future")), "has interface version"));
  EXPECT_TRUE(fell_back(compile_under({{"VKGRAFT_OPTIONS", "no-such-thing"}}), "such-thing"));
}

TEST(Settings, ShaderObjectsAreHiddenUnlessKept) {
  const TempDir folder;
  const std::string log = folder.path() + "/log";
  EXPECT_FALSE(Context({.variables = {{"VKGRAFT_LOG", log}}}).lists_extension(VK_EXT_SHADER_OBJECT_EXTENSION_NAME));
  EXPECT_EQ(store::read_log(log).runs.at(0).hidden_extensions,
            std::vector<std::string>{VK_EXT_SHADER_OBJECT_EXTENSION_NAME});
  EXPECT_TRUE(
      Context({.variables = {{"VKGRAFT_KEEP_EXTENSIONS", "1"}}}).lists_extension(VK_EXT_SHADER_OBJECT_EXTENSION_NAME));
  EXPECT_TRUE(Context({.variables = {{"VKGRAFT_COMPILER", "/nowhere.so"}}})
                  .lists_extension(VK_EXT_SHADER_OBJECT_EXTENSION_NAME));
}

TEST(DriverOptions, ThoseThatChangeCodeReachTheCompiler) {
  const Variables telling = stand_in("tell-target");
  EXPECT_EQ(compile_under(telling).fallback, "target");
  EXPECT_EQ(compile_under(telling + Variables{{"RADV_DEBUG", "nofmask,splitfma"}}).fallback, "target split no-fmask");
  EXPECT_EQ(compile_under(telling + Variables{{"RADV_PERFTEST", "cswave32,gewave32,pswave32"}}).fallback,
            "target cs32 vs32 ps32");
  // From the driver's own file.
  EXPECT_EQ(compile_under(telling, "ShadowOfTheTomb").fallback, "target invariant");
  EXPECT_EQ(compile_under(telling + Variables{{"radv_invariant_geom", "false"}}, "ShadowOfTheTomb").fallback, "target");
}

TEST(DriverOptions, ThoseThatWeCannotHonourSendPipelinesToTheDriver) {
  EXPECT_TRUE(
      fell_back(compile_under({{"radv_disable_shrink_image_store", "true"}}), "radv_disable_shrink_image_store"));
  for (const auto& [name, value] : Variables{{"RADV_DEBUG", "nodcc,validatevas"}, {"MESA_SPIRV_READ_PATH", "/"}}) {
    EXPECT_TRUE(fell_back(compile_under({{name, value}}), name));
  }
  for (const auto& [name, value] : Variables{{"RADV_DEBUG", "nongg"}, {"RADV_FORCE_VRS", "2x2"}}) {
    Context context({.variables = {{name, value}}});
    context.pipeline(Graphics(context, 1, 2).info);
    EXPECT_TRUE(fell_back(context.last(), name));
    context.pipeline(Compute(context, 1).info);
    EXPECT_TRUE(is_ours(context.last()));
  }
}

TEST(DriverOptions, DriconfConditionsAreMesas) {
  const char* const xml = R"(<driconf>
    <device driver="radv">
      <engine engine_name_match="^Un" engine_versions="0:9"><option name="engine" value="true"/></engine>
      <engine engine_name_match="^Un" engine_versions="11:12"><option name="later_engine" value="true"/></engine>
      <engine engine_versions="5:5"><option name="malformed" value="true"/></engine>
      <application name="Game" executable="game.exe">
        <option name="executable" value="true"/><option name="undone" value="true"/>
      </application>
      <application executable_regexp="g.me"><option name="undone" value="false"/></application>
      <application application_name_match="Other"><option name="other" value="true"/></application>
    </device>
    <device driver="anv"><application executable="game.exe"><option name="intel" value="true"/></application></device>
    <device><application><option name="everywhere" value="true"/></application></device>
    <device <broken)";
  layer::OptionSet enabled;
  layer::apply_driconf(xml, {.executable = "game.exe", .name = "Game", .engine = "Unreal", .engine_version = 9},
                       enabled);
  EXPECT_EQ(enabled, (layer::OptionSet{"engine", "everywhere", "executable", "malformed"}));
}

}  // namespace
}  // namespace vkgraft::test
