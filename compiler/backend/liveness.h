#pragma once

#include <span>
#include <vector>

#include "compiler/backend/mir.h"

namespace vkgraft::backend {

// Positions are the gaps around instructions: each block has one before its first instruction, and one behind each.
constexpr uint32_t gap_after(uint32_t instruction, uint32_t block) { return instruction + block + 1; }
inline uint32_t first_gap(const Program& program, uint32_t block) { return program.blocks[block].begin + block; }
inline uint32_t last_gap(const Program& program, uint32_t block) { return program.blocks[block].end + block; }

// The gaps from `begin` up to, but not including, `end`.
struct Segment {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct Access {
  uint32_t gap : 30;  // The one behind the instruction.
  uint32_t writes : 1;
  uint32_t outlasts_result : 1;  // A read that the instruction may repeat after it has written.
};

// Where each virtual register holds a value that is still needed.
class Liveness {
 public:
  explicit Liveness(const Program& program);

  uint32_t gap_count() const { return block_at_.size(); }
  uint32_t block_at(uint32_t gap) const { return block_at_[gap]; }
  // Both in order.
  std::span<const Segment> segments(VirtualId id) const { return slice(segments_, first_segment_, id); }
  std::span<const Access> accesses(VirtualId id) const { return slice(accesses_, first_access_, id); }
  bool is_live(VirtualId id, uint32_t gap) const;
  bool is_written_once(VirtualId id) const { return written_once_[id] != 0; }

 private:
  template <typename T>
  static std::span<const T> slice(const std::vector<T>& all, const std::vector<uint32_t>& first, VirtualId id) {
    return {all.data() + first[id], all.data() + first[id + 1]};
  }

  class Walker;
  void list_accesses(const Program& program);
  void add_segment(uint32_t begin, uint32_t end);
  void add_block(std::span<const Access> accesses, uint32_t live_from, uint32_t live_until);

  std::vector<uint32_t> block_at_;
  std::vector<Access> accesses_;
  std::vector<uint32_t> first_access_;
  std::vector<Segment> segments_;
  std::vector<uint32_t> first_segment_;
  std::vector<uint8_t> written_once_;
};

// How many registers of one file are live in each gap.
std::vector<int32_t> measure_pressure(const Program& program, const Liveness& liveness, bool of_vectors);

}  // namespace vkgraft::backend
