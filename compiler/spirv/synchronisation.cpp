// Atomics, barriers and the clock.
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::AtomicOp;
using Semantics = spv::MemorySemanticsMask;

constexpr Semantics kBothWays = Semantics::AcquireRelease | Semantics::SequentiallyConsistent;
constexpr Semantics kAcquiring = Semantics::Acquire | kBothWays;
constexpr Semantics kReleasing = Semantics::Release | kBothWays;

ir::Scope scope_of(Context& c, Id id) {
  const uint32_t scope = c.constant(id);
  switch (static_cast<spv::Scope>(scope)) {
    case spv::Scope::Invocation: return ir::Scope::invocation;
    case spv::Scope::Subgroup: return ir::Scope::subgroup;
    case spv::Scope::Workgroup:
      return c.source.stage == ir::Stage::compute ? ir::Scope::workgroup : ir::Scope::subgroup;
    case spv::Scope::Device:
    case spv::Scope::QueueFamily: return ir::Scope::device;
    default: unsupported("scope", scope);
  }
}

Semantics semantics_of(Context& c, Id id) { return static_cast<Semantics>(c.constant(id)); }

ir::Barrier memory_barrier(const Context& c, ir::Scope scope, Semantics semantics) {
  constexpr Semantics kDeviceMemory =
      Semantics::UniformMemory | Semantics::ImageMemory | Semantics::CrossWorkgroupMemory;
  const bool shared = has(semantics, Semantics::WorkgroupMemory) && c.source.stage == ir::Stage::compute;
  const bool device = has(semantics, kDeviceMemory);
  if (scope == ir::Scope::invocation || (!shared && !device) || !has(semantics, kAcquiring | kReleasing)) return {};
  return {.memory = device ? scope : std::min(scope, ir::Scope::workgroup),
          .acquire = has(semantics, kAcquiring),
          .release = has(semantics, kReleasing),
          .shared = shared,
          .buffers_and_images = device};
}

void emit_barrier(Context& c, ir::Barrier barrier) {
  if (barrier.execution == ir::Scope::invocation && !barrier.acquire && !barrier.release) return;
  c.b.emit(Op::barrier, ir::Type::none, {}, barrier);
}

// Old versions of glslang gave barriers no ordering, and barrier() no memory at all.
void barrier(Context& c, Instruction in) {
  const bool waits = in.opcode() == OpControlBarrier;
  Semantics semantics = semantics_of(c, in[waits ? 3 : 2]);
  ir::Scope scope = scope_of(c, in[waits ? 2 : 1]);
  const ir::Scope execution = waits ? std::min(scope_of(c, in[1]), ir::Scope::workgroup) : ir::Scope::invocation;
  if (execution == ir::Scope::workgroup && semantics == Semantics::MaskNone) {
    semantics = Semantics::WorkgroupMemory;
    scope = ir::Scope::workgroup;
  }
  if (!has(semantics, kAcquiring | kReleasing)) semantics = semantics | Semantics::AcquireRelease;
  ir::Barrier result = memory_barrier(c, scope, semantics);
  result.execution = execution;
  emit_barrier(c, result);
}

struct Atomic {
  ir::ImageOp kind;  // A load, a store or an atomic, whatever the memory.
  AtomicOp op = AtomicOp::none;
  Value data = Value::none;
  Value comparand = Value::none;
};

Value access_atomically(Context& c, const Pointer& pointer, const Atomic& atomic) {
  if (pointer.place == Place::texel) {
    return access_texel(c, pointer, atomic.kind, atomic.op, atomic.data, atomic.comparand);
  }
  require(pointer.place == Place::storage_buffer || pointer.place == Place::shared || pointer.place == Place::global,
          "an atomic is on the wrong kind of memory");
  const Access access(c, pointer, {spv::MemoryAccessMask::Volatile});
  ir::MemoryAccess where = access.of(pointer.part);
  where.atomic = atomic.op;
  const ir::Type type = pointer.part.type->scalar;
  switch (atomic.kind) {
    case ir::ImageOp::load: return c.b.emit(Op::load, type, {access.base, access.offset}, where);
    case ir::ImageOp::store:
      return c.b.emit(Op::store, ir::Type::none, {access.base, access.offset, atomic.data}, where);
    default: return c.b.emit(Op::atomic, type, {access.base, access.offset, atomic.data, atomic.comparand}, where);
  }
}

