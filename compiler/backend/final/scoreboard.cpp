#include "compiler/backend/final/scoreboard.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace vkgraft::backend::final {
namespace {

using isa::Format;
using isa::Instruction;

constexpr unsigned index(Event event) { return static_cast<unsigned>(event); }
constexpr unsigned bit(Event event) { return 1U << index(event); }

constexpr unsigned kAllEvents = bit(Event::count) - 1;
constexpr unsigned kWritingEvents = bit(Event::gds_read) - 1;

// By Event.
constexpr Counter kCounters[] = {kVm, kVm, kLgkm, kLgkm, kLgkm, kExp, kExp, kExp, kExp, kExp, kExp};
// By Counter: the highest count that still waits for something.
constexpr uint8_t kOldestAge[] = {isa::WaitCounts::kMaxVm - 1, isa::WaitCounts::kMaxExp - 1,
                                  isa::WaitCounts::kMaxLgkm - 1};

// The operations of one queue leave their counter in the order of issue. Loads and samples share a queue, although
// they may write their registers out of order. Scalar loads keep no order, so their queue never advances.
constexpr unsigned queue(unsigned event) { return event == index(Event::sample) ? index(Event::vector_load) : event; }

template <typename Visit>
void for_each_event(unsigned events, Visit&& visit) {
  for (; events != 0; events &= events - 1) visit(std::countr_zero(events));
}

// The event that writes the instruction's result, or `count` for the ALU.
Event result_event(const Instruction& instruction) {
  if (instruction.encoding == Format::smem || instruction.info().cost == isa::CostClass::message)
    return Event::scalar_load;
  if (instruction.encoding == Format::ldsdir) return Event::lds_direct;
  if (instruction.encoding == Format::ds) return instruction.modifiers.gds ? Event::gds : Event::lds;
  if (!isa::is_vmem(instruction.encoding)) return Event::count;
  return instruction.info().has(isa::kSampler) ? Event::sample : Event::vector_load;
}

Event export_event(isa::ExportTarget target) {
  if (target < isa::ExportTarget::pos0) return Event::export_colour;
  if (target == isa::ExportTarget::prim) return Event::export_primitive;
  return isa::is_position(target) ? Event::export_position : Event::export_parameter;
}

bool comes_before(const InFlight::Hold& a, const InFlight::Hold& b) {
  return a.event != b.event ? a.event < b.event : a.reg < b.reg;
}

}  // namespace

uint8_t Scoreboard::age(unsigned event, unsigned reg) const {
  return std::min<uint32_t>(issued_[queue(event)] - stamps_[event][reg], kOldestAge[kCounters[event]]);
}

void Scoreboard::hold(unsigned event, unsigned reg, uint32_t stamp) {
  holding_events_ |= 1U << event;
  holders_[reg] |= 1U << event;
  held_[event].insert(reg);
  stamps_[event][reg] = stamp;
}

void Scoreboard::hold(Event event, isa::Operand operand) {
  isa::for_each_register(operand, [&](unsigned reg) { hold(index(event), reg, issued_[queue(index(event))]); });
}

void Scoreboard::load(const InFlight& state) {
  complete({{0, 0, 0, 0}});
  busy_counters_ = state.busy_counters;
  for (const InFlight::Hold& held : state.holds) {
    hold(index(held.event), held.reg, issued_[queue(index(held.event))] - held.age);
  }
}

bool Scoreboard::merge_into(InFlight& state) {
  bool changed = (busy_counters_ & ~state.busy_counters) != 0;
  state.busy_counters |= busy_counters_;
  merged_.clear();
  auto known = state.holds.cbegin();
  const auto end = state.holds.cend();
  for_each_event(holding_events_, [&](unsigned event) {
    held_[event].for_each([&](unsigned reg) {
      const InFlight::Hold own{static_cast<Event>(event), age(event, reg), static_cast<uint16_t>(reg)};
      while (known != end && comes_before(*known, own)) merged_.push_back(*known++);
      const bool is_known = known != end && !comes_before(own, *known);
      const bool is_covered = is_known && known->age <= own.age;
      merged_.push_back(is_covered ? *known : own);
      changed |= !is_covered;
      if (is_known) ++known;
    });
  });
  if (!changed) return false;
  merged_.insert(merged_.end(), known, end);
  state.holds = merged_;
  return true;
}

