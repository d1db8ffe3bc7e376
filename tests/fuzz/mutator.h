#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <string>

namespace vkgraft::fuzz {

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  uint64_t below(uint64_t bound) { return bound == 0 ? 0 : random_() % bound; }
  bool one_in(uint64_t count) { return below(count) == 0; }
  auto any_of(const auto& choices) { return choices[below(std::size(choices))]; }

  // At or next to a power of two, where limits lie and sums overflow.
  uint64_t edge(unsigned bits) { return (one_in(8) ? 0 : uint64_t{1} << below(bits)) + below(3) - 1; }

 private:
  std::mt19937_64 random_;
};

class Mutator : public Dice {
 public:
  using ChangeBytes = void (*)(std::string& bytes);

  // libFuzzer brings its own way to change bytes, which knows what the reader compared them with.
  explicit Mutator(uint32_t seed, ChangeBytes change = nullptr) : Dice(seed), change_(change) {}

  void change_bytes(std::string& bytes);
  // Replaces, drops or repeats one value. It serves for CSV too.
  void change_json(std::string& text);

 private:
  ChangeBytes change_;
};

}  // namespace vkgraft::fuzz
