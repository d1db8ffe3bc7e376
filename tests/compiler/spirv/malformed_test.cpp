#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <random>

#include "compiler/ir/validate.h"
#include "compiler/spirv/instruction.h"
#include "tests/compiler/spirv/modules.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

constexpr const char* kEnd = "\nOpReturn\nOpFunctionEnd\n";

std::string verdict_on(const Snippet& snippet) { return verdict(source_of(assemble(snippet))); }

// Puts the number in the place of each #.
std::string numbered(std::string text, int number) {
  for (size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at)) {
    text.replace(at, 1, std::to_string(number));
  }
  return text;
}

TEST(SpirvMalformed, TheErrorNamesTheCause) {
  const std::string end = kEnd;
  const Snippet kCases[] = {
      {"unsupported: SPIR-V capability RayQueryKHR", end, "", "", "OpCapability RayQueryKHR"},
      {"unsupported: SPIR-V extension SPV_made_up", end, "", "", "OpExtension \"SPV_made_up\""},
      {"unsupported: SPIR-V execution mode Xfb", end, "", "OpExecutionMode %main Xfb"},
      {"unsupported: SPIR-V decoration SaturatedConversion", end, "", "OpDecorate %a SaturatedConversion"},
      {"unsupported: SPIR-V instruction OpEmitVertex", "OpEmitVertex" + end},
      {"unsupported: SPIR-V built-in TessCoord", "%r = OpLoad %uint %v" + end, "%v = OpVariable %to_input Input",
       "OpDecorate %v BuiltIn TessCoord"},
      {"unsupported: SPIR-V number width 24", end, "%odd = OpTypeInt 24 0"},
      {"is used before its definition (OpIAdd at word", "%r = OpIAdd %uint %r %a" + end},
      {"has the wrong type (OpIAdd", "%r = OpIAdd %uint %p %a" + end},
      {"is not a pointer", "OpStore %a %b" + end},
      {"read-only memory", "OpStore %index %b" + end},
      {"a member that does not exist", "%r = OpAccessChain %to_stored %results %c1" + end},
      {"an index is out of range", "%r = OpCompositeExtract %uint %a 0" + end},
      {"a function calls itself", "%r = OpFunctionCall %void %main" + end},
      {"only a fragment shader can be killed", "OpKill\nOpFunctionEnd"},
      {"a block has no terminator", "OpFunctionEnd"},
      {"not structured", "OpBranch %again\n%again = OpLabel\nOpBranch %again\nOpFunctionEnd"},
      {"has no value for one of the branches", "OpBranch %next\n%next = OpLabel\n%r = OpPhi %uint %a %next" + end},
      {"does not dominate its use",
       "OpSelectionMerge %end None\nOpBranchConditional %p %then %end\n%then = OpLabel\n%r = OpNot %uint %a\n"
       "OpBranch %end\n%end = OpLabel\nOpStore %out %r" +
           end},
      {"more than 64 KiB of shared memory", "%e = OpAccessChain %to_one %v %c0\nOpStore %e %a" + end,
       "%n = OpConstant %uint 0x40000001\n%row = OpTypeArray %uint %n\n%to_row = OpTypePointer Workgroup %row\n"
       "%to_one = OpTypePointer Workgroup %uint\n%v = OpVariable %to_row Workgroup"},
  };
  for (const Snippet& snippet : kCases) EXPECT_PRED_FORMAT2(testing::IsSubstring, snippet.name, verdict_on(snippet));
}

TEST(SpirvMalformed, HeaderAndEntryPoint) {
  const Words valid = assemble({.body = kEnd});
  const auto with_word = [&](size_t position, uint32_t word) {
    Words words = valid;
    words[position] = word;
    return verdict({.words = words});
  };
  EXPECT_EQ(verdict({.words = valid}), "accepted");
  EXPECT_EQ(with_word(0, 7), "invalid: not SPIR-V: the magic number is wrong");
  EXPECT_EQ(with_word(1, 0x10700), "unsupported: SPIR-V version 1.7");
  EXPECT_EQ(with_word(3, UINT32_MAX), "unsupported: SPIR-V id bound 4294967295");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "beyond the module's bound", with_word(3, 2));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "has no words", with_word(5, 0));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no entry point", verdict({.words = valid, .entry_point = "other"}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no entry point", verdict({.words = valid, .stage = ir::Stage::vertex}));
  for (size_t size = 0; size < valid.size(); ++size) {
    EXPECT_TRUE(verdict({.words = {valid.data(), size}}).starts_with("invalid: ")) << size;
  }
}

