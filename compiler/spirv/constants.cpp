#include <optional>

#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

std::optional<uint64_t> specialised_bits(Context& c, Id id) {
  const uint32_t wanted = find_decoration(c, id, spv::Decoration::SpecId);
  if (wanted == kAbsent) return std::nullopt;
  for (const Specialisation& given : c.source.specialisations) {
    if (given.id == wanted) return given.bits;
  }
  return std::nullopt;
}

void read_number(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  require(type.kind == TypeKind::scalar && is_integer(type.scalar), "a constant is not a number");
  uint64_t bits = in[3];
  if (type.scalar == ir::Type::b64) bits |= uint64_t{in[4]} << 32;
  if (in.opcode() == OpSpecConstant) bits = specialised_bits(c, in[2]).value_or(bits);
  c.define(in[2], type, c.arena.make(c.b.constant(type.scalar, bits)));
}

void read_null(Context& c, Instruction in) {
  const Type& type = c.type(in[1]);
  if (type.kind == TypeKind::pointer && type.storage == spv::StorageClass::Workgroup) {
    return c.define_result(in, c.b.u32(kNullSharedOffset));
  }
  if (type.is_composite() && !type.has_values) {
    // Only of use as the initialiser of shared memory, which does not look at it.
    return;
  }
  std::array<Value, ir::dword_count(ir::Type::dwords8)> zeros{};
  zeros.fill(c.b.u32(0));
  c.define_each(in, type, [&](uint32_t i) {
    const ir::Type scalar = type.scalar_type(i);
    return is_tuple(scalar) ? c.b.tuple(Values(zeros).first(dword_count(scalar))) : c.b.constant(scalar, 0);
  });
}

// The Builder folds the operation, so it is translated as if it stood in a function.
void read_operation(Context& c, Instruction in) {
  const uint32_t size = in.size() - 1;
  const uint32_t opcode = in[3];
  if (opcode > spv::OpCodeMask) unsupported(static_cast<spv::Op>(opcode));
  auto* words = c.arena.allocate<uint32_t>(size);
  words[0] = size << spv::WordCountShift | opcode;
  for (uint32_t i = 1; i < size; ++i) words[i] = in[i < 3 ? i : i + 1];
  const Instruction operation(words);
  const bool known =
      translate_integer(c, operation) || translate_composite(c, operation) || translate_conversion(c, operation);
  if (!known) unsupported(operation.opcode());
}

}  // namespace

bool read_constant(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpConstant:
    case OpSpecConstant: read_number(c, in); break;
    case OpConstantTrue:
    case OpConstantFalse: c.define_result(in, c.b.boolean(in.opcode() == OpConstantTrue)); break;
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
      c.define_result(in, c.b.boolean(specialised_bits(c, in[2]).value_or(in.opcode() == OpSpecConstantTrue) != 0));
      break;
    case OpConstantNull: read_null(c, in); break;
    case OpSpecConstantOp: read_operation(c, in); break;
    case OpUndef:
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpConstantCompositeReplicateEXT:
    case OpSpecConstantCompositeReplicateEXT: return translate_composite(c, in);
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
