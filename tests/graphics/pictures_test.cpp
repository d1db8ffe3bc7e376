// Whole programs, through to the PNG files that users look at.
#include <gtest/gtest.h>
#include <png.h>

#include <cstdlib>
#include <set>

#include "tests/harness/pairing.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

using Arguments = std::vector<std::string>;
using Picture = std::vector<uint8_t>;

const Arguments kLavapipe = {"run", "--gpu", "lavapipe", "--no-layer"};
const Arguments kAco = {"run", "--gpu", "navi21", "--no-layer"};

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Picture read_png(const std::string& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0) throw std::runtime_error(path + ": " + image.message);
  image.format = PNG_FORMAT_RGB;
  Picture picture(PNG_IMAGE_SIZE(image));
  png_image_finish_read(&image, nullptr, picture.data(), 0, nullptr);
  return picture;
}

// The share of channels that are more than `steps` out of 255 apart.
double share_beyond(const Picture& first, const Picture& second, int steps) {
  if (first.size() != second.size()) return 1;
  size_t count = 0;
  for (size_t i = 0; i < first.size(); ++i) count += std::abs(first[i] - second[i]) > steps;
  return static_cast<double>(count) / static_cast<double>(first.size());
}

class Pictures : public testing::Test {
 protected:
  Picture draw(const Arguments& arguments) const {
    const ProcessResult result = run_vkgraft(arguments, {.environment = {x_server_.variable()}});
    EXPECT_EQ(result.status, 0) << result.err;
    Picture picture = read_png(file_);
    std::remove(file_.c_str());
    return picture;
  }

  void expect_alike_three_ways(const Arguments& program, const Pairing& pairing = chosen_pairing()) const {
    const std::string log = folder_.path() + "/log.jsonl";
    const Arguments run = Arguments{"run"} + pairing.options();
    const Picture ours = draw(run + Arguments{"--log", log} + program);
    EXPECT_NE(read_file(log).find(R"("compiler":"vkgraft")"), std::string::npos);
    EXPECT_EQ(read_file(log).find(R"("compiler":"driver")"), std::string::npos);
    EXPECT_GT(std::set(ours.begin(), ours.end()).size(), 100u);
    EXPECT_EQ(share_beyond(ours, draw(run + Arguments{"--no-layer"} + program), 1), 0);
    EXPECT_LT(share_beyond(ours, draw(kLavapipe + program), 2), 0.0005);
  }

  Arguments cube(const std::string& frames) const { return {"--screenshot", file_, "--", "vkcube", "--c", frames}; }

  Xvfb x_server_;
  TempDir folder_;
  std::string file_ = folder_.path() + "/picture.png";
};

class Vkcube : public Pictures, public testing::WithParamInterface<Pairing> {};

TEST_P(Vkcube, IsAlikeThreeWays) { expect_alike_three_ways(cube("2"), GetParam()); }

INSTANTIATE_TEST_SUITE_P(, Vkcube, testing::ValuesIn(all_pairings()), testing::PrintToStringParamName());

TEST_F(Pictures, Torus) { expect_alike_three_ways({"--", build_dir() + "/bin/sample_torus", file_}); }

TEST_F(Pictures, TheScreenshotIsOfTheLastFrame) {
  EXPECT_GT(share_beyond(draw(kAco + cube("1")), draw(kAco + cube("3")), 2), 0.01);
}

TEST_F(Pictures, AScreenshotNeedsItsFolder) {
  const ProcessResult result =
      run_vkgraft(kAco + Arguments{"--screenshot", folder_.path() + "/none/a.png", "--", "true"});
  EXPECT_NE(result.status, 0);
  EXPECT_NE(result.err.find("/none is missing"), std::string::npos) << result.err;
}

}  // namespace
}  // namespace vkgraft::test
