#include <algorithm>
#include <spirv/unified1/spirv.hpp11>

#include "tests/support/shaders.h"
#include "tests/tools/fixtures.h"

namespace vkgraft::test {
namespace {

using CompileTest = ToolTest;

TEST_F(CompileTest, PrintsCodeAndStatisticsOfEitherCompiler) {
  const std::string shader = spirv("comp", compute_shader("floats[i] = sqrt(floats[i]);"));
  for (const auto& [compiler, name] : {std::pair{"default", "vkgraft"}, {"driver", "the driver"}}) {
    const ProcessResult result = run_vkgraft({"compile", "--gpu", "navi21", "--compiler", compiler, shader});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_TRUE(contains(result.out, std::string("; compute shader, compiled by ") + name));
    EXPECT_TRUE(contains(result.out, "v_sqrt_f32"));
    EXPECT_TRUE(contains(result.out, "; wave_size       64"));
  }
}

TEST_F(CompileTest, TakesBothGraphicsStagesOrOneAlone) {
  const std::string vertex = spirv("vert", kVertexShader);
  const std::string fragment = spirv("frag", kFragmentShader);
  const std::string both = run_vkgraft({"compile", "--gpu", "vangogh", fragment, vertex}).out;
  EXPECT_TRUE(contains(both, "; vertex shader"));
  EXPECT_TRUE(contains(both, "image_sample"));
  EXPECT_TRUE(contains(run_vkgraft({"compile", "--gpu", "navi21", fragment}).out, "image_sample"));
  EXPECT_TRUE(contains(run_vkgraft({"compile", "--gpu", "navi21", vertex}).out, "pos0"));
}

TEST_F(CompileTest, TakesASourceLanguageThatIsNewerThanTheValidator) {
  constexpr uint32_t kUnassignedLanguage = 1000;
  std::vector<uint32_t> code = compile_glsl("comp", compute_shader("floats[i] = sqrt(floats[i]);"));
  const auto source = std::ranges::find(code, 3U << spv::WordCountShift | static_cast<uint32_t>(spv::Op::OpSource));
  ASSERT_NE(source, code.end());
  source[1] = kUnassignedLanguage;
  const ProcessResult result = run_vkgraft({"compile", folder_.write("new.spv", as_bytes(code))});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "v_sqrt_f32"));
}

TEST_F(CompileTest, NamesTheFileAndTheCause) {
  const std::string good = spirv("comp", compute_shader("words[i] = i;"));
  const std::string bytes = read_file(good);
  const std::string undefined(as_bytes(assemble_spirv(R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid  %type = OpTypeFunction %void
    %main = OpFunction %void None %type  %entry = OpLabel  OpBranch %nowhere  OpFunctionEnd)")));
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{folder_.write("empty.spv", "")}, "the file is empty"},
      {{folder_.write("source.spv", compute_shader(""))}, "the file is text"},
      {{folder_.write("cut.spv", bytes.substr(0, bytes.size() - 4))}, "truncated"},
      {{folder_.write("zeros.spv", std::string(64, '\0'))}, "magic number"},
      {{folder_.write("undefined.spv", undefined)}, "not valid SPIR-V"},
      {{folder_.file("absent.spv")}, "No such file"},
      {{folder_.path()}, "Is a directory"},
      {{good, good}, "does not go with the other shaders"},
      {{"--entry", "other", good}, "no entry point named other"},
  };
  for (auto [arguments, cause] : cases) {
    arguments.insert(arguments.begin(), {"compile", "--gpu", "navi21"});
    const ProcessResult result = run_vkgraft(arguments);
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_TRUE(contains(result.err, arguments.back() + ": "));
    EXPECT_TRUE(contains(result.err, cause));
  }
}

TEST_F(CompileTest, RefusesAMistypedSwitch) {
  const ProcessResult result =
      run_vkgraft({"compile", "--gpu", "navi21", "--options", "no-unrol", spirv("comp", compute_shader(""))});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(contains(result.err, "unrol"));
}

}  // namespace
}  // namespace vkgraft::test
