// Runs the fuzzers' readers on seeded changes of their first inputs. With VKGRAFT_FUZZ_SEEDS=DIR, it also writes those
// inputs there. VKGRAFT_TEST_MUTATIONS sets the number of changes.
#include "tests/fuzz/readers.h"

#include <gtest/gtest.h>

#include "store/activity_records.h"
#include "tests/support/files.h"
#include "tests/support/shaders.h"
#include "tests/tools/game_archive.h"
#include "tools/foz/archive.h"
#include "tools/foz/shader_module.h"
#include "tools/report/csv.h"
#include "tools/report/study.h"

namespace vkgraft::fuzz {
namespace {

using Inputs = std::vector<std::string>;
using tools::foz::Archive;
using tools::foz::Tag;

// Each entry as an archive of its own.
Inputs entries_of(const Archive& archive) {
  Inputs inputs;
  for (const tools::foz::Key key : archive.keys()) {
    tools::foz::ArchiveWriter writer;
    writer.add(key, archive.read(key));
    inputs.push_back(writer.bytes());
  }
  return inputs;
}

Inputs archive_seeds() {
  const tools::TempDir folder;
  Inputs seeds = entries_of(Archive(folder.write("game.foz", test::game_archive())));
  tools::foz::ArchiveWriter two_applications;
  two_applications.add({Tag::application_link, 4}, R"({"link":{"application":"2","tag":7,"hash":"3"}})");
  for (const tools::foz::Key key :
       {tools::foz::Key{Tag::application, 1}, {Tag::application, 2}, {Tag::compute_pipeline, 3}})
    two_applications.add(key, "{}");
  seeds.push_back(two_applications.bytes());
  return seeds;
}

Inputs spirv_seeds() {
  const tools::TempDir folder;
  const Archive archive(folder.write("game.foz", test::game_archive()));
  Inputs seeds;
  for (const tools::foz::Key key : archive.keys()) {
    if (key.tag == Tag::shader_module) seeds.emplace_back(test::as_bytes(read_shader_module(archive, key.hash)));
  }
  seeds.push_back(seeds[0] + seeds[1]);
  return seeds;
}

Inputs log_seeds() {
  using namespace store;
  const auto pipeline = [](uint64_t code, AbSide side) {
    return to_json_line(PipelineRecord{.hash = 1, .stages = {{"vertex+geometry", {code, 64, code}}}, .side = side});
  };
  const auto plain = [&](uint64_t code) { return to_json_line(RunRecord{}) + pipeline(code, AbSide::none); };
  std::string log = to_json_line(RunRecord{.application = "a \"game\", =1", .side_a = "driver", .side_b = "default"});
  log += to_json_line(UseRecord{0, 1, "sky", 1, 2, 3, 4, 5, 6, 7}) + to_json_line(EventRecord{});
  for (uint64_t index = 0; index < 12; ++index) {
    const auto side = static_cast<AbSide>(index % 2);
    log += to_json_line(BlockRecord{.index = index, .side = side, .gpu_ns = {index}, .frame_ns = {9}});
    if (index < 2) log += pipeline(index, side);
  }
  return {log, tools::to_csv(tools::Study({tools::parse_input("seed", log)}, {})), plain(1),
          plain(1) + kBetweenLogs + plain(2)};
}

void save_seeds(const std::string& name, const Inputs& seeds) {
  static size_t count = 0;
  const char* root = std::getenv("VKGRAFT_FUZZ_SEEDS");
  if (root == nullptr) return;
  const std::string folder = std::string(root) + "/" + name + "/";
  tools::make_directories(folder);
  for (const std::string& seed : seeds) tools::write_file(folder + std::to_string(count++), seed);
}

// The mutator is of use only if much of its output gets deep into the reader, and some does not.
void shake(const Reader& reader, const Inputs& seeds, size_t rounds) {
  if (const char* wanted = std::getenv("VKGRAFT_TEST_MUTATIONS")) rounds = std::stoul(wanted);
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_GT(reader.read(seeds[i]), 0) << i;
  size_t fruitful = 0;
  for (size_t round = 0; round < rounds; ++round) {
    Mutator mutator(round);
    std::string bytes = seeds[round % seeds.size()];
    for (size_t changes = 1 + mutator.below(3); changes > 0; --changes) reader.mutate(bytes, mutator);
    EXPECT_NO_THROW(fruitful += reader.read(bytes) > 0) << "in round " << round;
  }
  EXPECT_GT(fruitful, rounds / 5);
  EXPECT_LT(fruitful, rounds);
}

TEST(Fuzz, Archive) {
  const Inputs seeds = archive_seeds();
  save_seeds("archive", seeds);
  shake(kArchive, seeds, 1000);
  if (std::getenv("VKGRAFT_FUZZ_SEEDS") == nullptr) return;
  for (const std::string& path : test::corpus_archives()) save_seeds("archive", entries_of(Archive(path)));
}

TEST(Fuzz, Spirv) {
  const Inputs seeds = spirv_seeds();
  save_seeds("spirv", seeds);
  shake(kSpirv, seeds, 2000);
}

TEST(Fuzz, Log) {
  const Inputs seeds = log_seeds();
  save_seeds("log", seeds);
  testing::internal::CaptureStdout();
  shake(kLog, seeds, 300);
  testing::internal::GetCapturedStdout();
}

TEST(Fuzz, Cache) {
  const Inputs seeds = cache_seeds();
  save_seeds("cache", seeds);
  shake(kCache, seeds, 100);
}

}  // namespace
}  // namespace vkgraft::fuzz