// In a child process, which may use 1 GiB of memory and 5 seconds of CPU.
void expect_quick_refusal(const Words& words, const char* reason) {
  const auto read_under_caps = [&] {
    const rlimit memory{1 << 30, 1 << 30}, seconds{5, 5};
    if (setrlimit(RLIMIT_DATA, &memory) != 0 || setrlimit(RLIMIT_CPU, &seconds) != 0) std::_Exit(1);
    std::fputs(verdict({.words = words}).c_str(), stderr);
    std::_Exit(0);
  };
  EXPECT_EXIT(read_under_caps(), testing::ExitedWithCode(0), reason);
}

TEST(SpirvLimits, ModuleSize) {
  Words words = assemble({.body = kEnd});
  words.resize((64 << 20) / sizeof(uint32_t) + 1, 1 << spv::WordCountShift);
  expect_quick_refusal(words, "unsupported: a module of more than 64 MiB");
}

TEST(SpirvLimits, Nesting) {
  constexpr int kDepth = 1 << 16;
  Snippet snippet;
  std::string closing;
  for (int level = 0; level < kDepth; ++level) {
    snippet.body += numbered("OpSelectionMerge %m# None\nOpBranchConditional %p %b# %m#\n%b# = OpLabel\n", level);
    closing += numbered("OpBranch %m#\n%m# = OpLabel\n", kDepth - 1 - level);
  }
  snippet.body += closing + kEnd;
  expect_quick_refusal(assemble(snippet), "unsupported: .*nested too deeply");
}

TEST(SpirvLimits, SizesOfValues) {
  const auto copying = [](const std::string& length, int copies) {
    Snippet snippet{.declarations = "%n = OpConstant %uint " + length + "\n%row = OpTypeArray %uint %n\n" +
                                    "%to_row = OpTypePointer Private %row\n%v = OpVariable %to_row Private"};
    for (int i = 0; i < copies; ++i) snippet.body += numbered("%r# = OpLoad %row %v\nOpStore %v %r#\n", i);
    snippet.body += kEnd;
    return assemble(snippet);
  };
  expect_quick_refusal(copying("0xffffffff", 1), "unsupported: .*too large");
  expect_quick_refusal(copying("200000", 1000), "unsupported: .*too large");
}

// Ends a function with two calls to the next, and starts that.
constexpr const char* kTwoCalls =
    "%l# = OpFunctionCall %void %f#\n%r# = OpFunctionCall %void %f#\nOpReturn\nOpFunctionEnd\n"
    "%f# = OpFunction %void None %procedure\n%e# = OpLabel\n";

TEST(SpirvLimits, CallsThatDoubleAtEachLevel) {
  std::string body;
  for (int level = 0; level < 60; ++level) body += numbered(kTwoCalls, level);
  expect_quick_refusal(assemble({.body = body + kEnd}), "unsupported: .*too large once its calls are inlined");
}

// Too few words for the limit on work, but each of the last function's becomes dozens of instructions.
TEST(SpirvLimits, InstructionsOfTheIr) {
  std::string body;
  for (int level = 0; level < 14; ++level) body += numbered(kTwoCalls, level);
  body +=
      "%at = OpAccessChain %to_stored %results %c0 %c0\n%bits = OpLoad %uint %at Volatile\n%v0 = OpBitcast %float "
      "%bits\n";
  for (int i = 0; i < 30; ++i) body += numbered("%v# = OpExtInst %float %glsl Atan ", i + 1) + numbered("%v#\n", i);
  expect_quick_refusal(assemble({.body = body + kEnd}), "unsupported: .*too large once its calls are inlined");
}

TEST(SpirvMalformed, DeepNestingNeedsNoStack) {
  constexpr int kDepth = 5000;
  Snippet snippet{.declarations = "%t0 = OpTypeStruct %uint\n"};
  std::string closing;
  for (int level = 0; level < kDepth; ++level) {
    snippet.declarations += numbered("%t# = OpTypeStruct ", level + 1) + numbered("%t# %bool\n", level);
    snippet.body += numbered("OpSelectionMerge %m# None\nOpBranchConditional %p %b# %m#\n%b# = OpLabel\n", level);
    closing += numbered("OpBranch %m#\n%m# = OpLabel\n", kDepth - 1 - level);
  }
  snippet.declarations += "%to_deep = OpTypePointer Workgroup %t5000\n%deep = OpVariable %to_deep Workgroup\n";
  snippet.body += "%whole = OpLoad %t5000 %deep\nOpStore %out %a\n" + closing + kEnd;
  struct Task {
    Words words;
    std::string verdict;
  } task{assemble(snippet)};

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_t thread;
  const auto run = [](void* argument) -> void* {
    auto& given = *static_cast<Task*>(argument);
    given.verdict = verdict(source_of(given.words));
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &task), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_EQ(task.verdict, "accepted");
}