void Scoreboard::require_register(unsigned reg, unsigned events, Wait& wait) const {
  for_each_event(events, [&](unsigned event) {
    uint8_t& most = wait.most[kCounters[event]];
    most = std::min(most, age(event, reg));
  });
}

[[gnu::flatten]] void Scoreboard::require(const Instruction& instruction, Wait& wait) const {
  if (holding_events_ == 0) return;
  const auto against = [&](unsigned events) {
    return [this, events, &wait](unsigned reg) {
      if ((holders_[reg] & events) != 0) require_register(reg, holders_[reg] & events, wait);
    };
  };
  const isa::OpcodeInfo& row = instruction.info();
  if (row.has(isa::kLoad) && row.tied_source != isa::kNotTied) {
    // A load of half a register leaves the other half alone; it does not read it.
    for (const isa::Operand source : instruction.used_sources().first(row.tied_source))
      isa::for_each_register(source, against(kWritingEvents));
  } else {
    isa::for_each_read(instruction, wave_size_, against(kWritingEvents));
  }
  // A later result of the same kind lands later anyway.
  const Event own = result_event(instruction);
  isa::for_each_write(instruction, wave_size_, against(kAllEvents & ~(own == Event::scalar_load ? 0 : bit(own))));
}

void Scoreboard::require_idle(Counter counter, Wait& wait) const {
  if (is_busy(counter)) wait.most[counter] = 0;
}

void Scoreboard::complete(const Wait& wait) {
  for (unsigned counter = 0; counter < kCounterCount; ++counter) {
    if (wait.most[counter] == 0) busy_counters_ &= ~(1U << counter);
  }
  for_each_event(holding_events_, [&](unsigned event) {
    const uint8_t most = wait.most[kCounters[event]];
    if (most == Wait::kNone) return;
    if (most == 0) {
      holding_events_ &= ~(1U << event);
      std::exchange(held_[event], {}).for_each([&](unsigned reg) { holders_[reg] &= ~(1U << event); });
      return;
    }
    held_[event].for_each([&](unsigned reg) {
      if (age(event, reg) < most) return;
      held_[event].erase(reg);
      holders_[reg] &= ~(1U << event);
    });
  });
}

void Scoreboard::issue(Event event, isa::Operand held) {
  busy_counters_ |= 1U << kCounters[index(event)];
  if (event != Event::scalar_load) ++issued_[queue(index(event))];
  hold(event, held);
}

void Scoreboard::issue(const Instruction& instruction) {
  const isa::OpcodeInfo& row = instruction.info();
  switch (row.cost) {
    case isa::CostClass::vmem:
      if (instruction.definition_count != 0) {
        issue(result_event(instruction), instruction.definitions[0]);
      } else {
        busy_counters_ |= 1U << kVs;
      }
      return;
    case isa::CostClass::message:
    case isa::CostClass::smem:
    case isa::CostClass::lds_direct:
    case isa::CostClass::lds:
      issue(result_event(instruction), instruction.definitions[0]);
      if (!instruction.modifiers.gds) return;
      break;
    case isa::CostClass::exp: break;
    default: return;
  }
  // Exports and GDS read their sources and exec some time after they are issued.
  const Event event = instruction.modifiers.gds ? Event::gds_read : export_event(instruction.modifiers.target);
  issue(event, isa::exec(wave_size_));
  for (const isa::Operand source : instruction.used_sources()) hold(event, source);
  if (instruction.modifiers.gds) hold(event, isa::kM0);
}

}  // namespace vkgraft::backend::final
