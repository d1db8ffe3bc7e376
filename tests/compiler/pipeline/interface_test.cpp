#include <gtest/gtest.h>
#include <pthread.h>

#include <cfenv>

#include "tests/compiler/pipeline/library.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

using pipeline::Status;
using radv::ApiStage;

constexpr const char* kCompute = R"(
  layout(binding = 0) buffer B { float v[]; };
  layout(constant_id = 0) const int divisor = 3;
  void main() { for (int i = 0; i < int(v[0]); ++i) v[i] += 1.0 / float(divisor) + sqrt(float(divisor)); })";

std::vector<uint32_t> code_of(const Compiled& result) {
  EXPECT_EQ(result->status, Status::compiled) << result->reason;
  if (result->shaders.size == 0) return {};
  return {result->shaders.data->code.begin(), result->shaders.data->code.end()};
}

std::string parse(const char* text, pipeline::Options& options) {
  char error[256];
  return compiler().parse_options(text, &options, error, sizeof error) ? "" : error;
}

TEST(Library, ExportsOneSymbolAndNeedsNoCppRuntime) {
  const std::string symbols = run_process({"nm", "-D", "--defined-only", "-j", library_path()}).out;
  EXPECT_EQ(symbols, "vkgraft_compiler\n");
  const std::string dynamic = run_process({"readelf", "-d", library_path()}).out;
  EXPECT_NE(dynamic.find("libc.so"), std::string::npos);
  EXPECT_EQ(dynamic.find("libstdc++"), std::string::npos);
  EXPECT_EQ(compiler().interface_version, pipeline::kInterfaceVersion);
}

TEST(Library, ItsIdentityIsTheLinkersHash) {
  std::string digits;
  for (const uint8_t byte : compiler().build_id())
    digits += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  EXPECT_NE(run_process({"readelf", "-n", library_path()}).out.find("Build ID: " + digits + "\n"), std::string::npos);
}

TEST(Options, ApplyFromLeftToRight) {
  pipeline::Options first, second;
  EXPECT_EQ(parse(" no-all, unroll ,,validate,print-ir,no-print-ir", first), "");
  EXPECT_TRUE(first.validate != 0 && first.print_ir == 0);

  std::string all_but_one;
  for (const pipeline::OptionInfo& option : compiler().list_options()) {
    if (option.is_switch && option.name != std::string("unroll")) all_but_one += std::string("no-") + option.name + ",";
  }
  EXPECT_EQ(parse(all_but_one.c_str(), second), "");
  EXPECT_NE(second.switches_off, 0U);
  EXPECT_EQ(first.switches_off, second.switches_off);
}

TEST(Options, AnUnknownOneGetsTheNearestName) {
  pipeline::Options options;
  EXPECT_EQ(parse("validate,no-if_convert", options),
            "unknown compiler option 'no-if_convert'; the nearest is 'no-if-convert'");
  char small[8];
  EXPECT_FALSE(compiler().parse_options("%s%n", &options, small, sizeof small));
  EXPECT_STREQ(small, "unknown");
}

TEST(Compile, TellsUnsupportedFromInvalid) {
  Pipeline whole;
  whole.add(ApiStage::compute, kCompute);
  const auto expect = [](Pipeline changed, void (*change)(Pipeline&), Status status, const char* reason) {
    change(changed);
    const Compiled result = changed.compile();
    EXPECT_EQ(result->status, status) << reason;
    EXPECT_NE(std::string(result->reason).find(reason), std::string::npos) << result->reason;
    EXPECT_EQ(result->shaders.size, 0U);
  };
  expect(
      whole, [](Pipeline& p) { p.target.gfx_level = radv::GfxLevel{2}; }, Status::unsupported, "RDNA2");
  expect(
      whole, [](Pipeline& p) { p.stages[0].stage = ApiStage::geometry; }, Status::unsupported, "geometry");
  expect(
      whole, [](Pipeline& p) { p.bindings.clear(); }, Status::invalid_input, "binding 0 of set 0");
  expect(
      whole, [](Pipeline& p) { p.stages[0].entry_point = "other"; }, Status::invalid_input, "entry point");
  expect(
      whole, [](Pipeline& p) { p.stages[0].state.required_subgroup_size = 16; }, Status::invalid_input,
      "subgroup size");
  expect(
      whole, [](Pipeline& p) { p.add(ApiStage::compute, kCompute); }, Status::invalid_input, "stages");
}

TEST(Compile, PrintsTheIrOnlyOnRequest) {
  Pipeline whole;
  whole.add(ApiStage::compute, kCompute);
  EXPECT_STREQ(whole.compile()->shaders.data->trace, "");
  EXPECT_NE(std::string(whole.compile("print-ir")->shaders.data->trace).find("; after lower"), std::string::npos);
  whole.bindings.clear();
  EXPECT_NE(std::string(whole.compile("print-ir")->trace).find("; after read"), std::string::npos);
}

TEST(Compile, GivesTheSameCodeOnAnyThread) {
  struct Job {
    Pipeline whole;
    std::vector<uint32_t> code;
  } jobs[2];
  jobs[1].whole = jobs[0].whole.add(ApiStage::compute, kCompute);
  const std::vector<uint32_t> expected = code_of(jobs[0].whole.compile());

  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  ASSERT_EQ(pthread_attr_setstacksize(&small_stack, size_t{48} << 10), 0);
  const auto run = [](void* argument) -> void* {
    Job& job = *static_cast<Job*>(argument);
    std::fesetround(FE_DOWNWARD);
    job.code = code_of(job.whole.compile());
    EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
    return nullptr;
  };
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) ASSERT_EQ(pthread_create(&threads[i], &small_stack, run, &jobs[i]), 0);
  for (int i = 0; i < 2; ++i) {
    pthread_join(threads[i], nullptr);
    EXPECT_EQ(jobs[i].code, expected);
  }
  pthread_attr_destroy(&small_stack);
}

TEST(Description, ItsBytesChangeWithEveryPart) {
  Pipeline whole;
  whole.modules.emplace_back();
  whole.stages.emplace_back();
  const auto bytes = [&](void (*change)(Pipeline&)) {
    Pipeline changed = whole;
    change(changed);
    std::string result;
    serialise(changed.description(),
              [&](const void* data, size_t size) { result.append(static_cast<const char*>(data), size); });
    return result;
  };
  static constexpr pipeline::Specialisation kConstant = {1, 4, 7};
  const std::string plain = bytes([](Pipeline&) {});
  EXPECT_EQ(plain, bytes([](Pipeline& p) { p.target.has_fmask = false; }));
  EXPECT_NE(plain, bytes([](Pipeline& p) { p.stages[0].spirv_digest[15] = 1; }));
  EXPECT_NE(plain, bytes([](Pipeline& p) { p.stages[0].entry_point = "maim"; }));
  EXPECT_NE(plain, bytes([](Pipeline& p) { p.stages[0].specialisations = {&kConstant, 1}; }));
  EXPECT_NE(plain, bytes([](Pipeline& p) { p.stages[0].state.full_subgroups = true; }));
  EXPECT_NE(plain, bytes([](Pipeline& p) { p.bindings.back().offset = 16; }));
  EXPECT_NE(plain, bytes([](Pipeline& p) { p.graphics.multiview = true; }));
}

}  // namespace
}  // namespace vkgraft::test
