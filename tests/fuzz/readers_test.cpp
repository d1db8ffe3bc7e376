// Keeps the fuzzers' entry points working. With VKGRAFT_FUZZ_SEEDS=DIR, it also writes their first inputs there.
#include "tests/fuzz/readers.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "store/activity_records.h"
#include "tests/tools/game_archive.h"
#include "tools/foz/archive.h"
#include "tools/foz/shader_module.h"
#include "tools/report/csv.h"
#include "tools/report/study.h"
#include "tools/system/files.h"

namespace vkgraft::fuzz {
namespace {

// Each entry as an archive of its own, with no checksum to stop a changed one from being decoded.
std::vector<std::string> archive_seeds() {
  constexpr size_t kChecksumOffset = 16 + 40 + 8;
  const tools::TempDir folder;
  const tools::foz::Archive archive(folder.write("game.foz", test::game_archive()));
  std::vector<std::string> seeds;
  for (const tools::foz::Key key : archive.keys()) {
    tools::foz::ArchiveWriter writer;
    writer.add(key, archive.read(key));
    std::memset(seeds.emplace_back(writer.bytes()).data() + kChecksumOffset, 0, sizeof(uint32_t));
  }
  return seeds;
}

std::vector<std::string> spirv_seeds() {
  const tools::TempDir folder;
  const tools::foz::Archive archive(folder.write("game.foz", test::game_archive()));
  std::vector<std::string> seeds;
  for (const tools::foz::Key key : archive.keys()) {
    if (key.tag != tools::foz::Tag::shader_module) continue;
    const std::vector<uint32_t> code = tools::foz::read_shader_module(archive, key.hash);
    seeds.emplace_back(reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint32_t));
  }
  return seeds;
}

std::vector<std::string> log_seeds() {
  using namespace store;
  std::string log = to_json_line(RunRecord{.application = "a \"game\", =1", .side_a = "driver", .side_b = "default"});
  log += to_json_line(UseRecord{0, 1, "sky", 1, 2, 3, 4, 5, 6, 7}) + to_json_line(EventRecord{});
  for (uint64_t index = 0; index < 6; ++index) {
    const auto side = static_cast<AbSide>(index % 2);
    log += to_json_line(BlockRecord{.index = index, .side = side, .gpu_ns = {index}, .frame_ns = {9}});
    if (index < 2)
      log += to_json_line(PipelineRecord{.hash = 1, .stages = {{"vertex+geometry", {index, 64, index}}}, .side = side});
  }
  return {log, tools::to_csv(tools::Study({tools::parse_input("seed", log)}, {}))};
}

void shake(const std::string& reader, size_t (*read)(std::string_view), const std::vector<std::string>& seeds,
           size_t rounds) {
  std::mt19937 random(1);
  for (size_t i = 0; i < seeds.size(); ++i) {
    EXPECT_GT(read(seeds[i]), 0) << i;
    if (const char* folder = std::getenv("VKGRAFT_FUZZ_SEEDS")) {
      const std::string own = std::string(folder).append("/").append(reader);
      tools::make_directories(own);
      tools::write_file(own + "/seed-" + std::to_string(i), seeds[i]);
    }
  }
  for (size_t round = 0; round < rounds; ++round) {
    std::string bytes = seeds[round % seeds.size()];
    for (int change = 0; change < 3; ++change) bytes[random() % bytes.size()] = bytes[random() % bytes.size()];
    read(bytes);
  }
}

TEST(Fuzz, Archive) { shake("archive", read_archive, archive_seeds(), 1000); }
TEST(Fuzz, Spirv) { shake("spirv", read_spirv, spirv_seeds(), 1000); }
TEST(Fuzz, Log) { shake("log", read_log, log_seeds(), 300); }
TEST(Fuzz, Cache) { shake("cache", read_cache, {sound_cache()}, 50); }

}  // namespace
}  // namespace vkgraft::fuzz
