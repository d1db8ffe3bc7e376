#include <algorithm>
#include <bit>

#include "compiler/ir/rebuilder.h"
#include "compiler/ir/unsupported.h"
#include "compiler/opt/local_slots.h"
#include "compiler/opt/steps.h"

namespace vkgraft::opt {
namespace {

using namespace ir;

// Beyond these, the selects of every access cost more than memory does. Tables are cheaper than scratch.
constexpr uint32_t kMaxSelectedSlots = 64;
constexpr uint32_t kMaxSelectedConstants = 4;
constexpr uint64_t kMaxScratchBytes = 1 << 17;

enum class Home : uint8_t { unchanged, selects, table, scratch };

struct Array {
  Home home = Home::unchanged;
  bool is_indexed = false;
  bool is_constant = true;  // Each slot only ever gets one constant, so a load need not know which stores ran.
  bool has_descriptors = false;
  uint32_t most_choices = 0;  // Of a dynamic access.
  uint32_t slot_bytes = 1;
  uint32_t offset = 0;
  std::vector<Type> types;
  std::vector<Value> constants;
};

Type type_in_memory(Type type) { return type == Type::b1 ? Type::b32 : type; }

uint32_t stride_of(LocalAccess access) { return std::max<uint32_t>(access.stride, 1); }

// The largest index that an access may have.
uint64_t highest_index(const Function& function, Value index, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  const Instruction& instruction = function[index];
  if (instruction.op == Op::constant) return instruction.payload;
  if (instruction.op == Op::array_index && instruction.payload != 0) return instruction.payload - 1;
  if (depth == kMaxDepth || (instruction.op != Op::iadd && instruction.op != Op::imul && instruction.op != Op::shl))
    return UINT32_MAX;
  const uint64_t first = highest_index(function, function.operand(index, 0), depth + 1);
  const uint64_t second = highest_index(function, function.operand(index, 1), depth + 1);
  const uint64_t highest = instruction.op == Op::iadd   ? first + second
                           : instruction.op == Op::imul ? first * second
                                                        : first << std::min<uint64_t>(second, 31);
  return std::min<uint64_t>(highest, UINT32_MAX);
}

// One more than the last slot that a dynamic access may reach.
uint32_t end_of_reach(const Function& function, const Instruction& instruction) {
  const auto access = instruction.as<LocalAccess>();
  return std::clamp<uint64_t>(function.locals[access.local].slot_count, access.slot,
                              access.slot + highest_index(function, function.operands(instruction)[0]) + 1);
}

void note_access(const Function& function, const Instruction& instruction, Array& array) {
  const auto access = instruction.as<LocalAccess>();
  const uint32_t slot_count = function.locals[access.local].slot_count;
  const Type type = accessed_type(function, instruction);
  array.slot_bytes = std::max(array.slot_bytes, bit_size(type_in_memory(type)) / 8);
  array.has_descriptors |= is_tuple(type);
  array.types.resize(slot_count);
  array.constants.resize(slot_count);
  if (has_dynamic_index(function, instruction)) {
    array.is_indexed = true;
    array.is_constant &= instruction.op == Op::load_local;
    array.most_choices =
        std::max(array.most_choices,
                 (end_of_reach(function, instruction) - access.slot + stride_of(access) - 1) / stride_of(access));
    return;
  }
  const uint32_t slot = fixed_slot(function, instruction);
  if (slot >= slot_count) return;
  array.types[slot] = type;
  if (instruction.op == Op::load_local) return;
  const Value stored = function.operands(instruction)[1];
  if (function[stored].op == Op::undef) return;
  array.is_constant &=
      function[stored].op == Op::constant && (array.constants[slot] == Value::none || array.constants[slot] == stored);
  array.constants[slot] = stored;
}

class ArrayLowering : public Rebuilder {
 public:
  ArrayLowering(const Function& function, Switches switches, std::vector<Array> arrays)
      : Rebuilder(function, switches, Source::simplified), arrays_(std::move(arrays)) {
    for (Array& array : arrays_) {
      if (array.is_indexed) place(array);
    }
  }

 private:
  void place(Array& array) {
    if (array.is_constant && array.most_choices > kMaxSelectedConstants && !array.has_descriptors) {
      place_in_table(array);
    } else if (array.types.size() <= kMaxSelectedSlots || array.most_choices <= kMaxSelectedConstants ||
               array.has_descriptors) {
      array.home = Home::selects;
    } else {
      uint32_t& used = b.function().facts.scratch_bytes;
      array.home = Home::scratch;
      array.offset = (used + 15) & ~15U;
      const uint64_t end = array.offset + uint64_t{array.slot_bytes} * array.types.size();
      if (end > kMaxScratchBytes) throw Unsupported("more than 128 KiB of dynamically indexed local arrays");
      used = (end + 3) & ~3U;
    }
  }

  void place_in_table(Array& array) {
    auto& data = b.function().constant_data;
    array.home = Home::table;
    array.offset = (data.size() + 15) & ~size_t{15};
    data.resize(array.offset);
    for (const Value constant : array.constants) {
      for (unsigned byte = 0; byte < array.slot_bytes; ++byte) data.push_back(source[constant].payload >> (8 * byte));
    }
    data.resize((data.size() + 3) & ~size_t{3});
  }

