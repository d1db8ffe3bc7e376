#include "compiler/opt/local_slots.h"

#include <algorithm>

#include "compiler/ir/unsupported.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

constexpr uint64_t kMaxSlots = 1 << 22;

// For each slot, a position since which it has been written on every path to the point of the walk.
class CertainWrites {
 public:
  CertainWrites(const Function& function, uint32_t slot_count) : function_(function), since_(slot_count) {}

  Value since(uint32_t slot) const { return since_[slot]; }

  void write(uint32_t slot, Value since, Value at) {
    log_.push_back({slot, since_[slot], at});
    since_[slot] = since;
  }

  void begin_else(const Construct& branch) {
    first_of_then_.push_back(then_writes_.size());
    undo_after(branch.begin, then_writes_);
  }

  void end_if(const Construct& branch) {
    const auto first = then_writes_.begin() + first_of_then_.back();
    first_of_then_.pop_back();
    if (is_reached(function_[branch.middle])) {
      const bool else_counts = is_reached(function_[branch.end]);
      const auto last = std::remove_if(first, then_writes_.end(), [&](const Write& write) {
        return else_counts && since_[write.slot] < branch.middle;
      });
      undo_after(branch.begin, discarded_);
      for (auto both = first; both != last; ++both) {
        if (since_[both->slot] < branch.begin) write(both->slot, branch.begin, branch.end);
      }
    }
    then_writes_.erase(first, then_writes_.end());
    discarded_.clear();
  }

  void end_block(const Construct& block) {
    Value first_break = block.end;
    for_each_break(function_, block, [&](Value at) { first_break = at; });
    undo_after(first_break, discarded_);
    discarded_.clear();
  }

 private:
  struct Write {
    uint32_t slot;
    Value before;
    Value at;
  };

  void undo_after(Value position, std::vector<Write>& undone) {
    for (; !log_.empty() && log_.back().at > position; log_.pop_back()) {
      since_[log_.back().slot] = log_.back().before;
      undone.push_back(log_.back());
    }
  }

  const Function& function_;
  std::vector<Value> since_;
  std::vector<Write> log_;
  std::vector<Write> then_writes_;
  std::vector<uint32_t> first_of_then_;
  std::vector<Write> discarded_;
};

}  // namespace

LocalSlots::LocalSlots(const Function& function) : function_(function), constructs_(function.constructs.size()) {
  number_slots();
  if (!any() || constructs_.size() == 1) return;
  find_live_ranges();
  find_written();
}

uint32_t LocalSlots::slot_of(const Instruction& access) const {
  const uint32_t local = access.as<LocalAccess>().local;
  if (first_slot_[local] == kNotPromoted) return kNotPromoted;
  const uint32_t slot = fixed_slot(function_, access);
  return slot < function_.locals[local].slot_count ? first_slot_[local] + slot : kOutside;
}

void LocalSlots::number_slots() {
  enum class Use : uint8_t { none, fixed, dynamic };
  std::vector<Use> uses(function_.locals.size());

  for (const Instruction& instruction : function_.instructions) {
    if (!is_local_access(instruction.op)) continue;

    Use& use = uses[instruction.as<LocalAccess>().local];
    use = std::max(use, has_dynamic_index(function_, instruction) ? Use::dynamic : Use::fixed);
  }
  uint64_t count = kOutside + 1;
  first_slot_.assign(uses.size(), kNotPromoted);
  for (size_t local = 0; local < uses.size(); ++local) {
    if (uses[local] != Use::fixed) continue;
    first_slot_[local] = count;
    count += std::max(function_.locals[local].slot_count, 1U);
  }
  if (count > kMaxSlots) throw Unsupported("local variables of more than four million scalars");
  slots_.resize(count);
}

void LocalSlots::find_live_ranges() {
  CertainWrites writes(function_, count());
  std::vector<Construct> loops;  // Those around the point of the walk.
  for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
    const Instruction& instruction = function_[at];
    switch (instruction.op) {
      case Op::if_else: writes.begin_else(function_[construct_of(instruction)]); continue;
      case Op::if_end: writes.end_if(function_[construct_of(instruction)]); continue;
      case Op::block_end: writes.end_block(function_[construct_of(instruction)]); continue;
      case Op::loop_begin: loops.push_back(function_[construct_of(instruction)]); continue;
      case Op::loop_end: loops.pop_back(); continue;
      default: break;
    }
    const uint32_t number = is_local_access(instruction.op) ? slot_of(instruction) : kNotPromoted;
    if (number == kNotPromoted || number == kOutside) continue;
    Slot& slot = slots_[number];
    slot.type = accessed_type(function_, instruction);
    if (instruction.op == Op::store_local) {
      writes.write(number, at, at);
      continue;
    }
    // In a loop that began after the write, the value may also come from an earlier round.
    const Value since = writes.since(number);
    const auto loop =
        std::partition_point(loops.begin(), loops.end(), [&](const Construct& l) { return l.begin < since; });
    slot.live_from = std::min(slot.live_from, since);
    slot.live_to = std::max(slot.live_to, loop == loops.end() ? at : loop->end);
  }
}

void LocalSlots::find_written() {
  std::vector<uint32_t> written;  // By the open constructs, the innermost's last.
  std::vector<ConstructId> listed_by(count());
  for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
    const Instruction& instruction = function_[at];
    if (instruction.op == Op::store_local) {
      const uint32_t slot = slot_of(instruction);
      if (slot != kNotPromoted && slots_[slot].live_to != Value::none) written.push_back(slot);
    } else if (instruction.op == Op::if_begin || instruction.op == Op::loop_begin ||
               instruction.op == Op::block_begin) {
      constructs_[index(construct_of(instruction))].first = written.size();
    } else if (instruction.op == Op::if_end || instruction.op == Op::loop_end || instruction.op == Op::block_end) {
      close_lists(construct_of(instruction), written, listed_by);
    }
  }
}

// Moves the construct's part of `written` to its lists, and hands on to its parent the slots that are read later.
void LocalSlots::close_lists(ConstructId id, std::vector<uint32_t>& written, std::vector<ConstructId>& listed_by) {
  const Construct& construct = function_[id];
  const uint32_t first_written = constructs_[index(id)].first;
  const uint32_t first = lists_.size();
  for (const uint32_t slot : std::span(written).subspan(first_written)) {
    if (listed_by[slot] != id) lists_.push_back(slot);
    listed_by[slot] = id;
  }
  written.resize(first_written);
  for (const uint32_t slot : std::span(lists_).subspan(first)) {
    if (slots_[slot].live_to > construct.begin) written.push_back(slot);
  }
  const Value phis = construct.kind == ConstructKind::loop ? construct.begin : construct.end;
  const auto rest = std::partition(lists_.begin() + first, lists_.end(), [&](uint32_t slot) {
    return slots_[slot].live_from < phis && slots_[slot].live_to > phis;
  });
  constructs_[index(id)] = {first, static_cast<uint32_t>(rest - lists_.begin()) - first,
                            static_cast<uint32_t>(lists_.size()) - first};
}

}  // namespace vkgraft::opt
