#pragma once

#include <vector>

#include "compiler/backend/liveness.h"

namespace vkgraft::backend {

// Which registers are taken when: a row for each register that has been used, with a bit for each gap.
class RegisterFile {
 public:
  // An odd length keeps the rows' words for one gap out of each other's cache sets.
  explicit RegisterFile(uint32_t gaps) : row_words_((gaps / kWordBits + 1) | 1) {}

  bool is_free(unsigned reg, Segment segment) const {
    if (reg >= rows_) return true;
    const uint64_t* row = &bits_[size_t{reg} * row_words_];
    return all_words(segment, [&](uint32_t word, uint64_t mask) { return (row[word] & mask) == 0; });
  }

  // The first of reg, reg + step and so on that is free at the segment's start. It rules out most registers quickly.
  unsigned first_candidate(unsigned reg, unsigned step, Segment segment) const {
    const uint32_t word = segment.begin / kWordBits;
    const uint64_t mask = from(segment.begin) & (word == (segment.end - 1) / kWordBits ? before(segment.end) : kAll);
    while (reg < rows_ && (bits_[size_t{reg} * row_words_ + word] & mask) != 0) reg += step;
    return reg;
  }

  void take(unsigned reg, Segment segment) {
    if (reg >= rows_) {
      rows_ = (reg / kRowsAtOnce + 1) * kRowsAtOnce;
      bits_.resize(size_t{rows_} * row_words_);
    }
    uint64_t* row = &bits_[size_t{reg} * row_words_];
    all_words(segment, [&](uint32_t word, uint64_t mask) {
      row[word] |= mask;
      return true;
    });
  }

 private:
  static constexpr uint32_t kWordBits = 64;
  static constexpr unsigned kRowsAtOnce = 32;
  static constexpr uint64_t kAll = ~uint64_t{0};

  static uint64_t from(uint32_t begin) { return kAll << begin % kWordBits; }
  static uint64_t before(uint32_t end) { return kAll >> -end % kWordBits; }

  // No segment is empty.
  template <typename Holds>
  static bool all_words(Segment segment, Holds holds) {
    uint64_t mask = from(segment.begin);
    const uint32_t last = (segment.end - 1) / kWordBits;
    for (uint32_t word = segment.begin / kWordBits; word < last; ++word, mask = kAll) {
      if (!holds(word, mask)) return false;
    }
    return holds(last, mask & before(segment.end));
  }

  uint32_t row_words_;
  unsigned rows_ = 0;
  std::vector<uint64_t> bits_;
};

}  // namespace vkgraft::backend