  Value rewrite(Value /*old*/, const Instruction& instruction, Values operands) override {
    if (instruction.op == Op::array_index) return operands[0];
    if (!is_local_access(instruction.op)) return copy(instruction, operands);
    const Array& array = arrays_[instruction.as<LocalAccess>().local];
    const bool dynamic = has_dynamic_index(source, instruction);
    if (array.home == Home::unchanged || (array.home == Home::selects && !dynamic)) return copy(instruction, operands);
    if (array.home == Home::selects) return access_by_selects(array, instruction, operands);
    if (array.home == Home::table && !dynamic) {
      if (instruction.op == Op::store_local) return Value::none;
      const uint32_t slot = fixed_slot(source, instruction);
      const Value constant = slot < array.constants.size() ? array.constants[slot] : Value::none;
      return b.constant(instruction.type, source[constant].payload);
    }
    return access_in_memory(array, instruction, operands);
  }

  // The index is a multiple of the stride, and has usually just been multiplied by it.
  Value is_element(Value index, uint32_t element, uint32_t stride) {
    const bool multiplied = b.op(index) == Op::imul && b.is_constant(b.operand(index, 1), stride);
    const bool shifted = b.op(index) == Op::shl && std::has_single_bit(stride) &&
                         b.is_constant(b.operand(index, 1), std::countr_zero(stride));
    return multiplied || shifted ? b.ieq(b.operand(index, 0), element) : b.ieq(index, element * stride);
  }

  Value access_by_selects(const Array& array, const Instruction& instruction, Values operands) {
    const Type type = accessed_type(source, instruction);
    const Value index = operands[0];
    const auto access = instruction.as<LocalAccess>();
    const uint32_t stride = stride_of(access);
    const uint64_t end =
        std::min<uint64_t>(end_of_reach(source, instruction), uint64_t{access.slot} + b.upper_bound(index) + 1);
    Value result = b.undef(type);
    for (uint32_t element = 0, slot = access.slot; slot < end; ++element, slot += stride) {
      if (array.types[slot] != type && array.types[slot] != Type::none) break;  // The next member of a structure.
      const LocalAccess fixed = {local_for(access.local, array.types[slot], type), slot, 0};
      const Value present = b.emit(Op::load_local, type, {Value::none}, fixed);
      const Value chosen = is_element(index, element, stride);
      if (instruction.op == Op::load_local) {
        result = b.select(chosen, present, result);
      } else {
        b.emit(Op::store_local, Type::none, {Value::none, b.select(chosen, operands[1], present)}, fixed);
      }
    }
    return instruction.op == Op::load_local ? result : Value::none;
  }

  // A slot that only dynamic accesses reach has no known type, and accesses to two members of a structure may both
  // cover it. Each type then gets a local of its own.
  uint32_t local_for(uint32_t local, Type known, Type type) {
    if (known != Type::none) return local;
    for (const Twin& twin : twins_) {
      if (twin.of == local && twin.type == type) return twin.local;
    }
    twins_.push_back({local, type, b.add_local(source.locals[local].slot_count)});
    return twins_.back().local;
  }

  Value access_in_memory(const Array& array, const Instruction& instruction, Values operands) {
    const auto local = instruction.as<LocalAccess>();
    const Type type = accessed_type(source, instruction);
    if (local.slot >= array.types.size()) return b.undef(instruction.type);

    // An index out of range gives any value, but must not fault.
    Value offset = Value::none;
    if (operands[0] != Value::none) {
      const uint32_t last = (array.types.size() - 1 - local.slot) / stride_of(local) * stride_of(local);
      const uint32_t limit = b.is_constant(operands[0]) ? array.types.size() - 1 - local.slot : last;
      offset = b.imul(b.alu(Op::umin, operands[0], b.u32(limit)), array.slot_bytes);
    }
    MemoryAccess access = {};
    access.offset = array.offset + local.slot * array.slot_bytes;
    access.space = array.home == Home::table ? Space::constant_data : Space::scratch;
    access.flags.readonly = array.home == Home::table;
    access.alignment = array.slot_bytes;
    if (instruction.op == Op::store_local) {
      const Value value = type == Type::b1 ? b.select(operands[1], b.u32(1), b.u32(0)) : operands[1];
      return b.emit(Op::store, Type::none, {Value::none, offset, value}, access);
    }
    const Value loaded = b.emit(Op::load, type_in_memory(type), {Value::none, offset}, access);
    return type == Type::b1 ? b.ine(loaded, uint64_t{0}) : loaded;
  }

  struct Twin {
    uint32_t of;
    Type type;
    uint32_t local;
  };

  std::vector<Array> arrays_;
  std::vector<Twin> twins_;
};

}  // namespace

bool lower_indexed_locals(Function& function, Switches switches) {
  std::vector<Array> arrays;
  bool has_indices = false;
  for (const Instruction& instruction : function.instructions) {
    has_indices |= instruction.op == Op::array_index;
    if (!is_local_access(instruction.op)) continue;
    arrays.resize(function.locals.size());
    note_access(function, instruction, arrays[instruction.as<LocalAccess>().local]);
  }
  if (!has_indices && std::none_of(arrays.begin(), arrays.end(), [](const Array& array) { return array.is_indexed; }))
    return false;
  function = ArrayLowering(function, switches, std::move(arrays)).run();
  return true;
}

}  // namespace vkgraft::opt
