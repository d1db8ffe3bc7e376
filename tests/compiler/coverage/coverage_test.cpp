// The simulator earns trust in an instruction in two ways: ACO's code executes it and gives lavapipe's results, or a
// test of its own checks it against AMD's reference. Our compiler may emit nothing else.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <sstream>

#include "tests/compiler/coverage/forms.h"
#include "tests/harness/pairing.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

using Arguments = std::vector<std::string>;

class Coverage : public testing::TestWithParam<Pairing> {
 protected:
  static isa::Generation generation() {
    return GetParam().gpu == "navi31" ? isa::Generation::gfx11 : isa::Generation::gfx10_3;
  }

  static Arguments on_gpu(Arguments first, const Arguments& rest) {
    for (const Arguments& part : {GetParam().options(), rest}) first.insert(first.end(), part.begin(), part.end());
    return first;
  }

  static std::string program(const std::string& name) { return build_dir() + "/tests/bin/" + name; }

  // What a test program executes on this generation. It must pass.
  void add_executed(const Arguments& command, Forms& forms) const {
    const std::string trace = folder_.write("trace", "");
    const ProcessResult result = run_process(
        command,
        {.environment = {"VKGRAFT_SIM_TRACE=" + trace, "TEST_GPU=" + GetParam().gpu, "TEST_MESA=" + GetParam().mesa}});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    std::istringstream lines(read_file(trace));
    std::set<std::string> seen;
    for (std::string line; std::getline(lines, line);) {
      if (!seen.insert(line).second) continue;
      std::istringstream fields(line);
      std::string chip_generation;
      fields >> chip_generation >> std::hex;
      if (chip_generation != (generation() == isa::Generation::gfx11 ? "gfx11" : "gfx10.3")) continue;
      add_forms(std::vector(std::istream_iterator<uint32_t>(fields), {}), generation(), forms);
    }
  }

  // From the corpus, all scenes and generated shaders. TEST_DUMP names one more folder that `--dump` filled.
  Forms emitted() const {
    const std::string dump = folder_.file("dump");
    const auto expect_success = [](const ProcessResult& result) {
      EXPECT_EQ(result.status, 0) << result.out << result.err;
    };
    expect_success(
        run_vkgraft(on_gpu({"run"}, {"--no-execute", "--no-cache", "--dump", dump, "--", program("draw_scenes"),
                                     "--all-features", "geometry", "output", "texture", "helper_lane", "binding",
                                     "interface", "radv_interface", "radv_image", "radv_direct3d", "1-8"})));
    expect_success(run_process(on_gpu({program("three_ways")}, {"--skip", "lavapipe", "--dump", dump, "0-8", "13"})));
    Arguments archives = corpus_archives();
    if (!archives.empty()) {
      archives.insert(archives.end(), {"--no-cache", "--dump", dump});
      expect_success(run_vkgraft(on_gpu({"replay"}, archives)));
    }
    Forms forms;
    const char* more = std::getenv("TEST_DUMP");
    for (const std::string& folder : more != nullptr ? Arguments{dump, more} : Arguments{dump}) {
      for (const std::string& path : find_files(folder, ".bin")) {
        const std::string bytes = read_file(path);
        std::vector<uint32_t> code(bytes.size() / sizeof(uint32_t));
        std::memcpy(code.data(), bytes.data(), code.size() * sizeof(uint32_t));
        add_forms(code, generation(), forms);
      }
    }
    return forms;
  }

  TempDir folder_;
};

TEST_P(Coverage, WhatWeEmitWasExecutedByAcoOrHasItsOwnTest) {
  Forms trusted;
  add_executed({program("test_graphics"), "--gtest_filter=*AcoMatchesTheReference/geometry"}, trusted);
  add_executed(on_gpu({program("three_ways")}, {"--skip", "ours", "5-7"}), trusted);
  const size_t by_aco = trusted.size();
  const char* other_chip = generation() == isa::Generation::gfx11 ? "navi21" : "navi31";
  add_executed({program("test_simulator"), std::string("--gtest_filter=*Opcodes*:-*/") + other_chip}, trusted);

  const Forms ours = emitted();
  EXPECT_GT(ours.size(), by_aco);
  Arguments missing;
  std::ranges::set_difference(ours, trusted, std::back_inserter(missing));
  std::string list;
  for (const std::string& form : missing) list.append("\n  ").append(form);
  EXPECT_TRUE(missing.empty()) << "add a case in tests/simulator for each of:" << list;
  std::printf("We emit %zu forms, of %zu that are trusted\n", ours.size(), trusted.size());
}

INSTANTIATE_TEST_SUITE_P(, Coverage, testing::Values(Pairing{"navi21", "25.0"}, Pairing{"navi31", "25.0"}),
                         [](const auto& info) { return info.param.name(); });

}  // namespace
}  // namespace vkgraft::test
