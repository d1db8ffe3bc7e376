#include <cmath>
#include <spirv/unified1/spirv.hpp11>

#include "tests/harness/pairing.h"
#include "tests/support/shaders.h"
#include "tests/tools/fixtures.h"
#include "tests/tools/game_archive.h"
#include "tools/reflect/validate.h"
#include "tools/verify/compare.h"
#include "tools/verify/module_edits.h"

namespace vkgraft::test {
namespace {

using namespace tools::verify;
using spv::Op;

std::string swap(Op from, Op to) {
  return std::to_string(static_cast<int>(from)) + ":" + std::to_string(static_cast<int>(to));
}

using VerifyTest = ToolTest;

TEST_F(VerifyTest, RunsEveryWayOfBindingAndDrawing) {
  const ProcessResult result = run_vkgraft({"verify", "-j", "2", folder_.write("game.foz", game_archive())});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "5  same (100.0%)"));
}

TEST_F(VerifyTest, NamesThePipelineTheOutputAndBothValues) {
  const ProcessResult result =
      run_with_fault({"verify", compute_archive("if (i == 3) words[i] = i + 100;")}, swap(Op::OpIAdd, Op::OpIMul));
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, ".foz: compute pipeline "));
  EXPECT_TRUE(
      contains(result.out, "set 0, binding 0 (Words), byte 12: the driver's code gives 103 (0x67), vkgraft's 300"));
}

TEST_F(VerifyTest, FindsAFaultInEveryPipelineThatHasIt) {
  const std::string game = folder_.write("game.foz", game_archive());
  const std::string out = run_with_fault({"verify", game}, swap(Op::OpFAdd, Op::OpFMul)).out;
  EXPECT_TRUE(contains(out, "4  different"));
  EXPECT_TRUE(contains(out, "0000000000000014 differs: colour attachment 0 (resolved), texel "));
  EXPECT_TRUE(contains(run_with_fault({"verify", game}, swap(Op::OpFSub, Op::OpFAdd)).out,
                       "0000000000000021 differs: the buffer behind pointer type 0"));
}

TEST_F(VerifyTest, FindsAFaultThatForbiddingContractionHides) {
  const ProcessResult result = run_with_fault({"verify", compute_archive("floats[i] = floats[i + 128] + 3;")},
                                              swap(Op::OpFAdd, Op::OpFSub) + ":fused");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, "only where contraction is allowed"));
}

TEST_F(VerifyTest, AnInvariantPositionMustMatchToTheBit) {
  const auto verify = [&](const std::string& qualifier) {
    const std::string vertex = "#version 450\nlayout(location = 0) in vec4 p;\nlayout(location = 0) out vec2 uv;\n" +
                               qualifier + "void main() { gl_Position = p + 1e-6; uv = p.xy; }";
    const std::string fragment = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(0.5); }";
    return run_with_fault({"verify", archive({spirv("vert", vertex), spirv("frag", fragment)})},
                          swap(Op::OpFAdd, Op::OpFSub))
        .out;
  };
  EXPECT_TRUE(contains(verify(""), "1  same"));
  EXPECT_TRUE(contains(verify("invariant gl_Position;\n"), "differs: position, vertex 0, component 0"));
}

