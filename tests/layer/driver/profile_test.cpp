// The profile of this process's driver, against the binaries that the driver makes.
#include <gtest/gtest.h>
#include <volk.h>

#include <algorithm>
#include <set>

#include "layer/driver/probes.h"
#include "store/log_reader.h"
#include "tests/harness/pairing.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/shaders.h"
#include "tools/replay/device.h"
#include "tools/replay/features.h"

namespace vkgraft::test {
namespace {

using radv::Field;
using radv::Profile;
using Names = std::set<std::string>;

bool is_25_0() { return chosen_pairing().mesa == "25.0"; }
const Profile& profile() { return is_25_0() ? *radv::find_profile(25, 0) : *radv::find_profile(26, 1); }

const radv::Chip& chip() {
  std::string name = chosen_pairing().gpu;
  std::transform(name.begin(), name.end(), name.begin(), [](char c) { return std::toupper(c); });
  return *radv::find_chip(name);
}

// All of the probes, as a device with every feature compiles them.
struct Probed {
  Probed() {
    tools::check(volkInitialize(), "volkInitialize");
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const char* extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
    const VkInstanceCreateInfo instance_info{
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
    VkInstance instance = VK_NULL_HANDLE;
    tools::check(vkCreateInstance(&instance_info, nullptr, &instance), "vkCreateInstance");
    volkLoadInstance(instance);
    VkPhysicalDevice gpu = tools::enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance).at(0);

    VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT queries{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT, nullptr, VK_TRUE};
    VkPhysicalDeviceFragmentShadingRateFeaturesKHR rates{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR, &queries, VK_TRUE, VK_TRUE};
    const tools::Features features(gpu, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &rates});
    std::vector<const char*> extensions = features.extensions();
    extensions.push_back(VK_KHR_PIPELINE_BINARY_EXTENSION_NAME);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features.chain(),
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice device = VK_NULL_HANDLE;
    tools::check(vkCreateDevice(gpu, &info, nullptr, &device), "vkCreateDevice");
    probes = layer::select_probes(layer::read_features(info), true);
    fault = layer::compile_probes(device, {vkGetDeviceProcAddr, device}, probes, binaries);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
  }

  std::string check(const Profile& candidate, const radv::Chip& as = chip()) const {
    radv::ProbeChecker checker(candidate, as, false);
    return fault.empty() ? layer::check_probes(probes, binaries, checker) : fault;
  }

