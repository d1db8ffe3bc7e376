#include <algorithm>

#include "compiler/ir/rebuilder.h"
#include "compiler/opt/access_groups.h"
#include "compiler/opt/reorder.h"
#include "compiler/opt/steps.h"

// A group of loads is made where the first of them stood, and a group of stores where the last did.
namespace vkgraft::opt {
namespace {

using namespace ir;

class Merger : public Rebuilder {
 public:
  Merger(const Function& function, Switches switches, const AccessGroups& plan)
      : Rebuilder(function, switches, Source::simplified),
        plan_(plan),
        members_(function.size()),
        progress_(plan.groups.size()) {
    for (uint32_t number = 0; number < plan.groups.size(); ++number) {
      const AccessGroup& group = plan.groups[number];
      for (uint32_t i = group.first; i < group.first + group.count; ++i) {
        members_[index(plan.accesses[i].instruction)] = {
            number, static_cast<uint8_t>(plan.accesses[i].offset - plan.accesses[group.first].offset), true};
      }
    }
  }

 private:
  struct Member {
    uint32_t group = 0;
    uint8_t byte = 0;
    bool exists = false;
  };

  struct Progress {
    Value loaded = Value::none;
    uint32_t stores_seen = 0;
  };

  Value rewrite(Value old, const Instruction& instruction, Values operands) override {
    const Member member = members_[index(old)];
    if (!member.exists) return copy(instruction, operands);
    const AccessGroup& group = plan_.groups[member.group];
    Progress& progress = progress_[member.group];
    if (instruction.op == Op::store)
      return ++progress.stores_seen == group.count ? access(group, gather(group)) : Value::none;
    if (progress.loaded == Value::none) progress.loaded = access(group, Value::none);
    return part(progress.loaded, member.byte, instruction.type);
  }

  // The first member's own offset operand may come later in the list, so it is made anew.
  Value access(const AccessGroup& group, Value data) {
    const Access& first = plan_.accesses[group.first];
    auto payload = source[first.instruction].as<MemoryAccess>();
    payload.alignment = first.alignment;
    const auto added = static_cast<uint32_t>(first.offset - payload.offset);
    Value offset = mapped(first.varying);
    if (added != 0) offset = offset == Value::none ? b.u32(added) : b.iadd(offset, added);
    if (data == Value::none) return b.emit(Op::load, group.type, {mapped(first.base), offset}, payload);
    return b.emit(Op::store, Type::none, {mapped(first.base), offset, data}, payload);
  }

  Value part(Value whole, unsigned byte, Type type) {
    const Value dword = b.type(whole) == Type::b16 ? b.convert(Op::zext, Type::b32, whole) : b.extract(whole, byte / 4);
    switch (type) {
      case Type::b8: return b.convert(Op::trunc, type, b.lshr(dword, byte % 4 * 8));
      case Type::b16: return b.half(dword, byte % 4 / 2);
      case Type::b64: return b.pack64(dword, b.extract(whole, byte / 4 + 1));
      default: return b.convert(Op::bitcast, type, dword);
    }
  }

  Value gather(const AccessGroup& group) {
    std::array<Value, 16> at_byte = {};  // Of two stores to one place, the later wins.
    for (uint32_t i = group.first; i < group.first + group.count; ++i) {
      const Value store = plan_.accesses[i].instruction;
      const Value value = mapped(source.operand(store, 2));
      const unsigned byte = members_[index(store)].byte;
      const bool is_wide = bit_size(b.type(value)) == 64;
      at_byte[byte] = is_wide ? b.extract(value, 0) : value;
      if (is_wide) at_byte[byte + 4] = b.extract(value, 1);
    }
    if (group.type == Type::b16) return gather_half(at_byte.data());
    std::array<Value, 4> dwords = {};
    for (unsigned i = 0; i < dword_count(group.type); ++i) {
      const Value* bytes = &at_byte[4 * i];
      const bool is_whole = bit_size(b.type(bytes[0])) == 32;
      dwords[i] =
          is_whole ? b.convert(Op::bitcast, Type::b32, bytes[0]) : b.pack16(gather_half(bytes), gather_half(bytes + 2));
    }
    return b.tuple(Values(dwords.data(), dword_count(group.type)));
  }

  Value gather_half(const Value* bytes) {
    if (b.type(bytes[0]) == Type::b16) return bytes[0];
    const Value low = b.convert(Op::zext, Type::b32, bytes[0]);
    const Value high = b.convert(Op::zext, Type::b32, bytes[1]);
    return b.convert(Op::trunc, Type::b16, b.bit_or(low, b.shl(high, 8)));
  }

  const AccessGroups& plan_;
  std::vector<Member> members_;  // By value.
  std::vector<Progress> progress_;
};

// Whether it is loads of whole dwords, which all have the same operands.
bool needs_no_arithmetic(const Function& function, const AccessGroup& group, std::span<const Access> members) {
  return is_tuple(group.type) && std::ranges::all_of(members, [&](const Access& member) {
           const Instruction& instruction = function[member.instruction];
           return instruction.op == Op::load && instruction.type == Type::b32 &&
                  function.operands(instruction)[1] == member.varying;
         });
}

// The common case, which needs no rebuild: each member becomes an extract from a new load.
void merge_in_place(Function& function, const AccessGroups& plan) {
  std::vector<Value> places(function.size() + plan.groups.size());
  for (uint32_t at = 0; at < function.size(); ++at) places[at] = Value{at};
  for (const AccessGroup& group : plan.groups) {
    const std::span<const Access> members = plan.members(group);
    const Value whole{function.size()};
    Instruction load = function[members[0].instruction];
    auto payload = load.as<MemoryAccess>();
    payload.alignment = members[0].alignment;
    function.instructions.push_back({Op::load, group.type, load.operand_count,
                                     static_cast<uint32_t>(function.operand_pool.size()), to_bits(payload)});
    function.operand_pool.insert(function.operand_pool.end(), {members[0].base, members[0].varying});
    places[index(whole)] = std::ranges::min(members, {}, &Access::instruction).instruction;
    for (const Access& member : members) {
      const uint32_t operand = function[member.instruction].first_operand;
      const auto dword = static_cast<uint32_t>(member.offset - members[0].offset) / 4;
      function[member.instruction] = {Op::extract, Type::b32, 1, operand, to_bits(Index{dword})};
      function.operand_pool[operand] = whole;
      function.operand_pool[operand + 1] = Value::none;
    }
  }
  reorder(function, places);
}

}  // namespace

Change merge_accesses(Function& function, Switches switches) {
  if (!switches[Switch::wide_memory]) return Change::none;
  const AccessGroups plan = group_accesses(function, switches);
  if (plan.groups.empty()) return Change::none;
  const auto is_simple = [&](const AccessGroup& group) {
    return needs_no_arithmetic(function, group, plan.members(group));
  };
  if (std::ranges::all_of(plan.groups, is_simple)) {
    merge_in_place(function, plan);
    return Change::clean;
  }
  function = Merger(function, switches, plan).run();
  return Change::with_dead_code;
}

}  // namespace vkgraft::opt
