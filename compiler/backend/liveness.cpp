#include "compiler/backend/liveness.h"

#include <algorithm>
#include <optional>

#include "compiler/backend/flow_graph.h"

namespace vkgraft::backend {
namespace {

// Holes in a life this long seldom matter, and finding them takes time in proportion to it.
constexpr uint32_t kLongLifeBlocks = 200;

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
    const std::span<const Access> accesses = list_accesses(id);
    const FlowGraph& graph = program_.virtuals[id].lives_per_lane() ? of_lanes_ : of_wave_;
    mark_ = id + 1;
    // No path on which it is needed comes from before its first write. The wave's shortcuts only seem to.
    first_block_ = result_.block_at(accesses.front().gap());
    last_block_ = result_.block_at(accesses.back().gap());
    if (first_block_ == last_block_) return add_block(accesses, kNone, kNone);
    if (result_.is_written_once(id) && accesses.front().writes() && add_unbroken_life(accesses, graph)) return;
    uint32_t previous = kNone;
    for (const Access access : accesses) {
      const uint32_t block = result_.block_at(access.gap());
      if (access.writes()) marks_[block].written = mark_;
      if (!access.writes() && block != previous) make_live_in(block);
      previous = block;
    }
    spread(graph);
    add_segments(accesses);
  }

 private:
  struct Marks {
    uint32_t written = 0;
    uint32_t live_in = 0;
    uint32_t live_out = 0;
  };

  std::span<const Access> list_accesses(VirtualId id) {
    accesses_.clear();
    for (uint32_t at = result_.lives_[id].last_link; at != 0; at = result_.links_[at].previous)
      accesses_.push_back(result_.links_[at].access);
    std::reverse(accesses_.begin(), accesses_.end());
    return accesses_;
  }

  // One segment from the write to the last read, or to the end of the loops that repeat it.
  bool add_unbroken_life(std::span<const Access> accesses, const FlowGraph& graph) {
    const uint32_t loop_end = loops_.end_around(last_block_, first_block_);
    const uint32_t last = loop_end == kNone ? last_block_ : loop_end;
    const bool may_have_holes = graph.has_bypass(first_block_, last) || loops_.end_of_innermost(first_block_) < last;
    if (may_have_holes && last - first_block_ <= kLongLifeBlocks) return false;
    result_.add_segment(accesses.front().gap(),
                        loop_end == kNone ? accesses.back().end() : last_gap(program_, loop_end) + 1);
    return true;
  }

  void make_live_in(uint32_t block) {
    if (block == first_block_ || marks_[block].live_in == mark_) return;
    marks_[block].live_in = mark_;
    work_.push_back(block);
  }

  void spread(const FlowGraph& graph) {
    while (!work_.empty()) {
      const uint32_t block = work_.back();
      work_.pop_back();
      for (const uint32_t from : graph.predecessors(block)) {
        if (from < first_block_) continue;
        marks_[from].live_out = mark_;
        last_block_ = std::max(last_block_, from);
        if (marks_[from].written != mark_) make_live_in(from);
      }
    }
  }

  void add_segments(std::span<const Access> accesses) {
    uint32_t passed = first_block_;
    while (!accesses.empty()) {
      const uint32_t block = result_.block_at(accesses.front().gap());
      add_unaccessed_blocks(passed, block);
      const uint32_t last = last_gap(program_, block);
      size_t count = 0;
      while (count < accesses.size() && accesses[count].gap() <= last) ++count;
      add_block(accesses.first(count), marks_[block].live_in == mark_ ? first_gap(program_, block) : kNone,
                marks_[block].live_out == mark_ ? last + 1 : kNone);
      accesses = accesses.subspan(count);
      passed = block + 1;
    }
    add_unaccessed_blocks(passed, last_block_ + 1);
  }

  // In those, a register that is live on entry is live throughout.
  void add_unaccessed_blocks(uint32_t begin, uint32_t end) {
    const auto is_live = [mark = mark_](const Marks& marks) { return marks.live_in == mark; };
    const Marks* const all = marks_.data();
    for (const Marks* run = all + begin; (run = std::find_if(run, all + end, is_live)) != all + end;) {
      const uint32_t first = run - all;
      run = std::find_if_not(run, all + end, is_live);
      result_.add_segment(first_gap(program_, first), last_gap(program_, run - all - 1) + 1);
    }
  }

  void add_block(std::span<const Access> accesses, uint32_t live_from, uint32_t live_until) {
    uint32_t begin = live_from;
    uint32_t end = live_from;
    for (const Access access : accesses) {
      if (access.writes()) {
        if (begin != kNone) result_.add_segment(begin, end);
        begin = access.gap();
      } else if (begin == kNone) {
        begin = access.gap() - 1;
      }
      end = access.end();
    }
    if (begin != kNone) result_.add_segment(begin, live_until != kNone ? live_until : end);
  }

