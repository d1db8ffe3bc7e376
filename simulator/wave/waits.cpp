#include "simulator/wave/waits.h"

#include <algorithm>

namespace vkgraft::simulator {
namespace {

constexpr Queue kExportQueues[] = {Queue::color_export, Queue::position_export, Queue::other_export, Queue::gds_read};

// A wave stalls when a counter is full.
uint32_t capacity(Queue queue) {
  return queue >= Queue::color_export ? isa::WaitCounts::kMaxExp : isa::WaitCounts::kMaxVm;
}

const char* describe(Queue queue) {
  switch (queue) {
    case Queue::vector_memory: return "its load (vmcnt)";
    case Queue::lds:
    case Queue::gds: return "its load (lgkmcnt)";
    case Queue::parameter_load: return "its load (expcnt)";
    default: return "the export that reads it (expcnt)";
  }
}

}  // namespace

void Waits::reset(Generation generation) {
  loads_hold_all_lanes_ = generation >= Generation::gfx11;
  finished_ = issued_;
  release_claims();
  issued_ = finished_ = {};
  scalar_loading_.reset();
  scalar_ready_ = 0;
}

void Waits::begin(Queue queue, uint64_t ready, LoadPath path) {
  current_ = {.queue = queue, .path = path, .number = ++issued_[index(queue)], .ready = ready};
  if (leave_at_most(queue, capacity(queue))) release_claims();
}

void Waits::will_write(unsigned vgpr, LaneMask lanes) {
  if (((loading_[vgpr] | in_use_[vgpr]) & lanes) != 0) {
    for (const Claim& claim : claims_) {
      const bool in_order = claim.queue == current_.queue && claim.path == current_.path;
      if (claim.vgpr == vgpr && (claim.lanes & lanes) != 0 && !in_order) report(claim, "overwritten");
    }
  }
  claims_.push_back(
      {current_.queue, current_.path, true, static_cast<uint8_t>(vgpr), current_.number, lanes, current_.ready});
  loading_[vgpr] |= lanes;
}

void Waits::will_read(unsigned vgpr, LaneMask lanes) {
  claims_.push_back(
      {current_.queue, current_.path, false, static_cast<uint8_t>(vgpr), current_.number, lanes, current_.ready});
  in_use_[vgpr] |= lanes;
}

void Waits::begin_scalar_load(unsigned first, unsigned count, uint64_t ready) {
  for (unsigned i = 0; i < count; ++i) scalar_loading_[first + i] = true;
  scalar_ready_ = std::max(scalar_ready_, ready);
}

bool Waits::leave_at_most(Queue queue, uint32_t outstanding) {
  if (issued(queue) - finished(queue) <= outstanding) return false;
  finished_[index(queue)] = issued(queue) - outstanding;
  return true;
}

uint64_t Waits::wait(isa::WaitCounts counts) {
  bool changed = leave_at_most(Queue::vector_memory, counts.vm);
  changed |= leave_at_most(Queue::lds, counts.lgkm);
  changed |= leave_at_most(Queue::gds, counts.lgkm);
  changed |= leave_at_most(Queue::parameter_load, counts.exp);
  for (const Queue queue : kExportQueues) changed |= leave_at_most(queue, counts.exp);
  const uint64_t ready = changed ? release_claims() : 0;
  // Scalar loads finish in any order, so only a count of zero says anything about them.
  if (counts.lgkm != 0) return ready;
  scalar_loading_.reset();
  return std::max(ready, scalar_ready_);
}

uint64_t Waits::release_claims() {
  uint64_t ready = 0;
  std::erase_if(claims_, [&](const Claim& claim) {
    if (claim.number > finished(claim.queue)) return false;
    loading_[claim.vgpr] = in_use_[claim.vgpr] = 0;
    ready = std::max(ready, claim.ready);
    return true;
  });
  for (const Claim& claim : claims_) (claim.writes ? loading_ : in_use_)[claim.vgpr] |= claim.lanes;
  return ready;
}

void Waits::check_claims(unsigned vgpr, LaneMask lanes) const {
  for (const Claim& claim : claims_) {
    const bool holds_all =
        loads_hold_all_lanes_ && claim.writes && claim.queue != Queue::parameter_load && claim.lanes != 0;
    if (claim.vgpr == vgpr && (holds_all ? lanes : claim.lanes & lanes) != 0) report(claim, "overwritten");
  }
}

void Waits::check_exec_write() const {
  for (const Queue queue : kExportQueues) {
    if (issued(queue) != finished(queue)) fault("exec is overwritten before the wait for %s", describe(queue));
  }
}

void Waits::report(unsigned vgpr, LaneMask lanes, const char* access) const {
  const auto conflicts = [&](const Claim& claim) { return claim.vgpr == vgpr && (claim.lanes & lanes) != 0; };
  report(*std::find_if(claims_.begin(), claims_.end(), conflicts), access);
}

void Waits::report(const Claim& claim, const char* access) {
  fault("v%u is %s before the wait for %s", claim.vgpr, access, describe(claim.queue));
}

void Waits::report_scalar(unsigned code, const char* access) {
  fault("s%u is %s before the wait for its load (lgkmcnt)", code, access);
}

}  // namespace vkgraft::simulator
