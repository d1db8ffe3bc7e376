#include "compiler/backend/liveness.h"

#include <algorithm>
#include <numeric>

namespace vkgraft::backend {
namespace {

class Predecessors {
 public:
  Predecessors(const Program& program, bool of_lanes) : first_(program.blocks.size() + 2) {
    const auto for_each_edge = [&](auto visit) {
      for (uint32_t b = 0; b < program.blocks.size(); ++b) {
        for (const uint32_t to : of_lanes ? program.blocks[b].lane_successors : program.blocks[b].wave_successors) {
          if (to != kNone) visit(b, to);
        }
      }
    };
    for_each_edge([&](uint32_t, uint32_t to) { ++first_[to + 2]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    blocks_.resize(first_.back());
    for_each_edge([&](uint32_t from, uint32_t to) { blocks_[first_[to + 1]++] = from; });
  }

  std::span<const uint32_t> of(uint32_t block) const {
    return {blocks_.data() + first_[block], blocks_.data() + first_[block + 1]};
  }

 private:
  std::vector<uint32_t> first_;
  std::vector<uint32_t> blocks_;
};

// A loop is the blocks from the target of a backward branch to that branch.
class Loops {
 public:
  explicit Loops(const Program& program) : innermost_(program.blocks.size(), kNone), loops_(program.blocks.size()) {
    uint32_t open = kNone;
    for (uint32_t b = program.blocks.size(); b-- > 0;) {
      if (const uint32_t top = program.blocks[b].wave_successors[1]; top <= b) {
        loops_[top] = {b, open};
        open = top;
      }
      innermost_[b] = open;
      while (open == b) open = loops_[b].outer;
    }
  }

  // The last block of the loops that hold `block` but begin after `after`, or kNone.
  uint32_t end_around(uint32_t block, uint32_t after) const {
    uint32_t last = kNone;
    for (uint32_t top = innermost_[block]; top != kNone && top > after; top = loops_[top].outer)
      last = loops_[top].last;
    return last;
  }

 private:
  struct Loop {
    uint32_t last = 0;
    uint32_t outer = kNone;
  };

  std::vector<uint32_t> innermost_;
  std::vector<Loop> loops_;  // By their first block.
};

// Holes in a life this long seldom matter, and finding them takes time in proportion to it.
constexpr uint32_t kLongLifeBlocks = 200;

// A wave64 vector instruction runs in two passes, and the first may not overwrite a scalar that the second reads.
bool rereads_scalars(const Program& program, const Instruction& instruction) {
  if (program.wave_size != 64 || !isa::is_valu(instruction.info().format) || instruction.definition_count == 0)
    return false;
  const Operand last = program.definitions(instruction).back();
  return last.is_scalar() && last.dwords == 2;
}

}  // namespace

// Follows one register at a time from its reads back to its writes. Marks hold the register's number plus one.
class Liveness::Walker {
 public:
  Walker(const Program& program, Liveness& result)
      : program_(program),
        result_(result),
        of_wave_(program, false),
        of_lanes_(program, true),
        loops_(program),
        marks_(program.blocks.size()) {}

  void walk(VirtualId id) {
    const std::span<const Access> accesses = result_.accesses(id);
    mark_ = id + 1;
    // No path on which it is needed comes from before its first write. The wave's shortcuts only seem to.
    first_block_ = result_.block_at(accesses.front().gap);
    last_block_ = result_.block_at(accesses.back().gap);
    if (result_.is_written_once(id) && add_long_life(accesses)) return;
    uint32_t previous = kNone;
    for (const Access access : accesses) {
      const uint32_t block = result_.block_at(access.gap);
      if (access.writes != 0) marks_[block].written = mark_;
      if (access.writes == 0 && block != previous) make_live_in(block);
      previous = block;
    }
    spread(program_.virtuals[id].lives_per_lane() ? of_lanes_ : of_wave_);
    add_segments(accesses);
  }

 private:
  struct Marks {
    uint32_t written = 0;
    uint32_t live_in = 0;
    uint32_t live_out = 0;
  };

  // One segment from the write to the last read, or to the end of the loops that repeat it.
  bool add_long_life(std::span<const Access> accesses) {
    const uint32_t loop_end = loops_.end_around(last_block_, first_block_);
    if ((loop_end == kNone ? last_block_ : loop_end) - first_block_ <= kLongLifeBlocks) return false;
    const Access read = accesses.back();
    result_.add_segment(accesses.front().gap,
                        loop_end == kNone ? read.gap + read.outlasts_result : last_gap(program_, loop_end) + 1);
    return true;
  }

  void make_live_in(uint32_t block) {
    if (block == first_block_ || marks_[block].live_in == mark_) return;
    marks_[block].live_in = mark_;
    work_.push_back(block);
  }

  void spread(const Predecessors& predecessors) {
    while (!work_.empty()) {
      const uint32_t block = work_.back();
      work_.pop_back();
      for (const uint32_t from : predecessors.of(block)) {
        if (from < first_block_) continue;
        marks_[from].live_out = mark_;
        last_block_ = std::max(last_block_, from);
        if (marks_[from].written != mark_) make_live_in(from);
      }
    }
  }