  std::vector<layer::Probe> probes;
  layer::ProbeBinaries binaries;
  std::string fault;
};

const Probed& probed() {
  static const Probed once;
  return once;
}

std::vector<Field> fields() {
  std::vector<Field> present;
  for (size_t number = 0; number < radv::kFieldCount; ++number) {
    if (profile().has(static_cast<Field>(number))) present.push_back(static_cast<Field>(number));
  }
  return present;
}

radv::Place& place(Profile& of, Field field) { return of.places[static_cast<size_t>(field)]; }

// The fields that are zero in every probe. The spills are only for statistics. The others are zero in our binaries too,
// unless a fragment shader has 32 lanes.
Names never_set() {
  Names names = {"config_spilled_sgprs", "config_spilled_vgprs", "shader_type", "gs_es_type",
                 "ps_float16_hi_shaded_mask"};
  const bool is_gfx11 = chip().gfx_level == radv::GfxLevel::gfx11;
  if (is_gfx11) names.insert({"config_num_shared_vgprs", "config_rsrc3"});
  if (is_25_0()) names.insert({"stats_size", is_gfx11 ? "regs_vgt_gs_onchip_cntl" : "regs_spi_ps_in_control"});
  return names;
}

TEST(Probes, AllRunAndPass) {
  EXPECT_EQ(probed().probes.size(), layer::select_probes({.capabilities = UINT32_MAX}, true).size());
  EXPECT_EQ(probed().check(profile()), "");
}

TEST(Probes, CatchEachFieldInAnotherPlace) {
  ASSERT_EQ(probed().check(profile()), "");
  // The longest stretch that is zero in every binary.
  const std::vector<uint8_t>& zeros = profile().zero_bits;
  const uint16_t empty = std::search_n(zeros.begin(), zeros.end(), 64, UINT8_MAX) - zeros.begin();
  Names missed;
  for (const Field field : fields()) {
    Profile wrong = profile();
    place(wrong, field).offset = empty;
    if (probed().check(wrong).empty()) missed.emplace(name(field));
  }
  for (const std::string& field : missed) EXPECT_TRUE(never_set().contains(field)) << field;
}

// Whether the two hold the same value in all our binaries for this device, so that a swap changes nothing.
bool are_twins(Field a, Field b) {
  static const std::vector<Names> twins = {
      {"config_spi_ps_input_ena", "config_spi_ps_input_addr", "ps_spi_ps_input_ena", "ps_spi_ps_input_addr"},
      {"is_ngg", "is_ngg_passthrough", "has_prim_query"},
      {"vs_has_prolog", "vs_dynamic_inputs", "vs_use_per_attribute_vb_descs"},
      {"out_prim_param_exports", "out_export_prim_id_per_primitive"},
      {"ngg_hw_max_esverts", "ngg_max_gsprims", "ngg_max_out_verts", "regs_ge_max_output_per_subgroup"},
      {"ngg_prim_amp_factor", "regs_ge_ngg_subgrp_cntl", "regs_spi_shader_idx_format"},
      {"ps_num_inputs", "regs_spi_ps_in_control"},
      never_set()};
  return std::any_of(twins.begin(), twins.end(), [&](const Names& names) {
    return names.contains(std::string(name(a))) && names.contains(std::string(name(b)));
  });
}

TEST(Probes, CatchEachPairOfFieldsSwapped) {
  ASSERT_EQ(probed().check(profile()), "");
  for (const Field a : fields()) {
    for (const Field b : fields()) {
      const auto shape = [](const radv::Place& at) { return std::tuple(at.size, at.count, at.mask >> at.shift); };
      if (a >= b || shape(profile()[a]) != shape(profile()[b]) || are_twins(a, b)) continue;
      Profile wrong = profile();
      std::swap(place(wrong, a), place(wrong, b));
      EXPECT_NE(probed().check(wrong), "") << name(a) << " and " << name(b);
    }
  }
}

TEST(Probes, CatchEachSlotInAnotherPlace) {
  ASSERT_EQ(probed().check(profile()), "");
  constexpr int8_t kStreamoutSlot = 5;
  constexpr uint8_t kFogSlot = 3;
  Names missed;
  for (size_t which = 0; which < profile().user_data_slots.size(); ++which) {
    Profile wrong = profile();
    if (std::exchange(wrong.user_data_slots[which], kStreamoutSlot) == radv::kNoSlot) continue;
    if (probed().check(wrong).empty()) missed.emplace(name(static_cast<radv::UserData>(which)));
  }
  for (const uint8_t varying :
       std::initializer_list<uint8_t>{0, radv::varying_distances_0, radv::varying_distances_1,
                                      radv::varying_viewport_index, radv::varying_primitive_id}) {
    Profile wrong = profile();
    wrong.varying_slots[varying] = kFogSlot;
    if (probed().check(wrong).empty()) missed.emplace("varying " + std::to_string(varying));
  }
  // Shaders of this pairing have no use for these.
  Names unused;
  if (is_25_0()) unused.insert("ngg_lds_layout");
  if (is_25_0() || chip().gfx_level != radv::GfxLevel::gfx11) unused.insert("ngg_query_buffer");
  EXPECT_EQ(missed, unused);
}

TEST(Probes, CatchAnotherReleaseOrChipOrACutBinary) {
  EXPECT_NE(probed().check(is_25_0() ? *radv::find_profile(26, 1) : *radv::find_profile(25, 0)), "");
  EXPECT_NE(probed().check(profile(), *radv::find_chip(chip().passthrough_needs_message ? "NAVI23" : "NAVI21")), "");
  for (const size_t size : {0U, profile().header_size - 1, profile().header_size + 4}) {
    radv::ProbeChecker checker(profile(), chip(), false);
    EXPECT_NE(checker.check(probed().binaries.at(0).at(0).substr(0, size), radv::HardwareStage::compute, {}), "");
  }
}

std::string profile_text() {
  return read_file(source_dir() + "/compiler/radv/profile/releases/mesa-" + chosen_pairing().mesa + ".profile");
}

TEST(ProfileText, EachFieldMovedOrLeftOutIsRefused) {
  Profile parsed;
  ASSERT_EQ(radv::parse_profile(profile_text(), parsed), "");
  for (const Field field : fields()) {
    const std::string start = "field " + std::string(name(field)).append(" ");
    const std::string offset = std::to_string(profile()[field].offset);
    const size_t line = profile_text().find(start + offset);
    const std::string moved = std::to_string(profile()[field].offset + 1);
    EXPECT_NE(radv::parse_profile(profile_text().replace(line + start.size(), offset.size(), moved), parsed), "");
    EXPECT_NE(radv::parse_profile(profile_text().insert(line, "#"), parsed), "") << name(field);
  }
}

TEST(ProfileText, AFaultIsNamed) {
  const std::pair<const char*, const char*> faults[] = {{"format 2", "reads only format 1"},
                                                        {"abi 27.0", "not an ABI"},
                                                        {"slot ring_table 99", "beyond shader_data"},
                                                        {"slot ring 1", "ring is no name"},
                                                        {"zero more 4000 0 8 1", "beyond header_size"},
                                                        {"lds_unit many", "\"many\" is not a number"},
                                                        {"header_size 4", "is not expected here"},
                                                        {"lds_unit 1 2", "one word too many"}};
  Profile parsed;
  for (const auto& [line, complaint] : faults) {
    EXPECT_NE(radv::parse_profile(profile_text() + line, parsed).find(complaint), std::string::npos) << line;
  }
  EXPECT_NE(radv::parse_profile("", parsed), "");
  EXPECT_EQ(radv::nearest_profile(radv::built_in_profiles(), {25, 1, 9})->name, "mesa-25.0-x86_64");
  EXPECT_EQ(radv::nearest_profile(radv::built_in_profiles(), {25, 3, 0})->name, "mesa-26.1-x86_64");
}

// Runs `vkgraft replay` on this process's driver, and gives the log.
store::Log replay(const TempDir& folder, std::vector<std::string> arguments, std::vector<std::string> variables) {
  const std::string shader = folder.write("own.spv", "");
  const std::vector<uint32_t> words =
      compile_glsl("comp", "#version 450\nlayout(binding = 0) buffer B { uint w[]; };\nvoid main() { w[w[0]] = 1; }");
  write_file(shader, {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
  EXPECT_EQ(run_vkgraft({"compile", "--archive", folder.file("own.foz"), shader}).status, 0);
  arguments.insert(arguments.begin(), {"replay", "--log", folder.file("log"), folder.file("own.foz")});
  variables.emplace_back("VKGRAFT_DISABLE");
  const ProcessResult result = run_vkgraft(arguments, {variables});
  EXPECT_EQ(result.status, 0) << result.err;
  return store::read_log(folder.file("log"));
}

TEST(Profile, PacksRealShadersAsTheDriverDoes) {
  const TempDir folder;
  std::vector<std::string> arguments = {"--compiler", "driver", "--dump", folder.path()};
  for (const std::string& archive : corpus_archives()) {
    if (archive.ends_with("/vkmark.foz")) arguments.push_back(archive);
  }
  replay(folder, arguments, {"RADV_DEBUG=nonggc"});
  radv::ProbeChecker checker(profile(), chip(), false);
  ASSERT_EQ(layer::check_probes(probed().probes, probed().binaries, checker), "");
  const std::vector<std::string> paths = find_files(folder.path(), ".radv");
  EXPECT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const std::string binary = read_file(path);
    const radv::Unpacked shader = radv::unpack(profile(), binary).value_or(radv::Unpacked{});
    const std::string packed =
        radv::pack(profile(), checker.findings().card, shader.info, shader.code, shader.instruction_bytes);
    EXPECT_TRUE(binary.ends_with(packed.substr(profile().header_size)));
    for (const auto& [where, drivers, ours] : radv::compare_headers(profile(), binary, packed)) {
      // The layouts "none" and "any" promise the same.
      EXPECT_TRUE(where == "ps_depth_layout" && drivers == 1) << path << ": " << where << " is " << drivers;
    }
  }
}

// With the profile in a file, so that every probe runs under the option.
TEST(DriverOptions, ArePassedOnOrNamedAsTheReason) {
  const std::pair<const char*, const char*> options[] = {
      {"RADV_PERFTEST=cswave32,gewave32,pswave32", ""},
      {"RADV_DEBUG=nofmask", ""},
      {"radv_clear_lds=true", ""},
      {"radv_disable_trunc_coord=true", ""},
      {"radv_invariant_geom=true", ""},
      {"radv_force_nan_preserve_min_max=true", "radv_force_nan_preserve_min_max needs the driver's compiler"}};
  for (const auto& [option, reason] : options) {
    const TempDir folder;
    const std::string file = "VKGRAFT_PROFILE=" + folder.write("profile", profile_text());
    EXPECT_EQ(replay(folder, {}, {option, file}).pipelines.at(0).fallback, reason) << option;
  }
}

}  // namespace
}  // namespace vkgraft::test
