#pragma once

#include <array>
#include <bit>
#include <vector>

#include "compiler/backend/liveness.h"

namespace vkgraft::backend {

// A bit for each register of one file.
class RegisterSet {
 public:
  static constexpr unsigned kSize = 256;

  bool contains(unsigned reg) const { return (words_[reg / 64] >> reg % 64 & 1) != 0; }
  void insert(unsigned reg) { words_[reg / 64] |= uint64_t{1} << reg % 64; }

  RegisterSet& operator|=(const RegisterSet& other) {
    for (unsigned i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }

  // Each register's bit moves to the register so many below it.
  RegisterSet shifted_down(unsigned distance) const {
    if (distance == 0) return *this;
    RegisterSet result;
    const unsigned bits = distance % 64;
    for (unsigned to = 0, from = distance / 64; from < words_.size(); ++to, ++from) {
      result.words_[to] = words_[from] >> bits;
      if (bits != 0 && from + 1 < words_.size()) result.words_[to] |= words_[from + 1] << (64 - bits);
    }
    return result;
  }

  // The first that is missing among those whose bit is set in the repeated pattern, or kSize.
  unsigned first_missing(uint64_t pattern) const {
    for (unsigned i = 0; i < words_.size(); ++i) {
      if (const uint64_t missing = ~words_[i] & pattern; missing != 0) return i * 64 + std::countr_zero(missing);
    }
    return kSize;
  }

 private:
  std::array<uint64_t, kSize / 64> words_{};
};

// Which registers are taken when. Runs of gaps are summed up, so that long segments are quick.
class RegisterFile {
 public:
  explicit RegisterFile(uint32_t gaps) : in_gap_(gaps), runs_(gaps / kRun + 1) {}

  void add_taken(Segment segment, RegisterSet& taken) const {
    split(
        segment, [&](uint32_t run) { taken |= runs_[run].somewhere; },
        [&](uint32_t begin, uint32_t end) {
          RegisterSet found = runs_[begin / kRun].throughout;
          for (uint32_t gap = begin; gap < end; ++gap) found |= in_gap_[gap];
          taken |= found;
        });
  }

  void take(Segment segment, unsigned reg) {
    split(
        segment,
        [&](uint32_t run) {
          runs_[run].somewhere.insert(reg);
          runs_[run].throughout.insert(reg);
        },
        [&](uint32_t begin, uint32_t end) {
          runs_[begin / kRun].somewhere.insert(reg);
          for (uint32_t gap = begin; gap < end; ++gap) in_gap_[gap].insert(reg);
        });
  }

 private:
  static constexpr uint32_t kRun = 16;

  struct Run {
    RegisterSet somewhere;
    RegisterSet throughout;
  };

  template <typename Whole, typename Part>
  static void split(Segment segment, Whole whole, Part part) {
    for (uint32_t gap = segment.begin; gap < segment.end;) {
      const uint32_t stop = std::min((gap / kRun + 1) * kRun, segment.end);
      if (stop - gap == kRun) {
        whole(gap / kRun);
      } else {
        part(gap, stop);
      }
      gap = stop;
    }
  }

  std::vector<RegisterSet> in_gap_;
  std::vector<Run> runs_;
};

}  // namespace vkgraft::backend
