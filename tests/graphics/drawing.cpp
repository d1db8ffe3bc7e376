#include "tests/graphics/drawing.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

constexpr const char* kSwiftShader = "/usr/lib/chromium/vk_swiftshader_icd.json";
constexpr unsigned kDifferencesShown = 3;

Drawing draw(Arguments options, const Arguments& what, Arguments environment) {
  options.insert(options.begin(), "run");
  options.insert(options.end(), {"--", build_dir() + "/tests/bin/draw_scenes"});
  options.insert(options.end(), what.begin(), what.end());
  environment.emplace_back("VKGRAFT_SIM_ON_FAULT=continue");
  const ProcessResult process = run_vkgraft(options, {.environment = environment});
  EXPECT_EQ(process.status, 0) << process.err;

  Drawing drawing;
  for (size_t offset = 0; offset + sizeof(Result) <= process.out.size();) {
    Drawing::Item item;
    std::memcpy(&item.result, &process.out[offset], sizeof(Result));
    offset += sizeof(Result);
    const size_t bytes = item.result.count * sizeof(double);
    if (bytes > process.out.size() - offset) break;
    item.values.resize(item.result.count);
    std::memcpy(item.values.data(), &process.out[offset], bytes);
    offset += bytes;
    drawing.items.push_back(std::move(item));
  }
  return drawing;
}

bool is_close(double expected, double actual, double error) {
  if (expected == actual || (std::isnan(expected) && std::isnan(actual))) return true;
  return std::isfinite(expected) && std::abs(expected - actual) <= error * std::fmax(std::abs(expected), 1);
}

void expect_alike(const Drawing::Item& reference, const Drawing::Item& item, Tolerance tolerance) {
  const Result& result = reference.result;
  ASSERT_EQ(result.count, item.result.count) << result.label;
  const double *expected = reference.values.data(), *actual = item.values.data();
  size_t differences = 0;
  std::ostringstream examples;
  for (size_t i = 0; i < result.count; ++i) {
    if (is_close(expected[i], actual[i], tolerance.error) || ++differences > kDifferencesShown) continue;
    const size_t texel = i / result.channels;
    examples << "\n  (" << texel % result.width << ", " << texel / result.width << ")[" << i % result.channels
             << "] is " << actual[i] << ", not " << expected[i];
  }
  if (static_cast<double>(differences) > tolerance.outliers * static_cast<double>(result.count)) {
    ADD_FAILURE() << result.label << ": " << differences << " of " << result.count << " values differ"
                  << examples.str();
  }
}

}  // namespace

Drawing draw_with_lavapipe(const Arguments& what) { return draw({"--gpu", "lavapipe", "--no-layer"}, what, {}); }

Drawing draw_with_swiftshader(const Arguments& what) {
  EXPECT_TRUE(exists(kSwiftShader)) << "SwiftShader is missing: run scripts/setup";
  Arguments guarded = what;
  guarded.insert(guarded.begin(), "--guard-stores");
  return draw({"--no-layer"}, guarded, {std::string("VK_DRIVER_FILES=") + kSwiftShader});
}

Drawing draw_with_aco(const Arguments& what, const Arguments& environment, const Pairing& pairing) {
  Arguments options = pairing.options();
  options.emplace_back("--no-layer");
  return draw(options, what, environment);
}

Drawing draw_with_vkgraft(const Arguments& what, const Arguments& options, Arguments environment) {
  const TempDir folder;
  const std::string log = folder.path() + "/log.jsonl";
  Arguments all = options;
  all.insert(all.end(), {"--no-cache", "--log", log});
  environment.emplace_back("VKGRAFT_OPTIONS=validate");
  Drawing drawing = draw(all, what, std::move(environment));

  unsigned pipelines = 0;
  std::istringstream records(exists(log) ? read_file(log) : "");
  for (std::string record; std::getline(records, record);) {
    const bool has_code = record.find(R"("stages":[{)") != std::string::npos;
    if (record.find(R"("type":"pipeline")") == std::string::npos) continue;
    if (record.find(R"("compiler":"vkgraft")") != std::string::npos) {
      ++pipelines;
    } else if (has_code || record.find(R"("fallback":null)") == std::string::npos) {
      ADD_FAILURE() << "the driver compiled a pipeline: " << record.substr(0, 400);
    }
  }
  EXPECT_GT(pipelines, 0u);
  return drawing;
}

void expect_alike(const Drawing& reference, const Drawing& drawing, const Tolerance* tolerance) {
  ASSERT_FALSE(reference.items.empty());
  ASSERT_EQ(reference.items.size(), drawing.items.size());
  for (size_t i = 0; i < reference.items.size(); ++i) {
    const Drawing::Item& item = reference.items[i];
    expect_alike(item, drawing.items[i], tolerance != nullptr ? *tolerance : item.result.tolerance);
  }
}

}  // namespace vkgraft::test
