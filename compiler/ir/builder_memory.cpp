#include "compiler/ir/aliasing.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/memory.h"

// What the builder knows of memory: which writes lie between an earlier access and the end of the list.
namespace vkgraft::ir {
namespace {

// It keeps the builder linear.
constexpr size_t kMostWritesPassed = 24;
constexpr unsigned kOffsetBits = 32;

bool is_private(MemoryFlags flags) { return !flags.coherent && !flags.is_volatile; }

}  // namespace

void Builder::note_write(Value value) {
  const Instruction& instruction = function_[value];
  if (instruction.op == Op::store_local || instruction.op == Op::store_output) return;
  if (instruction.op == Op::demote || instruction.op == Op::terminate) {
    last_lane_change_ = value;
  } else if (instruction.op == Op::barrier) {
    for (std::vector<Value>& writes : writes_) writes.assign(1, value);
  } else {
    writes_[static_cast<unsigned>(memory_kind(instruction))].push_back(value);
  }
}

// Another lane's write counts too: programs that know the wave's size exchange data in it without a barrier.
bool Builder::may_overwrite(const Instruction& write, const Place& place) const {
  const bool has_place = write.op == Op::store || write.op == Op::atomic;
  if (!has_place && write.op != Op::image_write) return true;
  const auto written_binding = own_binding(function_, function_.operands(write)[0]);
  const auto binding = own_binding(function_, place.base);
  if (written_binding && binding && written_binding != binding) return false;
  if (!has_place) return true;

  const Place written = place_of(function_, write);
  const auto stride_bits = [&](Value varying) {
    return varying == Value::none ? kOffsetBits : trailing_zeros(varying);
  };
  if (place.space == Space::scratch && place.varying == written.varying)
    return may_overlap(place, written, kOffsetBits);
  return may_overlap(place, written, std::min({stride_bits(place.varying), stride_bits(written.varying), kOffsetBits}));
}

// Or the first that is too far back to tell. Value::none if there is no such write.
Value Builder::last_write_to(const Place& place) const {
  const std::vector<Value>& writes = writes_[static_cast<unsigned>(memory_kind(place.space))];
  const size_t most_passed = switches_[Switch::forward_memory] ? kMostWritesPassed : 0;
  for (size_t passed = 0; passed < writes.size(); ++passed) {
    const Value write = writes[writes.size() - 1 - passed];
    if (passed == most_passed || may_overwrite(function_[write], place)) return write;
  }
  return Value::none;
}

bool Builder::read_still_holds(Value read) const {
  const Instruction& instruction = function_[read];
  const MemoryFlags flags = memory_flags(instruction);
  if (flags.readonly && !flags.is_volatile) return true;
  // A write further down a loop comes before this point, too.
  if (!is_private(flags) || read < innermost_loop_) return false;
  const std::vector<Value>& writes = writes_[static_cast<unsigned>(memory_kind(instruction))];
  if (writes.empty() || read > writes.back()) return true;
  return instruction.op == Op::load && read > last_write_to(place_of(function_, instruction));
}

// The value that a load would find, if a store or the constant data tell it.
Value Builder::known_contents(Type type, Values operands, const MemoryAccess& access) {
  if (access.space == Space::constant_data) return constant_contents(type, place_of(function_, operands, access, type));
  // A store beyond a robust buffer's end is dropped, and so is a helper lane's.
  const bool may_be_dropped =
      access.flags.robust || (function_.facts.stage == Stage::fragment && access.space != Space::scratch);
  if (access.flags.readonly || !is_private(access.flags) || may_be_dropped || !switches_[Switch::forward_memory])
    return Value::none;
  const Place place = place_of(function_, operands, access, type);
  const Value store = last_write_to(place);
  if (op(store) != Op::store || store < innermost_loop_ || known_[index(store)].out_of_scope) return Value::none;
  const bool fits = this->type(operand(store, 2)) == type && place_of(function_, function_[store]) == place;
  return fits && is_private(memory_flags(function_[store])) ? operand(store, 2) : Value::none;
}

Value Builder::constant_contents(Type type, const Place& place) {
  const std::vector<uint8_t>& data = function_.constant_data;
  if (place.varying != Value::none || is_tuple(type) || place.end() > std::ssize(data)) return Value::none;
  uint64_t bits = 0;
  std::memcpy(&bits, &data[place.offset], place.bytes);
  return constant(type, bits);
}

}  // namespace vkgraft::ir
