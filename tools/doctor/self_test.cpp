#include "tools/doctor/self_test.h"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <cstdlib>

#include "store/settings.h"
#include "tools/doctor/trial.h"
#include "tools/launch/installation.h"
#include "tools/system/files.h"

namespace vkgraft::tools::doctor {
namespace {

constexpr const char* kTopic = "self-test";
constexpr const char* kOurFault = "Do not use vkgraft on this GPU. Please report it, with this output.";

struct Sample {
  const char* name;
  bool draws;  // It takes the name of a PNG file to write.
};

constexpr Sample kSamples[] = {{"prefix_sum", false}, {"torus", true}, {"tiles", true}};

std::string sample_path(const Sample& sample) {
  const std::string installed = fmt::format("{}/libexec/vkgraft/sample_{}", installation_prefix(), sample.name);
  return exists(installed) ? installed : fmt::format("{}/bin/sample_{}", installation_prefix(), sample.name);
}

// RGBA, or nothing.
std::vector<uint8_t> read_picture(const std::string& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0) return {};
  image.format = PNG_FORMAT_RGBA;
  std::vector<uint8_t> bytes(PNG_IMAGE_SIZE(image));
  if (png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr) == 0) return {};
  return bytes;
}

// Two compilers round differently, which moves a colour by a step or two, and now and then an edge by a sample.
std::string picture_difference(const std::string& first_path, const std::string& second_path) {
  constexpr int kRounding = 2;
  constexpr size_t kOneOutlierIn = 1000;
  const std::vector<uint8_t> first = read_picture(first_path);
  const std::vector<uint8_t> second = read_picture(second_path);
  if (first.empty() || first.size() != second.size()) return "a picture is missing or has the wrong size";
  size_t outliers = 0;
  for (size_t i = 0; i < first.size(); ++i) outliers += std::abs(first[i] - second[i]) > kRounding;
  if (outliers * kOneOutlierIn <= first.size()) return "";
  return fmt::format("{} of the pictures' {} colour values differ", outliers, first.size());
}

// A result proves nothing about vkgraft unless its code made it.
std::string why_not_ours(const store::Log& log, const store::Pairing& pairing) {
  if (log.runs.empty() || log.pipelines.empty()) return "the layer saw no pipeline";
  if (log.runs.front().gpu != pairing.gpu) {
    return "the sample chose " + log.runs.front().gpu + "; set VK_DRIVER_FILES to RADV's manifest";
  }
  for (const store::PipelineRecord& pipeline : log.pipelines) {
    if (pipeline.compiler == store::Compiler::vkgraft || pipeline.shaders.empty()) continue;
    return "the driver compiled a pipeline: " + (pipeline.fallback.empty() ? "the settings say so" : pipeline.fallback);
  }
  return "";
}

bool test_sample(const Sample& sample, const UsableGpu& gpu, unsigned timeout_seconds, Findings& findings) {
  const TempDir folder;
  const auto run = [&](const char* variable, const char* picture) {
    Trial trial{{sample_path(sample)}, {{variable, "1"}, {"MESA_VK_DEVICE_SELECT", gpu.ids + "!"}}, timeout_seconds};
    if (sample.draws) trial.command.push_back(folder.file(picture));
    return run_trial(trial);
  };
  const auto fail = [&](const char* what, const std::string& detail, const char* remedy) {
    findings.fault(kTopic, fmt::format("{} {}: {}", sample.name, what, detail), remedy);
    return false;
  };

  const Outcome drivers = run(store::kDisableVariable, "driver.png");
  if (!drivers.failure.empty()) {
    return fail("fails without vkgraft", drivers.failure,
                "Look to the driver or the installation, or raise --timeout.");
  }
  const Outcome ours = run(store::kTrialVariable, "vkgraft.png");
  if (!ours.failure.empty()) return fail("fails with vkgraft's code", ours.failure, kOurFault);
  if (const std::string reason = why_not_ours(ours.log, gpu.pairing); !reason.empty()) {
    return fail("did not test vkgraft", reason, "");
  }
  const std::string difference = sample.draws
                                     ? picture_difference(folder.file("driver.png"), folder.file("vkgraft.png"))
                                 : ours.out == drivers.out ? ""
                                                           : ours.out;
  if (!difference.empty()) return fail("gives another result with vkgraft's code", difference, kOurFault);
  findings.fine(kTopic,
                fmt::format("{}: both compilers give the same {}", sample.name, sample.draws ? "picture" : "numbers"));
  return true;
}

}  // namespace

bool self_test(const UsableGpu& gpu, unsigned timeout_seconds, Findings& findings) {
  return std::all_of(std::begin(kSamples), std::end(kSamples),
                     [&](const Sample& sample) { return test_sample(sample, gpu, timeout_seconds, findings); });
}

}  // namespace vkgraft::tools::doctor
