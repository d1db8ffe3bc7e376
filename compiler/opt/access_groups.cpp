#include "compiler/opt/access_groups.h"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

#include "compiler/ir/aliasing.h"
#include "compiler/ir/memory.h"
#include "compiler/opt/structure.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

auto neighbourhood(const Access& access) { return std::tie(access.period, access.base, access.varying, access.kind); }

Access describe(const Function& function, Value at) {
  const Instruction& instruction = function[at];
  const auto payload = instruction.as<MemoryAccess>();
  const Place place = place_of(function, instruction);
  const auto kind = static_cast<uint16_t>(to_bits(payload.flags) << 8 | static_cast<unsigned>(payload.space) << 1 |
                                          (instruction.op == Op::store));
  return {at, place.base, place.varying, 0, kind, static_cast<uint8_t>(place.bytes), payload.alignment, place.offset};
}

// Loads may pass anything but a write to their kind of memory; stores may pass no access to it but their neighbours.
class Collector {
 public:
  explicit Collector(const Function& function) : function_(function) {}

  std::vector<Access> run() {
    for (Value at = after(Value::none); index(at) < function_.size(); at = after(at)) {
      const Instruction& instruction = function_[at];
      const Effect effect = info(instruction.op).effect;
      if (effect < Effect::read) continue;
      if (effect == Effect::structure || instruction.op == Op::demote || instruction.op == Op::terminate) {
        region_ = index(at);
        end_periods(at);
      } else if (instruction.op == Op::barrier) {
        end_periods(at);
      } else {
        note_access(at, instruction, effect == Effect::write);
      }
    }
    return std::move(accesses_);
  }

 private:
  struct Memory {
    uint32_t load_period = 0;
    uint32_t store_period = 0;
    Access last_store = {};
  };

  void end_periods(Value at) { memories_.fill({index(at), index(at)}); }

  void note_access(Value at, const Instruction& instruction, bool writes) {
    Memory& memory = memories_[static_cast<unsigned>(memory_kind(instruction))];
    const MemoryFlags flags = memory_flags(instruction);
    const bool is_plain = (instruction.op == Op::load || instruction.op == Op::store) && !flags.is_volatile;
    Access access = is_plain ? describe(function_, at) : Access{};
    if (writes) {
      access.period = memory.store_period;
      if (!is_plain || neighbourhood(access) != neighbourhood(memory.last_store)) access.period = index(at);
      memory = {index(at), access.period, access};
    } else if (flags.readonly) {
      access.period = region_;
    } else {
      if (flags.is_volatile) memory.load_period = index(at);
      access.period = memory.load_period;
      memory.store_period = index(at);
    }
    if (is_plain && access.bytes <= sizeof(uint64_t) && !is_tuple(instruction.type)) accesses_.push_back(access);
  }

  const Function& function_;
  std::vector<Access> accesses_;
  std::array<Memory, 3> memories_;
  uint32_t region_ = 0;
};

struct Width {
  Type type;
  uint8_t least_used_bytes;
};

// Scalar loads come in powers of two, and a few dwords in vain cost less than another instruction.
constexpr Width kScalarWidths[] = {
    {Type::dwords16, 48}, {Type::dwords8, 24}, {Type::dwords4, 12}, {Type::dwords2, 6}, {Type::b32, 2}};
constexpr Width kLoadWidths[] = {
    {Type::dwords4, 14}, {Type::dwords3, 10}, {Type::dwords2, 6}, {Type::b32, 2}, {Type::b16, 2}};
constexpr Width kStoreWidths[] = {
    {Type::dwords4, 16}, {Type::dwords3, 12}, {Type::dwords2, 8}, {Type::b32, 4}, {Type::b16, 2}};

// A load at a fixed place, through a descriptor at a fixed place. Most shaders have no others, and need no analysis.
bool is_plainly_uniform(const Function& function, Value value, unsigned depth) {
  constexpr unsigned kMaxDepth = 4;
  const Instruction& instruction = function[value];
  if (instruction.op == Op::argument) return instruction.as<Argument>().is_vector == 0;
  if (instruction.op <= Op::undef) return true;
  if (depth == kMaxDepth ||
      (instruction.op != Op::pack64 && !(instruction.op == Op::load && memory_flags(instruction).readonly)))
    return false;
  return std::ranges::all_of(function.operands(instruction),
                             [&](Value operand) { return is_plainly_uniform(function, operand, depth + 1); });
}

class Partitioner {
 public:
  Partitioner(const Function& function, Switches switches, AccessGroups& result)
      : function_(function), switches_(switches), uniformity_(function), result_(result) {}

