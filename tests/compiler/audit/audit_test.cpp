// The machine code of our samples, and of the corpus where it is present.
#include "tests/compiler/audit/audit.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

using Lines = std::vector<std::string>;

struct Pairing {
  const char* gpu;
  const char* mesa;
  bool has_whole_corpus;
};
constexpr Pairing kPairings[] = {
    {"navi21", "25.0", true}, {"navi21", "26.1", false}, {"navi31", "25.0", false}, {"navi31", "26.1", true}};

// RADV takes many seconds for some archives, so it never gets those.
bool is_replayed(const std::string& archive, const Pairing& pairing, bool by_driver) {
  if (!pairing.has_whole_corpus) return archive.ends_with("libplacebo.foz") || archive.ends_with("vkd3d-demos.foz");
  return !by_driver ||
         !(archive.ends_with("ggml.foz") || archive.ends_with("dolphin.foz") || archive.ends_with("gtk4.foz"));
}

std::vector<DumpedShader> dump_code(const Pairing& pairing, bool by_driver) {
  const TempDir folder;
  // With shaderstats the layer leaves every pipeline to the driver.
  const std::string radv_debug = by_driver ? "RADV_DEBUG=shaderstats" : "RADV_DEBUG";
  const auto run = [&](const char* command, const Lines& operands) {
    Lines arguments = {command,      "--gpu",      pairing.gpu,  "--mesa",
                       pairing.mesa, "--no-cache", "--compiler", by_driver ? "driver" : "default",
                       "--dump",     folder.path()};
    arguments.insert(arguments.end(), operands.begin(), operands.end());
    const ProcessResult result = run_vkgraft(arguments, {.environment = {radv_debug}});
    EXPECT_EQ(result.status, 0) << result.err;
  };
  run("run", {"--", build_dir() + "/bin/sample_prefix_sum"});
  run("run", {"--", build_dir() + "/bin/sample_torus", folder.file("torus.png")});
  Lines archives = corpus_archives();
  std::erase_if(archives, [&](const std::string& path) { return !is_replayed(path, pairing, by_driver); });
  if (!archives.empty()) {
    run("replay", archives);
  } else if (by_driver) {
    // Over the samples' three shaders alone, one near tie would halve a rank correlation.
    run("run", {"--", build_dir() + "/bin/sample_tiles", folder.file("tiles.png")});
    run("run", {"--no-execute", "--", build_dir() + "/tests/bin/draw_scenes", "geometry"});
  }
  return read_dump(folder.path(), pairing.gpu, pairing.mesa);
}

class Audit : public testing::TestWithParam<Pairing> {};

std::string name_of(const testing::TestParamInfo<Pairing>& test) {
  return test.param.gpu + ("_mesa" + std::string(test.param.mesa, 2));
}

INSTANTIATE_TEST_SUITE_P(Pairings, Audit, testing::ValuesIn(kPairings), name_of);

TEST_P(Audit, OurCodeIsWhatLlvmReadsAndNeedsItsWaits) {
  const std::vector<DumpedShader> shaders = dump_code(GetParam(), false);
  ASSERT_GE(shaders.size(), 3U);
  EXPECT_EQ(differences_from_llvm(shaders), Lines{});
  EXPECT_EQ(wait_and_hazard_faults(shaders), Lines{});
  const RemovedWaits memory = remove_memory_waits(shaders);
  EXPECT_LT(memory.for_others * 4, memory.tried);
  EXPECT_LE(memory.missed.size() * 100, memory.tried) << testing::PrintToString(memory.missed);
  const RemovedWaits hazards = remove_hazard_waits(shaders);
  EXPECT_EQ(hazards.tried != 0, shaders[0].chip.generation == isa::Generation::gfx11);
  // The pass is careful where it does not look back, as at the top of a block.
  EXPECT_LE(hazards.missed.size() * 8, hazards.tried);
}

TEST_P(Audit, AcosCodeIsReadAcceptedAndMeasuredAsRadvDoes) {
  const std::vector<DumpedShader> shaders = dump_code(GetParam(), true);
  EXPECT_EQ(unknown_instructions(shaders), Lines{});
  EXPECT_EQ(wait_and_hazard_faults(shaders), Lines{});
  const ModelAgreement model = compare_model(shaders);
  ASSERT_GE(model.shaders, 3U);
  EXPECT_EQ(model.equal_instructions, model.shaders);
  EXPECT_GE(model.latency, 0.9);
  EXPECT_GE(model.inv_throughput, 0.9);
}

}  // namespace
}  // namespace vkgraft::test
