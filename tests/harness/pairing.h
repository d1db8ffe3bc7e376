// A simulated GPU, and the release of the driver that runs on it.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <ostream>
#include <string>
#include <vector>

namespace vkgraft::test {

struct Pairing {
  // For `vkgraft run` and its relatives.
  std::vector<std::string> options() const { return {"--gpu", gpu, "--mesa", mesa}; }

  // As part of a test's name.
  std::string name() const {
    std::string text = gpu + "_" + mesa;
    std::replace(text.begin(), text.end(), '.', '_');
    return text;
  }

  std::string gpu, mesa;
  unsigned number = 0;  // Its place in all_pairings(), which picks its share of a test.
};

inline std::ostream& operator<<(std::ostream& out, const Pairing& pairing) { return out << pairing.name(); }

// Those of which the tests run a share.
inline std::vector<Pairing> all_pairings() {
  return {{"navi21", "25.0", 0},  {"navi21", "26.1", 1}, {"vangogh", "25.0", 2},
          {"vangogh", "26.1", 3}, {"navi31", "25.0", 4}, {"navi31", "26.1", 5}};
}

// What a test runs on unless it names a pairing. The variables TEST_GPU and TEST_MESA change it.
inline Pairing chosen_pairing(const char* default_gpu = "navi21") {
  const char* gpu = std::getenv("TEST_GPU");
  const char* mesa = std::getenv("TEST_MESA");
  return {gpu != nullptr ? gpu : default_gpu, mesa != nullptr ? mesa : "25.0"};
}

}  // namespace vkgraft::test