  const Program& program_;
  Liveness& result_;
  FlowGraph of_wave_;
  FlowGraph of_lanes_;
  Loops loops_;
  std::vector<Marks> marks_;
  std::vector<Access> accesses_;
  std::vector<uint32_t> work_;
  uint32_t mark_ = 0;
  uint32_t first_block_ = 0;
  uint32_t last_block_ = 0;
};

Liveness::Liveness(const Program& program) : lives_(program.virtuals.size() + 1) {
  block_at_.reserve(program.instructions.size() + program.blocks.size());
  for (uint32_t b = 0; b < program.blocks.size(); ++b) block_at_.resize(last_gap(program, b) + 1, b);
  note_accesses(program);

  std::vector<const WholeWaveRange*> whole_wave(program.whole_wave.empty() ? 0 : program.virtuals.size());
  for (const WholeWaveRange& range : program.whole_wave) {
    std::fill_n(whole_wave.begin() + range.registers.value, range.registers.dwords, &range);
  }
  std::optional<Walker> walker;
  segments_.reserve(program.virtuals.size());
  for (VirtualId id = 0; id < lives_.size(); ++id) {
    Life& life = lives_[id];
    life.first_segment = first_open_segment_ = segments_.size();
    if (!life.is_local() && life.last_link == 0) continue;
    if (!whole_wave.empty() && whole_wave[id] != nullptr) {
      add_segment(first_gap(program, whole_wave[id]->first_block), last_gap(program, whole_wave[id]->last_block) + 1);
      life.written = 0;
      life.writes = 2;
    } else if (life.is_local()) {
      segments_.push_back({life.written, life.last.end()});
    } else {
      (walker ? *walker : walker.emplace(program, *this)).walk(id);
    }
  }
}

void Liveness::note_accesses(const Program& program) {
  Life* const lives = lives_.data();
  for (uint32_t b = 0; b < program.blocks.size(); ++b) {
    const uint32_t top = first_gap(program, b);
    const auto read = [&](VirtualId id, Access access) {
      if (lives[id].written <= top) return link(lives[id], access);
      lives[id].last = access;
    };
    const auto write = [&](VirtualId id, Access access) {
      if (lives[id].last.gap() != 0) return link(lives[id], access);
      lives[id] = {.written = access.gap(), .last = access, .writes = 1};
    };
    for_each_access(program, b, read, write);
  }
}

// Of a register's reads while it was local, only the last matters.
void Liveness::link(Life& life, Access access) {
  const auto append = [&](Access next) {
    links_.push_back({next, life.last_link});
    life.last_link = links_.size() - 1;
  };
  if (life.is_local()) {
    append(Access(life.written, Access::Kind::write));
    if (!life.last.writes()) append(life.last);
    life.written = 0;
  }
  append(life.last = access);
  if (access.writes() && life.writes < 2) ++life.writes;
}

void Liveness::add_segment(uint32_t begin, uint32_t end) {
  if (segments_.size() > first_open_segment_ && segments_.back().end >= begin) {
    segments_.back().end = std::max(segments_.back().end, end);
  } else {
    segments_.push_back({begin, end});
  }
}

bool Liveness::has_segment_at(VirtualId id, uint32_t gap) const {
  const std::span<const Segment> own = segments(id);
  const auto next = std::partition_point(own.begin(), own.end(), [&](Segment s) { return s.end <= gap; });
  return next != own.end() && next->begin <= gap;
}

std::vector<Pressure> Liveness::measure_pressure(const Program& program) const {
  std::vector<Pressure> pressure(gap_count() + 1);
  for (VirtualId id = 0; id < program.virtuals.size(); ++id) {
    int Pressure::*const file = program.virtuals[id].is_vector ? &Pressure::vectors : &Pressure::scalars;
    for (const Segment segment : segments(id)) {
      ++(pressure[segment.begin].*file);
      --(pressure[segment.end].*file);
    }
  }
  Pressure sum;
  for (Pressure& in_gap : pressure) in_gap = sum = {sum.scalars + in_gap.scalars, sum.vectors + in_gap.vectors};
  return pressure;
}

Pressure peak_of(std::span<const Pressure> pressure) {
  Pressure peak;
  for (const Pressure in_gap : pressure)
    peak = {std::max(peak.scalars, in_gap.scalars), std::max(peak.vectors, in_gap.vectors)};
  return peak;
}

}  // namespace vkgraft::backend
