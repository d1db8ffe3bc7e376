#include "compiler/spirv/context.h"

#include <algorithm>

#include "compiler/spirv/pointers.h"

namespace vkgraft::spirv {
namespace {

ir::ShaderFacts first_facts(const Source& source) { return {.stage = source.stage, .wave_size = source.subgroup_size}; }

uint32_t expected_instructions(const Source& source) {
  constexpr size_t kWordsPerInstruction = 4;
  return std::min<size_t>(source.words.size() / kWordsPerInstruction, kMaxInstructions) + 64;
}

}  // namespace

Context::Context(const Source& source, uint32_t id_bound)
    : source(source),
      b(first_facts(source), source.switches, expected_instructions(source)),
      entries_(id_bound),
      id_bound_(id_bound) {}

Operand Context::numbers(Id id, uint32_t count) {
  const Operand found = value(id);
  if (!is_integer(found.type->scalar) || found.size() != count) wrong_type(id);
  return found;
}

Value Context::integer(Id id, Op extension) {
  const Operand found = numbers(id, 1);
  return found.type->scalar == ir::Type::b32 ? found[0] : resize(b, found[0], ir::Type::b32, extension);
}

uint32_t Context::constant(Id id) {
  const auto bits = b.constant_bits(numbers(id, 1)[0]);
  if (!bits) invalid(id, "is not a constant");
  return std::min<uint64_t>(*bits, UINT32_MAX);
}

Entry& Context::declare(Id id, Kind kind) {
  Entry& declared = entry(id, Kind::none, "is defined twice");
  declared.kind = kind;
  return declared;
}

void Context::define_copy(Id id, const Entry& original) {
  const Traits non_uniform = original.traits & kNonUniform;
  Entry& copy = define(id, original.kind, *original.type);
  copy.traits |= non_uniform;
  switch (original.kind) {
    case Kind::pointer: copy.pointer = original.pointer; break;
    case Kind::texture: copy.texture = original.texture; break;
    default: copy.values = original.values; break;
  }
}

void Context::define_result(Instruction in, Values values) {
  const Type& result = type(in[1]);
  require(result.scalar_count == values.size(), "the result type is wrong");
  define_each(in, result, [&](uint32_t i) {
    require(b.type(values[i]) == result.scalar_type(i), "the result type is wrong");
    return values[i];
  });
}

const Type& Context::integer_result(Instruction in) {
  const Type& result = type(in[1]);
  require(result.is_vector_or_scalar() && is_integer(result.scalar), "the result is not an integer");
  return result;
}

const Type& Context::boolean_result(Instruction in) {
  const Type& result = type(in[1]);
  require(result.is_vector_or_scalar() && result.scalar == ir::Type::b1, "the result is not a Boolean");
  return result;
}

const Type& Context::float_result(Instruction in) {
  const Type& result = type(in[1]);
  require((result.is_vector_or_scalar() || result.kind == TypeKind::matrix) && is_float(result.scalar),
          "the result is not a float");
  set_float_flags(in[2], result.scalar);
  return result;
}

ir::FloatFlags fast_math_flags(spv::FPFastMathModeMask allowed) {
  using Mask = spv::FPFastMathModeMask;
  if (has(allowed, Mask::Fast)) return {};
  const Mask rewriting = Mask::AllowRecip | Mask::AllowContract | Mask::AllowReassoc | Mask::AllowTransform;
  const Mask specials = Mask::NotNaN | Mask::NotInf;
  return {.exact = (allowed & rewriting) != rewriting,
          .preserve_specials = (allowed & specials) != specials,
          .preserve_signed_zeros = !has(allowed, Mask::NSZ)};
}

void Context::set_float_flags(Id result, ir::Type width) {
  require(is_float(width), "an operand is not a float");
  const Entry& decorated = entry(result);
  b.float_flags = module.float_flags[float_width_index(width)];
  if (decorated.decorations != nullptr) {
    const uint32_t mode = find_decoration(*this, result, spv::Decoration::FPFastMathMode);
    if (mode != kAbsent) b.float_flags = fast_math_flags(static_cast<spv::FPFastMathModeMask>(mode));
  }
  if ((decorated.traits & kExact) != 0) b.float_flags.exact = true;
}

Operand Context::pointer_as_value(Id id) {
  const Entry& found = entry(id);
  if (found.kind == Kind::texture) return {found.type, texture_values(*this, found)};
  return {found.type, pointer_values(*this, *found.pointer, *found.type)};
}

void Context::bad_use(Id id) {
  const Kind kind = entry(id).kind;
  if (kind == Kind::none) invalid(id, "is used before its definition");
  invalid(id, kind > Kind::texture ? "is not a value" : "does not dominate its use");
}

void Context::wrong_type(Id id) { invalid(id, "has the wrong type"); }
void Context::too_large() { unsupported("a shader that is too large once its calls are inlined"); }

void Context::no_values(const Type& type) {
  if (type.kind == TypeKind::none) invalid("a value has no type");
  unsupported("a value that is opaque, endless or too large");
}

}  // namespace vkgraft::spirv
