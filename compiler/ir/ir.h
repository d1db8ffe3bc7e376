#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "compiler/ir/ops.h"
#include "compiler/ir/payloads.h"

// A scalar SSA form in one flat list. A value is the index of its instruction, operands always come earlier in the
// list, and control flow is nested markers. A pass reads one function from front to back and builds the next.
namespace vkgraft::ir {

// Types are sizes; the operation says what the bits mean. Tuples are descriptors and the data of wide accesses.
enum class Type : uint8_t { none, b1, b8, b16, b32, b64, b16x2, dwords2, dwords3, dwords4, dwords8, dwords16 };

constexpr unsigned bit_size(Type type) {
  constexpr unsigned kBits[] = {0, 1, 8, 16, 32, 64, 32, 64, 96, 128, 256, 512};
  return kBits[static_cast<unsigned>(type)];
}
constexpr unsigned dword_count(Type type) { return (bit_size(type) + 31) / 32; }
constexpr bool is_tuple(Type type) { return type >= Type::dwords2; }

// The smallest of b32 and the tuples that holds so many dwords.
constexpr Type dwords_type(unsigned count) {
  if (count > 4) return count > 8 ? Type::dwords16 : Type::dwords8;
  constexpr Type kTypes[] = {Type::none, Type::b32, Type::dwords2, Type::dwords3, Type::dwords4};
  return kTypes[count];
}

constexpr uint32_t index(Value value) { return static_cast<uint32_t>(value); }
constexpr Value after(Value value, uint32_t distance = 1) { return static_cast<Value>(index(value) + distance); }
constexpr uint32_t index(ConstructId id) { return static_cast<uint32_t>(id); }

template <typename Payload>
uint64_t to_bits(const Payload& payload) {
  static_assert(sizeof(Payload) <= sizeof(uint64_t) && std::has_unique_object_representations_v<Payload>);
  uint64_t bits = 0;
  std::memcpy(&bits, &payload, sizeof payload);
  return bits;
}

struct Instruction {
  Op op = Op::nop;
  Type type = Type::none;
  uint16_t operand_count = 0;
  uint32_t first_operand = 0;  // In Function::operand_pool.
  uint64_t payload = 0;

  template <typename Payload>
  Payload as() const {
    Payload result;
    std::memcpy(static_cast<void*>(&result), &payload, sizeof result);
    return result;
  }
};

enum class ConstructKind : uint8_t { branch, loop, block };
enum class ControlHint : uint8_t { none, flatten_or_unroll, keep };

//   if_begin c ... if_else ... if_end   phis    The else marker is always there.
//   loop_begin  phis ... loop_end               Repeats until a break leaves it; nothing falls out of its end.
//   block_begin ... block_end           phis    A block_break jumps to the end of any block around it.
//
// So `break`, `continue`, `switch` and `return` are all breaks out of a block. Only closing markers and floating
// instructions follow a break or a loop_end, up to the first marker that something reaches. Phis follow their marker
// directly, in order. A value may be used wherever its instruction dominates, also outside its construct.
struct Construct {
  ConstructKind kind = ConstructKind::block;
  ControlHint hint = ControlHint::none;
  uint16_t phi_count = 0;
  ConstructId parent = ConstructId::none;
  Value begin = Value::none;
  Value middle = Value::none;  // A branch's if_else.
  Value end = Value::none;
  Value last_break = Value::none;  // A block's breaks are chained through Break::previous.

  // The instruction after it and its phis.
  Value next() const { return after(end, kind == ConstructKind::loop ? 1 : 1 + phi_count); }
};

// A variable of the function, flattened to scalars. A slot keeps one type: b1, b8, b16, b32, b64 or a descriptor.
struct Local {
  uint32_t slot_count = 0;
};

enum class Stage : uint8_t { vertex, fragment, compute };
enum class DepthLayout : uint8_t { any, greater, less, unchanged };

// The hardware has one mode for 32-bit floats and one for the other widths.
struct FloatMode {
  bool keep_denormals_32 = false;
  bool keep_denormals_16_64 = true;
  bool must_flush = false;  // The shader asks for flushing, so even a multiplication by one has an effect.
  bool round_to_zero_32 = false;
  bool round_to_zero_16_64 = false;
  bool names_rounding_16_64 = false;  // For all of the shader or for one conversion. Otherwise either will do.
};

struct ShaderFacts {
  Stage stage = Stage::compute;
  uint8_t wave_size = 64;
  FloatMode float_mode;
  std::array<uint16_t, 3> workgroup_size = {1, 1, 1};
  uint32_t shared_bytes = 0;
  uint32_t scratch_bytes = 0;  // For each lane.
  uint8_t clip_distances = 0;
  uint8_t cull_distances = 0;
  bool early_fragment_tests = false;
  bool post_depth_coverage = false;
  bool sample_shading = false;     // It declares an input that is evaluated for each sample.
  bool needs_helpers = false;      // Helper lanes take part in subgroup operations, even if nothing takes derivatives.
  bool distinct_bindings = false;  // A write through one binding changes nothing that another one reads.
  DepthLayout depth_layout = DepthLayout::any;

  // What depends on a value's other uses would differ between two pipelines with the same position, and many games
  // forget to declare that invariant.
  bool may_reassociate() const { return stage != Stage::vertex; }
  uint32_t invocations() const { return uint32_t{workgroup_size[0]} * workgroup_size[1] * workgroup_size[2]; }
};

struct Function {
  ShaderFacts facts;
  std::vector<Instruction> instructions = {Instruction{}};  // The first is Value::none.
  std::vector<Value> operand_pool;
  std::vector<Construct> constructs = {Construct{}};  // The first is ConstructId::none, around everything.
  std::vector<Local> locals;
  std::vector<uint8_t> constant_data;

  uint32_t size() const { return instructions.size(); }
  const Instruction& operator[](Value value) const { return instructions[index(value)]; }
  Instruction& operator[](Value value) { return instructions[index(value)]; }
  const Construct& operator[](ConstructId id) const { return constructs[index(id)]; }
  Construct& operator[](ConstructId id) { return constructs[index(id)]; }

  std::span<const Value> operands(const Instruction& instruction) const {
    return {operand_pool.data() + instruction.first_operand, instruction.operand_count};
  }
  std::span<const Value> operands(Value value) const { return operands((*this)[value]); }
  Value operand(Value value, unsigned position) const { return operand_pool[(*this)[value].first_operand + position]; }
};

}  // namespace vkgraft::ir