// The pointer is at `word`, followed by the scope and the semantics. These become barriers around the access.
Value ordered_access(Context& c, Instruction in, uint32_t word, const Atomic& atomic) {
  const Pointer& pointer = pointer_of(c, in[word]);
  const Semantics own_memory = pointer.place == Place::shared ? Semantics::WorkgroupMemory : Semantics::UniformMemory;
  const ir::Barrier ordering = memory_barrier(c, scope_of(c, in[word + 1]), semantics_of(c, in[word + 2]) | own_memory);
  ir::Barrier before = ordering;
  ir::Barrier after = ordering;
  before.acquire = false;
  after.release = false;
  emit_barrier(c, before);
  const Value result = access_atomically(c, pointer, atomic);
  emit_barrier(c, after);
  return result;
}

ir::Type atomic_type(Context& c, Id pointer) {
  const Type& type = *pointer_of(c, pointer).part.type;
  require(type.kind == TypeKind::scalar, "an atomic is not on a scalar");
  if (type.scalar != ir::Type::b32 && type.scalar != ir::Type::b64) unsupported("an atomic of fewer than 32 bits");
  return type.scalar;
}

void modify(Context& c, Instruction in, AtomicOp op) {
  const ir::Type type = atomic_type(c, in[3]);
  Atomic atomic{ir::ImageOp::atomic, op};
  if (op == AtomicOp::compare_exchange) {
    atomic.data = c.scalar(in[7], type);
    atomic.comparand = c.scalar(in[8], type);
  } else if (in.opcode() == OpAtomicIIncrement || in.opcode() == OpAtomicIDecrement) {
    atomic.data = c.b.constant(type, 1);
  } else {
    atomic.data = c.scalar(in[6], type);
  }
  c.define_result(in, ordered_access(c, in, 3, atomic));
}

void read_clock(Context& c, Instruction in) {
  const ir::Scope scope = scope_of(c, in[3]) == ir::Scope::device ? ir::Scope::device : ir::Scope::subgroup;
  const Value time = c.b.emit(Op::clock, ir::Type::b64, {}, ir::Clock{scope});
  if (c.type(in[1]).scalar_count == 1) return c.define_result(in, time);
  c.define_result(in, std::array{c.b.low32(time), c.b.high32(time)});
}

}  // namespace

bool translate_synchronisation(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpControlBarrier:
    case OpMemoryBarrier: barrier(c, in); break;
    case OpAtomicLoad:
      atomic_type(c, in[3]);
      c.define_result(in, ordered_access(c, in, 3, {ir::ImageOp::load}));
      break;
    case OpAtomicStore:
      ordered_access(c, in, 1, {.kind = ir::ImageOp::store, .data = c.scalar(in[4], atomic_type(c, in[1]))});
      break;
    case OpAtomicExchange: modify(c, in, AtomicOp::exchange); break;
    case OpAtomicCompareExchange: modify(c, in, AtomicOp::compare_exchange); break;
    case OpAtomicIIncrement:
    case OpAtomicIAdd: modify(c, in, AtomicOp::add); break;
    case OpAtomicIDecrement:
    case OpAtomicISub: modify(c, in, AtomicOp::sub); break;
    case OpAtomicSMin: modify(c, in, AtomicOp::imin); break;
    case OpAtomicUMin: modify(c, in, AtomicOp::umin); break;
    case OpAtomicSMax: modify(c, in, AtomicOp::imax); break;
    case OpAtomicUMax: modify(c, in, AtomicOp::umax); break;
    case OpAtomicAnd: modify(c, in, AtomicOp::bit_and); break;
    case OpAtomicOr: modify(c, in, AtomicOp::bit_or); break;
    case OpAtomicXor: modify(c, in, AtomicOp::bit_xor); break;
    case OpAtomicFAddEXT: modify(c, in, AtomicOp::fadd); break;
    case OpAtomicFMinEXT: modify(c, in, AtomicOp::fmin); break;
    case OpAtomicFMaxEXT: modify(c, in, AtomicOp::fmax); break;
    case OpReadClockKHR: read_clock(c, in); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