TEST_F(VerifyTest, AValueThatWasNeverWrittenIsNoDifference) {
  const std::string path = compute_archive("float x; if (words[i] > 1000) x = 7; floats[i] = x;");
  const ProcessResult result = run_vkgraft({"verify", path});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST_F(VerifyTest, ALevelFromAPartlyActiveQuadIsNoDifference) {
  const std::string path = archive({spirv("vert", R"(#version 450
    layout(location = 0) in vec4 p;
    layout(location = 0) out vec2 uv;
    void main() { gl_Position = p; uv = p.xy; })"),
                                    spirv("frag", R"(#version 450
    layout(binding = 0) uniform sampler2D image;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 c;
    void main() {
      float y = uv.y, x = gl_FragCoord.x;
      c = fract(x * 0.5) < 0.5 ? texture(image, vec2(y * y, x * y)) : vec4(uv, uv);
    })")});
  const ProcessResult result = run_vkgraft({"verify", "--inputs", "4", path});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_TRUE(contains(result.out, "1  only without mip maps"));
}

// The two compilers keep such a store inside the array in different ways.
TEST_F(VerifyTest, AnIndexOutOfBoundsIsNoDifference) {
  const std::string path = compute_archive(
      "uint a[4] = uint[](1, 2, 3, 4); a[words[i] % 4 + 3] = 9; words[i] = a[0] + 10 * a[1] + 100 * a[3];");
  const ProcessResult result = run_vkgraft({"verify", path});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_TRUE(contains(result.out, "1  only with undefined values set to zero"));
}

TEST_F(VerifyTest, AClipDistanceThatTheDriverDropsIsNoDifference) {
  const std::string path =
      archive({spirv("vert", R"(#version 450
    layout(location = 0) in vec4 p;
    out float gl_ClipDistance[2];
    void main() { gl_Position = p; gl_ClipDistance[0] = 2; gl_ClipDistance[1] = p.x + p.y; })"),
               spirv("frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }")});
  EXPECT_TRUE(contains(run_vkgraft({"verify", path}).out, "1  same"));
  EXPECT_TRUE(
      contains(run_with_fault({"verify", path}, swap(Op::OpFAdd, Op::OpFSub)).out, "differs: clip and cull distances"));
}

TEST(ModuleEdits, GiveValidModules) {
  // The optimiser fuses two of the operations, and turns the unwritten parts of `c` into OpUndef.
  for (const auto& [flag, operations] : {std::pair{"-O0", size_t{4}}, {"-O", size_t{3}}}) {
    const std::vector<uint32_t> original = compile_glsl("frag", R"(#version 450
      layout(location = 0) in vec4 v;
      layout(location = 0) out vec4 colour;
      struct Pair { float a[2]; int b; } pair;
      void main() { vec4 c; c.x = v.x * v.y + sin(v.z); pair.a[int(v.w)] = v[int(v.x)]; colour = c + pair.a[1]; })",
                                                        {flag});
    std::vector<uint32_t> defined = original;
    define_values(defined);
    std::vector<uint32_t> strict = original;
    define_values_and_forbid_contraction(strict);
    EXPECT_EQ(tools::validate_spirv(strict), "");
    EXPECT_NE(defined, original);
    EXPECT_EQ(strict.size(), defined.size() + 3 * operations) << "a decoration of three words for each operation";
  }
}

TEST_F(VerifyTest, WhatProvesNothingIsInconclusive) {
  const std::pair<const char*, const char*> cases[] = {
      {"if (i > 100000) words[i] = 1;", "it wrote nothing"},
      {"while (words[i] != 0x12345) words[i + 256] += 1;", "it reached the step limit"},
      {"words[i] = floatBitsToUint(floats[i]);", "moves when the inputs move"},
  };
  for (const auto& [body, reason] : cases) {
    const ProcessResult result =
        run_vkgraft({"verify", compute_archive(body)}, {.environment = {"VKGRAFT_SIM_STEP_LIMIT=2000"}});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_TRUE(contains(result.out, "1  inconclusive (100.0%)"));
    EXPECT_TRUE(contains(result.out, reason));
  }
}

TEST_F(VerifyTest, TheCorpusShowsNoDifference) {
  std::vector<std::string> arguments = corpus_archives();
  arguments.insert(arguments.begin(), {"verify", "-j", "2", "--results", folder_.file("results")});
  arguments.push_back(archive({spirv("vert", kVertexShader), spirv("frag", kFragmentShader)}));
  const ProcessResult result = run_vkgraft(arguments, {.timeout_seconds = 800});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  const std::string results = read_file(folder_.file("results"));
  const auto count = [&](const std::string& verdict) {
    size_t found = 0;
    for (size_t at = 0; (at = results.find(R"("verdict":")" + verdict, at + 1)) != std::string::npos;) ++found;
    return found;
  };
  EXPECT_LT(count("inconclusive") * 100, (count("inconclusive") + count("same")) * 15) << result.out;
}

// Each takes another share of the corpus, where that is present.
TEST_F(VerifyTest, EveryPairingShowsNoDifference) {
  constexpr unsigned kShares = 24;
  const std::string game = folder_.write("game.foz", game_archive());
  unsigned share = 0;
  for (const Pairing& pairing : all_pairings()) {
    SCOPED_TRACE(pairing.name());
    const auto verify = [&](std::vector<std::string> arguments) {
      arguments.insert(arguments.begin(), {"verify", "--gpu", pairing.gpu, "--mesa", pairing.mesa, "-j", "2"});
      arguments.insert(arguments.end(), {"--options", "validate"});
      const ProcessResult result = run_vkgraft(arguments);
      EXPECT_EQ(result.status, 0) << result.out << result.err;
      return result.out;
    };
    EXPECT_TRUE(contains(verify({game}), "5  same (100.0%)"));
    std::vector<std::string> corpus = corpus_archives();
    if (corpus.empty()) continue;
    corpus.insert(corpus.end(), {"--shard", std::to_string(share++) + "/" + std::to_string(kShares)});
    verify(corpus);
  }
}

size_t mismatches(VkFormat format, uint64_t reference, uint64_t other) {
  const Layout layout = layout_of(format);
  const auto output = [&](uint64_t bits) {
    const std::string after(reinterpret_cast<const char*>(&bits), layout.stride);
    return std::vector{Output{"texels", layout, std::string(layout.stride, '\0'), after, "texel"}};
  };
  return compare(output(reference), output(other)).count;
}

TEST(Compare, KeepsToTheTolerance) {
  constexpr uint32_t kOne = 0x3f800000;
  constexpr uint32_t kNan = 0x7fc00000;
  EXPECT_EQ(mismatches(VK_FORMAT_R32_UINT, 1000000, 1000001), 1U);
  EXPECT_EQ(mismatches(VK_FORMAT_R32_SFLOAT, kOne, kOne + 512), 0U);
  EXPECT_EQ(mismatches(VK_FORMAT_R32_SFLOAT, kOne, kOne + 513), 1U);
  EXPECT_EQ(mismatches(VK_FORMAT_R32_SFLOAT, 0x30000000, 0x30800000), 1U) << "small outputs have a small floor";
  EXPECT_EQ(mismatches(VK_FORMAT_R32_SFLOAT, kOne, kNan), 1U);
  EXPECT_EQ(mismatches(VK_FORMAT_R32_SFLOAT, kNan, kOne), 0U);
  EXPECT_EQ(mismatches(VK_FORMAT_R16_SFLOAT, 0x3c00, 0x3c01), 0U);
  EXPECT_EQ(mismatches(VK_FORMAT_R16_SFLOAT, 0x3c00, 0x3c02), 1U);
  EXPECT_EQ(mismatches(VK_FORMAT_R8G8B8A8_UNORM, 0x10101010, 0x12110f0e), 2U);
  EXPECT_EQ(mismatches(VK_FORMAT_A2B10G10R10_UNORM_PACK32, 5 << 10, 6 << 10 | 2), 1U);
}

TEST(Layout, SmallFloatsSurviveTheRoundTrip) {
  for (const Slot& slot : layout_of(VK_FORMAT_B10G11R11_UFLOAT_PACK32).repeated) {
    EXPECT_EQ(value_of(slot, bits_of(slot, 0.71875)), 0.71875);
  }
  const Slot half = layout_of(VK_FORMAT_R16_SFLOAT).repeated.front();
  EXPECT_EQ(bits_of(half, -1.5), 0xbe00U);
  EXPECT_EQ(value_of(half, 1), 0x1p-24);
  EXPECT_TRUE(std::isinf(value_of(half, 0x7c00)));
}

}  // namespace
}  // namespace vkgraft::test
