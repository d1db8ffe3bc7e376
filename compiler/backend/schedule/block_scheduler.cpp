#include "compiler/backend/schedule/block_scheduler.h"

#include <algorithm>
#include <utility>

namespace vkgraft::backend {
namespace {

constexpr uint32_t kLatency[kFetchKinds] = {340, 40, 56};
// Addresses of the later kinds often come from the earlier ones' results, so from the end these go first.
constexpr Fetch kReleaseOrder[] = {Fetch::shared_memory, Fetch::vector_memory, Fetch::scalar_memory};

}  // namespace

BlockScheduler::BlockScheduler(Program& program, const Liveness& liveness)
    : program_(program),
      liveness_(liveness),
      graph_(program),
      registers_(program.virtuals.size()),
      waiting_(program.instructions.size()),
      ready_(program.instructions.size()),
      urgent_(program.instructions.size()),
      fillers_(program.instructions.size()),
      order_(program.instructions.size()) {}

void BlockScheduler::start_block(uint32_t block, Pressure at_end) {
  block_ = block;
  at_end_ = at_end;
  graph_.build(program_.blocks[block]);
}

BlockScheduler::Outcome BlockScheduler::run(Pressure budget) {
  budget_ = budget;
  reset();
  for (uint32_t end = graph_.size(); end > 0;) {
    uint32_t begin = end;
    while (begin > 0 && graph_[begin - 1].order != Order::fence) --begin;
    run_region(begin, end);
    if (begin > 0) place(--begin);
    end = begin;
  }
  return outcome_;
}

void BlockScheduler::apply() {
  const uint32_t begin = program_.blocks[block_].begin;
  given_.assign(program_.instructions_of(block_).begin(), program_.instructions_of(block_).end());
  Instruction* next = &program_.instructions[begin];
  for (uint32_t position = order_.size(); position-- > 0;) {
    const uint32_t unit = order_[position];
    const uint32_t end = graph_[unit + 1].first_instruction;
    for (uint32_t i = graph_[unit].first_instruction; i < end; ++i) *next++ = given_[i - begin];
  }
}

void BlockScheduler::reset() {
  pressure_ = at_end_;
  outcome_ = {at_end_};
  order_.clear();
  waiting_.clear();
  for (uint32_t unit = 0; unit < graph_.size(); ++unit) waiting_.push_back(graph_[unit].successor_count);
  const uint32_t gap = last_gap(program_, block_);
  for (const VirtualId id : graph_.registers()) {
    const Counts weight = program_.virtuals[id].is_vector ? Counts{1} << 32 : 1;
    registers_[id] = {weight, liveness_.is_live(id, gap) ? weight : 0};
  }
}

void BlockScheduler::run_region(uint32_t begin, uint32_t end) {
  in_region_ = true;
  for (uint32_t unit = begin; budget_.vectors != 0 && unit < end; ++unit)
    loads_to_come_ += graph_[unit].fetch == Fetch::vector_memory;
  for (uint32_t unit = end; unit-- > begin;) {
    if (waiting_[unit] == 0) make_ready(unit);
  }
  while (order_.size() < graph_.size() - begin) step();
  in_region_ = false;
  for (Queue& queue : queues_) {
    queue.held.clear();
    queue.next = 0;
  }
}

inline Pressure BlockScheduler::change_by(uint32_t unit) const {
  Counts change = 0;
  for (const VirtualId id : graph_.writes(unit)) change -= registers_[id].live;
  for (const VirtualId id : graph_.reads(unit)) change += registers_[id].weight - registers_[id].live;
  return split(change);
}

void BlockScheduler::make_ready(uint32_t unit) {
  const Fetch fetch = graph_[unit].fetch;
  if (fetch != Fetch::none && budget_.vectors != 0) {
    ++held_count_;
    loads_to_come_ -= fetch == Fetch::vector_memory;
    return queue_of(fetch).held.push_back({unit, outcome_.cycles + kLatency[static_cast<unsigned>(fetch)]});
  }
  if (!graph_[unit].awaits_load && keeps_fillers()) return fillers_.push_back(unit);
  enqueue(unit);
}

bool BlockScheduler::keeps_fillers() const {
  // A kept instruction's result is live from above the load to its reader, and the load needs registers too.
  constexpr Pressure kRoom = {.scalars = 16, .vectors = 8};
  return loads_to_come_ != 0 && queues_[static_cast<unsigned>(Fetch::vector_memory)].empty() &&
         pressure_.vectors + kRoom.vectors <= budget_.vectors && pressure_.scalars + kRoom.scalars <= budget_.scalars;
}

void BlockScheduler::enqueue(uint32_t unit) {
  const Pressure change = change_by(unit);
  const bool spares_scalars = change.scalars <= 0 || (change.vectors < 0 && pressure_.scalars < kScalarBudget / 2);
  if (change.vectors <= 0 && spares_scalars && graph_[unit].order < Order::ordered) return urgent_.push_back(unit);
  ready_.push_back(unit);
  std::push_heap(ready_.begin(), ready_.end());
}

void BlockScheduler::step() {
  if (!fillers_.empty() && (!keeps_fillers() || (urgent_.empty() && ready_.empty()))) {
    for (const uint32_t filler : fillers_) enqueue(filler);
    fillers_.clear();
  }
  if (!urgent_.empty()) return place(urgent_.pop_back());
  if (ready_.empty()) {
    const auto is_held = [&](Fetch fetch) { return !queue_of(fetch).empty(); };
    return release(*std::find_if(std::begin(kReleaseOrder), std::end(kReleaseOrder), is_held), true);
  }
  if (held_count_ != 0 && release_for(ready_[0])) return;
  std::pop_heap(ready_.begin(), ready_.end());
  place(ready_.pop_back());
}

// Places a load that need not or must not move above `next`, if there is one.
bool BlockScheduler::release_for(uint32_t next) {
  const Pressure change = change_by(next);
  for (const Fetch fetch : kReleaseOrder) {
    const Queue& queue = queue_of(fetch);
    if (queue.empty()) continue;
    const bool is_scalar = fetch == Fetch::scalar_memory;
    const bool is_full = is_scalar ? pressure_.scalars + change.scalars > budget_.scalars
                                   : pressure_.vectors + change.vectors > budget_.vectors;
    const uint32_t before = outcome_.cycles;
    if (!is_full && before < queue.held[queue.next].covered_at) continue;
    // Scalar loads return in any order, so a wait for one is a wait for all.
    release(fetch, is_scalar);
    if (!is_scalar) outcome_.cramped_cycles += outcome_.cycles - before;
    return true;
  }
  return false;
}

void BlockScheduler::release(Fetch fetch, bool as_many_as_fit) {
  Queue& queue = queue_of(fetch);
  const size_t end = as_many_as_fit ? queue.held.size() : queue.next + 1;
  for (const size_t first = queue.next; queue.next < end;) {
    const Held held = queue.held[queue.next];
    const Pressure change = change_by(held.unit);
    const bool scalars_fit = change.scalars <= 0 || pressure_.scalars + change.scalars <= budget_.scalars;
    const bool vectors_fit = change.vectors <= 0 || pressure_.vectors + change.vectors <= budget_.vectors;
    if (!(scalars_fit && vectors_fit) && queue.next != first) return;
    // Each texture's descriptors take a dozen scalars, so those of the later ones must be loaded in between.
    if (!scalars_fit && fetch != Fetch::scalar_memory && !queue_of(Fetch::scalar_memory).empty())
      return release(Fetch::scalar_memory, true);
    ++queue.next;
    --held_count_;
    outcome_.cycles = std::max(outcome_.cycles, held.covered_at);
    place(held.unit);
  }
}

void BlockScheduler::place(uint32_t unit) {
  order_.push_back(unit);
  outcome_.cycles += graph_[unit].cycles;
  Counts counts = 0;
  for (const VirtualId id : graph_.writes(unit)) counts -= std::exchange(registers_[id].live, 0);
  for (const VirtualId id : graph_.reads(unit)) {
    Register& read = registers_[id];
    counts += read.weight - std::exchange(read.live, read.weight);
  }
  const Pressure change = split(counts);
  pressure_ = {pressure_.scalars + change.scalars, pressure_.vectors + change.vectors};
  outcome_.peak = {std::max(outcome_.peak.scalars, pressure_.scalars),
                   std::max(outcome_.peak.vectors, pressure_.vectors)};
  for (const uint32_t predecessor : graph_.predecessors(unit)) {
    if (--waiting_[predecessor] == 0 && in_region_) make_ready(predecessor);
  }
}

}  // namespace vkgraft::backend
