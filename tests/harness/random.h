#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace vkgraft::test {

// The same numbers with every standard library, which its distributions do not promise.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  uint32_t word() { return engine_(); }
  uint32_t below(size_t limit) { return word() % limit; }
  uint32_t between(uint32_t low, uint32_t high) { return low + below(high - low + 1); }
  bool chance(uint32_t percent) { return below(100) < percent; }
  template <typename List>
  const auto& pick(const List& list) {
    return list[below(std::size(list))];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace vkgraft::test