  void add_segments(std::span<const Access> accesses) {
    const auto lives_through = [&](uint32_t block) {
      return marks_[block].live_in == mark_ && marks_[block].live_out == mark_;
    };
    for (uint32_t block = first_block_; block <= last_block_; ++block) {
      const uint32_t next_accessed = accesses.empty() ? last_block_ + 1 : result_.block_at(accesses.front().gap);
      if (block < next_accessed) {
        const uint32_t first = block;
        while (block < next_accessed && lives_through(block)) ++block;
        if (block != first) result_.add_segment(first_gap(program_, first), last_gap(program_, --block) + 1);
        continue;
      }
      const uint32_t last = last_gap(program_, block);
      size_t count = 0;
      while (count < accesses.size() && accesses[count].gap <= last) ++count;
      result_.add_block(accesses.first(count), marks_[block].live_in == mark_ ? first_gap(program_, block) : kNone,
                        marks_[block].live_out == mark_ ? last + 1 : kNone);
      accesses = accesses.subspan(count);
    }
  }

  const Program& program_;
  Liveness& result_;
  Predecessors of_wave_;
  Predecessors of_lanes_;
  Loops loops_;
  std::vector<Marks> marks_;
  std::vector<uint32_t> work_;
  uint32_t mark_ = 0;
  uint32_t first_block_ = 0;
  uint32_t last_block_ = 0;
};

Liveness::Liveness(const Program& program) {
  block_at_.reserve(program.instructions.size() + program.blocks.size());
  for (uint32_t b = 0; b < program.blocks.size(); ++b) block_at_.resize(last_gap(program, b) + 1, b);
  list_accesses(program);

  std::vector<const WholeWaveRange*> whole_wave(program.whole_wave.empty() ? 0 : program.virtuals.size());
  for (const WholeWaveRange& range : program.whole_wave) {
    std::fill_n(whole_wave.begin() + range.registers.value, range.registers.dwords, &range);
  }
  Walker walker(program, *this);
  segments_.reserve(program.virtuals.size());
  first_segment_.reserve(program.virtuals.size() + 1);
  for (VirtualId id = 0; id < program.virtuals.size(); ++id) {
    first_segment_.push_back(segments_.size());
    const std::span<const Access> own = accesses(id);
    if (own.empty()) continue;
    if (!whole_wave.empty() && whole_wave[id] != nullptr) {
      add_segment(first_gap(program, whole_wave[id]->first_block), last_gap(program, whole_wave[id]->last_block) + 1);
      written_once_[id] = 0;
    } else if (block_at(own.front().gap) == block_at(own.back().gap)) {
      add_block(own, kNone, kNone);
    } else {
      walker.walk(id);
    }
  }
  first_segment_.push_back(segments_.size());
}

void Liveness::list_accesses(const Program& program) {
  first_access_.resize(program.virtuals.size() + 2);
  written_once_.resize(program.virtuals.size());
  for (const Instruction& instruction : program.instructions) {
    program.for_each_read(instruction, [&](VirtualId id) { ++first_access_[id + 2]; });
    program.for_each_write(instruction, [&](VirtualId id) {
      ++first_access_[id + 2];
      written_once_[id] = std::min(written_once_[id] + 1, 2);
    });
  }
  for (uint8_t& writes : written_once_) writes &= 1;
  std::partial_sum(first_access_.begin(), first_access_.end(), first_access_.begin());
  accesses_.resize(first_access_.back());
  for (uint32_t b = 0; b < program.blocks.size(); ++b) {
    for (uint32_t i = program.blocks[b].begin; i < program.blocks[b].end; ++i) {
      const Instruction& instruction = program.instructions[i];
      const uint32_t gap = gap_after(i, b);
      const bool rereads = rereads_scalars(program, instruction);
      program.for_each_read(instruction, [&](VirtualId id) {
        accesses_[first_access_[id + 1]++] = {gap, 0, rereads && !program.virtuals[id].is_vector};
      });
      program.for_each_write(instruction, [&](VirtualId id) { accesses_[first_access_[id + 1]++] = {gap, 1, 0}; });
    }
  }
}

void Liveness::add_segment(uint32_t begin, uint32_t end) {
  if (segments_.size() > first_segment_.back() && segments_.back().end >= begin) {
    segments_.back().end = std::max(segments_.back().end, end);
  } else {
    segments_.push_back({begin, end});
  }
}

void Liveness::add_block(std::span<const Access> accesses, uint32_t live_from, uint32_t live_until) {
  uint32_t begin = live_from;
  uint32_t end = live_from;
  for (const Access access : accesses) {
    if (access.writes != 0) {
      if (begin != kNone) add_segment(begin, end);
      begin = access.gap;
      end = begin + 1;
    } else {
      if (begin == kNone) begin = end = access.gap - 1;
      end = std::max<uint32_t>(end, access.gap + access.outlasts_result);
    }
  }
  if (begin != kNone) add_segment(begin, live_until != kNone ? live_until : end);
}

bool Liveness::is_live(VirtualId id, uint32_t gap) const {
  const std::span<const Segment> own = segments(id);
  const auto next = std::partition_point(own.begin(), own.end(), [&](Segment s) { return s.end <= gap; });
  return next != own.end() && next->begin <= gap;
}

std::vector<int32_t> measure_pressure(const Program& program, const Liveness& liveness, bool of_vectors) {
  std::vector<int32_t> pressure(liveness.gap_count() + 1);
  for (VirtualId id = 0; id < program.virtuals.size(); ++id) {
    if (program.virtuals[id].is_vector != of_vectors) continue;
    for (const Segment segment : liveness.segments(id)) {
      ++pressure[segment.begin];
      --pressure[segment.end];
    }
  }
  std::partial_sum(pressure.begin(), pressure.end(), pressure.begin());
  return pressure;
}

}  // namespace vkgraft::backend
