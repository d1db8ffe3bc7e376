// The profile, against the binaries that RADV makes.
#include "compiler/radv/profile/probe_checks.h"
#include "tests/layer/pipelines.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {
namespace {

const radv::Profile& profile() { return *radv::find_profile(25, 0); }

// Packing what was read from each dumped binary must give its header back.
size_t expect_same_headers(const std::string& folder) {
  radv::CardRegisters navi21{.ngg = {0x3ffffd, 0x28ffff, 0x1ff}, .one_wave_resource_limits = 0x1000000};
  navi21.ngg_with_scratch = radv::without_late_allocation(navi21.ngg, false);
  const std::vector<std::string> paths = find_files(folder, ".radv");
  for (const std::string& path : paths) {
    const std::string binary = read_file(path);
    const radv::Unpacked shader =
        radv::unpack(profile(), binary).value();  // NOLINT(bugprone-unchecked-optional-access)
    const std::string packed = radv::pack(profile(), navi21, shader.info, shader.code, shader.instruction_bytes);
    EXPECT_EQ(packed.substr(profile().header_size), binary.substr(profile().header_size));
    for (const auto& [where, drivers, ours] : radv::compare_headers(profile(), binary, packed)) {
      // The layouts "none" and "any" promise the same.
      if (where != "ps_depth_layout" || drivers > 1)
        ADD_FAILURE() << path << ": " << where << " is " << drivers << ", not " << ours;
    }
  }
  return paths.size();
}

TEST(Profile, PacksAsTheDriverDoes) {
  for (const char* waves : {"", "cswave32,gewave32,pswave32"}) {
    const TempDir dumps;
    Context context({.variables = {{"VKGRAFT_COMPILER", "driver"},
                                   {"VKGRAFT_DUMP", dumps.path()},
                                   {"RADV_DEBUG", "nonggc"},
                                   {"RADV_PERFTEST", waves}}});
    context.pipeline(Compute(context, 1).info);
    Graphics graphics(context, 1, 2);
    graphics.four_libraries();
    graphics.rendering.viewMask = 3;
    context.pipeline(graphics.info);
    graphics.rendering.viewMask = 0;
    graphics.multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
    graphics.stages[0].module = context.module(shader("scratch.vert"));
    graphics.stages[1].module = context.module(shader("mask.frag"));
    context.pipeline(graphics.info);
    EXPECT_GT(context.last().stages.at(0).statistics.scratch, 0);
    EXPECT_EQ(expect_same_headers(dumps.path()), 7);
  }
}

TEST(Profile, PacksTheCorpusAsTheDriverDoes) {
  const TempDir dumps;
  std::vector<std::string> command = {
      build_dir() + "/bin/vkgraft", "replay", "--compiler", "driver", "--log", "off", "--dump", dumps.path()};
  command.push_back(dumps.path() + "/own.foz");
  ASSERT_EQ(run_vkgraft({"compile", "--archive", command.back(), build_dir() + "/tests/layer/gather.comp.spv"}).status,
            0);
  for (const std::string& archive : corpus_archives()) {
    if (archive.ends_with("/glmark2.foz") || archive.ends_with("/vkmark.foz")) command.push_back(archive);
  }
  EXPECT_EQ(run_process(command, {{"RADV_DEBUG=nonggc"}}).status, 0);
  EXPECT_GT(expect_same_headers(dumps.path()), 0);
}

struct ProbeBinaries {
  std::string compute, vertex, fragment;

  std::string check(const radv::Profile& candidate) const {
    radv::ProbeFindings findings;
    return radv::check_compute_probe(candidate, compute, findings) +
           radv::check_vertex_probe(candidate, *radv::find_chip("NAVI21"), vertex, findings) +
           radv::check_fragment_probe(candidate, fragment, findings);
  }
};

ProbeBinaries compile_probes() {
  const TempDir dumps;
  Context context({.variables = {{"VKGRAFT_COMPILER", "driver"}, {"VKGRAFT_DUMP", dumps.path()}}});
  const auto probe = [](const std::string& stage) {
    return compile_glsl(stage, read_file(source_dir() + "/layer/probes/probe." + stage));
  };
  Compute compute(context, 0, probe("comp"));
  const VkDescriptorSetLayout sets[] = {context.standard_set, context.standard_set};
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, 8};
  compute.info.layout =
      context.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, sets, 1, &constants});
  context.pipeline(compute.info);
  Graphics graphics(context, 0, 0);
  graphics.stages[0].module = context.module(probe("vert"));
  graphics.stages[1].module = context.module(probe("frag"));
  graphics.binding.binding = 3;
  graphics.attribute = {2, 3, VK_FORMAT_R32G32B32A32_SFLOAT};
  graphics.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
  context.pipeline(graphics.info);
  const auto dumped = [&](const char* ending) { return read_file(find_files(dumps.path(), ending).at(0)); };
  return {dumped(".compute.radv"), dumped(".vertex.radv"), dumped(".fragment.radv")};
}

TEST(Profile, TheProbesCatchEachMisplacedFieldThatTheySet) {
  const ProbeBinaries probes = compile_probes();
  ASSERT_EQ(probes.check(profile()), "");
  size_t tried = 0;
  for (size_t number = 0; number < radv::kFieldCount; ++number) {
    const radv::Place place = profile().places[number];
    const auto is_set = [&](const std::string& binary) {
      return binary.find_first_not_of('\0', place.offset) < size_t{place.offset} + place.size * place.count;
    };
    if (!is_set(probes.compute) && !is_set(probes.vertex) && !is_set(probes.fragment)) continue;
    constexpr uint16_t kUnusedByTheProbes = 448;  // The geometry shader's masks.
    radv::Profile wrong = profile();
    wrong.places[number].offset = kUnusedByTheProbes;
    EXPECT_NE(probes.check(wrong), "") << name(static_cast<radv::Field>(number));
    ++tried;
  }
  EXPECT_GT(tried, 70);
}

TEST(Profile, TheProbesCatchAnotherChipOrACutBinary) {
  ProbeBinaries probes = compile_probes();
  radv::ProbeFindings findings;
  EXPECT_NE(radv::check_vertex_probe(profile(), *radv::find_chip("NAVI23"), probes.vertex, findings), "");
  for (const size_t size : {0U, profile().header_size - 1, profile().header_size + 4}) {
    EXPECT_NE(radv::check_compute_probe(profile(), probes.compute.substr(0, size), findings), "");
  }
}

}  // namespace
}  // namespace vkgraft::test