  // Neighbours, by offset.
  void partition(std::span<Access> run) {
    const Instruction& instruction = function_[run[0].instruction];
    const auto overlap = [](const Access& a, const Access& b) {
      return a.end() > b.offset && (a.offset != b.offset || a.bytes != b.bytes);
    };
    if (instruction.op == Op::store && std::adjacent_find(run.begin(), run.end(), overlap) != run.end()) return;
    share_alignment(run);
    const std::span<const Width> widths = widths_for(run[0]);
    while (!run.empty()) {
      AccessGroup group = {static_cast<uint32_t>(run.data() - result_.accesses.data()), 0, Type::none};
      for (const Width& width : widths) {
        group.type = width.type;
        group.count = count_members(run, width);
        if (group.count != 0) break;
      }
      if (group.count != 0) result_.groups.push_back(group);
      run = run.subspan(std::max(group.count, 1U));
    }
  }

 private:
  std::span<const Width> widths_for(const Access& access) {
    const Instruction& instruction = function_[access.instruction];
    if (instruction.op == Op::store) return kStoreWidths;
    const Space space = instruction.as<MemoryAccess>().space;
    const bool is_scalar =
        switches_[Switch::scalar_loads] && memory_flags(instruction).readonly && space != Space::shared &&
        (is_plainly_uniform(function_, access.instruction, 0) || !uniformity_->is_divergent(access.instruction));
    return is_scalar ? std::span<const Width>(kScalarWidths) : kLoadWidths;
  }

  // The best-aligned member tells where all of them lie.
  static void share_alignment(std::span<Access> run) {
    const Access best = *std::max_element(run.begin(), run.end(),
                                          [](const Access& a, const Access& b) { return a.alignment < b.alignment; });
    for (Access& access : run) {
      const auto distance = static_cast<uint32_t>(access.offset - best.offset);
      access.alignment = std::max<unsigned>(access.alignment, 1U << std::countr_zero(distance | best.alignment));
    }
  }

  // How many of the first accesses one of this width replaces; 0 if it is not possible or not worth it.
  uint32_t count_members(std::span<const Access> run, Width width) const {
    const Access& first = run[0];
    const auto payload = function_[first.instruction].as<MemoryAccess>();
    const unsigned bytes = bit_size(width.type) / 8;
    if (first.alignment < std::min(bytes, 4U) || first.bytes >= bytes) return 0;

    uint32_t count = 0;
    int64_t used = 0;
    int64_t reached = first.offset;
    for (; count < run.size() && run[count].end() <= first.offset + bytes; ++count) {
      const Access& access = run[count];
      if ((access.offset - first.offset) % std::min<unsigned>(access.bytes, 4) != 0) return 0;
      used += std::max<int64_t>(access.end() - std::max(reached, access.offset), 0);
      reached = std::max(reached, access.end());
    }
    if (count < 2 || used < width.least_used_bytes) return 0;

    // Only a buffer's descriptor makes reading past the last member safe.
    const int64_t unused_tail = first.offset + bytes - reached;
    if (unused_tail >= 4 && payload.space != Space::buffer) return 0;
    // With a wrap between two members, the later one may be in bounds while the whole is not.
    const bool may_wrap =
        payload.flags.robust && first.varying != Value::none && first.alignment < std::bit_ceil(bytes);
    return may_wrap ? 0 : count;
  }

  const Function& function_;
  Switches switches_;
  LazyUniformity uniformity_;
  AccessGroups& result_;
};

}  // namespace

AccessGroups group_accesses(const Function& function, Switches switches) {
  AccessGroups result = {Collector(function).run(), {}};
  std::vector<Access>& accesses = result.accesses;
  std::sort(accesses.begin(), accesses.end(), [](const Access& a, const Access& b) {
    return std::tie(a.period, a.base, a.varying, a.kind, a.offset, a.instruction) <
           std::tie(b.period, b.base, b.varying, b.kind, b.offset, b.instruction);
  });
  const auto are_neighbours = [](const Access& a, const Access& b) { return neighbourhood(a) == neighbourhood(b); };
  auto first = std::adjacent_find(accesses.begin(), accesses.end(), are_neighbours);
  if (first == accesses.end()) return result;
  for (Partitioner partitioner(function, switches, result); first != accesses.end();) {
    const auto last =
        std::find_if_not(first, accesses.end(), [&](const Access& access) { return are_neighbours(*first, access); });
    partitioner.partition({first, last});
    first = std::adjacent_find(last, accesses.end(), are_neighbours);
  }
  return result;
}

}  // namespace vkgraft::opt