std::vector<Words> modules_to_mutate() {
  std::vector<Words> modules;
  for (const auto& snippets : {control_flow_snippets(), pointer_snippets()}) {
    for (const Snippet& snippet : snippets) modules.push_back(assemble(snippet));
  }
  modules.push_back(compile_glsl("frag", R"(#version 460
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(location = 0) in vec4 v[2];
    layout(location = 2) flat in ivec3 i;
    layout(location = 0) out vec4 colour;
    layout(binding = 0) uniform sampler2DArrayShadow shadows[2];
    layout(binding = 1, r32ui) uniform uimage2D counts;
    layout(binding = 2, row_major) uniform U { mat4 m; dvec2 d; };
    void main() {
      if (v[i.x].w < 0) { imageAtomicAdd(counts, i.xy, 1); discard; }
      int exponent;
      colour = inverse(m) * interpolateAtOffset(v[1], vec2(d)) + textureGatherOffset(shadows[i.z], v[0].xyz, 0.5, i.yz);
      colour.xy += frexp(subgroupAdd(colour.w), exponent) * unpackHalf2x16(exponent) + textureSize(shadows[0], 1).xy;
    })"));
  modules.push_back(compile_glsl("frag", R"(#version 460
    #extension GL_ARB_sparse_texture2 : require
    #extension GL_EXT_fragment_shader_barycentric : require
    layout(location = 0) pervertexEXT in vec2 corners[3];
    layout(location = 0) out vec4 colour;
    layout(binding = 0) uniform texture2D image;
    layout(binding = 1) uniform sampler samplers[2];
    int read(sampler how, vec2 at) { return sparseTextureARB(sampler2D(image, how), at, colour); }
    void main() {
      if (!sparseTexelsResidentARB(read(samplers[int(corners[2].x)], corners[1] * gl_BaryCoordEXT.y))) discard;
    })"));
  modules.push_back(compile_glsl("vert", R"(#version 460
    invariant gl_Position;
    out float gl_ClipDistance[4];
    layout(location = 0) in mat2x4 m;
    layout(push_constant) uniform P { vec4 planes[3]; };
    const float kWeights[6] = float[](1, 2, 3, 4, 5, 6);
    vec4 blend(inout vec2 t) { t = normalize(t); return m * t; }
    void main() {
      vec2 t = vec2(kWeights[gl_VertexIndex], gl_InstanceIndex);
      gl_Position = blend(t);
      for (int i = 0; i < 3; ++i) gl_ClipDistance[i + gl_DrawID] = dot(gl_Position, planes[i]);
      gl_ClipDistance[3] = t.x;
    })"));
  return modules;
}

// Most changes put another id of the module, or another of its opcodes, in a word's place.
void mutate(Words& words, std::mt19937& random) {
  constexpr size_t kHeaderWords = 5;
  constexpr size_t kBoundWord = 3;
  const auto any_word = [&]() -> uint32_t& { return words[kHeaderWords + random() % (words.size() - kHeaderWords)]; };
  uint32_t& word = any_word();
  if (word > spv::OpCodeMask && random() % 4 != 0) {
    word = (word & ~spv::OpCodeMask) | (random() % 2 == 0 ? any_word() & spv::OpCodeMask : random() % 400);
    return;
  }
  switch (random() % 8) {
    case 0: word = random(); break;
    case 1: word ^= 1U << random() % 32; break;
    case 2: word += random() % 7 - 3; break;
    case 3: word = any_word(); break;
    default: word = random() % words[kBoundWord]; break;
  }
}

// Whatever is accepted must be valid IR; verdict() throws if it is not.
TEST(SpirvMalformed, MutatedModulesAreDeclinedOrGiveValidIr) {
  const char* wanted = std::getenv("VKGRAFT_TEST_MUTATIONS");
  const unsigned rounds = wanted != nullptr ? std::stoul(wanted) : 2000;
  size_t accepted = 0;
  size_t tried = 0;
  for (const Words& original : modules_to_mutate()) {
    spirv::Source source = source_of(original);
    ASSERT_EQ(verdict(source), "accepted");
    for (unsigned seed = 0; seed < rounds; ++seed, ++tried) {
      std::mt19937 random(seed);
      Words words = original;
      for (unsigned changes = 0; changes <= seed % 3; ++changes) mutate(words, random);
      source.words = words;
      try {
        accepted += verdict(source) == "accepted";
      } catch (const std::exception& error) {
        FAIL() << "module " << tried / rounds << ", seed " << seed << ": " << error.what();
      }
    }
  }
  EXPECT_GT(accepted, tried / 50);
  EXPECT_LT(accepted, tried / 2);
}

}  // namespace
}  // namespace vkgraft::test
