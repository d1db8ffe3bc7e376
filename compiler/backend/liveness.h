#pragma once

#include <span>
#include <vector>

#include "compiler/backend/accesses.h"
#include "compiler/ir/zeroed_array.h"

namespace vkgraft::backend {

// The gaps from `begin` up to, but not including, `end`.
struct Segment {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// Registers of both files.
struct Pressure {
  int scalars = 0;
  int vectors = 0;
};

// Where each virtual register holds a value that is still needed.
class Liveness {
 public:
  explicit Liveness(const Program& program);

  uint32_t gap_count() const { return block_at_.size(); }
  uint32_t block_at(uint32_t gap) const { return block_at_[gap]; }
  // In order.
  std::span<const Segment> segments(VirtualId id) const {
    return {segments_.data() + lives_[id].first_segment, segments_.data() + lives_[id + 1].first_segment};
  }
  bool is_live(VirtualId id, uint32_t gap) const {
    const Life& life = lives_[id];
    return life.is_local() ? life.written <= gap && gap < life.last.end() : has_segment_at(id, gap);
  }
  bool is_written_once(VirtualId id) const { return lives_[id].writes == 1; }

  // How many registers are live in each gap.
  std::vector<Pressure> measure_pressure(const Program& program) const;

 private:
  // Most registers are local: written once, and read only later in that block. The others get a list of accesses.
  struct Life {
    uint32_t written = 0;  // The gap, while it is local.
    Access last;
    uint32_t first_segment = 0;
    uint32_t writes : 2 = 0;  // Up to two.
    uint32_t last_link : 30 = 0;

    bool is_local() const { return written != 0; }
  };
  struct Link {
    Access access;
    uint32_t previous = 0;
  };

  class Walker;
  void note_accesses(const Program& program);
  void link(Life& life, Access access);
  void add_segment(uint32_t begin, uint32_t end);
  bool has_segment_at(VirtualId id, uint32_t gap) const;

  std::vector<uint32_t> block_at_;
  ir::ZeroedArray<Life> lives_;
  std::vector<Link> links_ = {Link{}};  // The first ends every list.
  std::vector<Segment> segments_;
  uint32_t first_open_segment_ = 0;
};

Pressure peak_of(std::span<const Pressure> pressure);

}  // namespace vkgraft::backend
