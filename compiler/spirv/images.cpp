#include "compiler/spirv/maths.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using ir::ImageDim;
using ir::ImageOp;
using ir::Type::b32;
using Slot = ir::ImageOperand;
using Mask = spv::ImageOperandsMask;

// A sparse read gives its residency code behind the texel.
constexpr uint32_t kResidencyDword = 4;

// Gathers the operands of one image_read or image_write.
class ImageCall {
 public:
  ImageCall(Context& context, ImageOp op, const Pointer* image, bool non_uniform);
  ImageCall(Context& context, ImageOp op, Id texture);

  Value& operator[](Slot slot) { return slots_[static_cast<size_t>(slot)]; }
  Value* from(Slot slot) { return &(*this)[slot]; }
  uint32_t size_components() const { return (access.dim == ImageDim::cube ? 2 : access.dimensions()) + access.arrayed; }

  void set_coordinates(Operand coordinates);
  void project(Operand coordinates);
  void read_operands(Instruction in, uint32_t word);
  Value as_float(Value value);
  Value scalar_float(Id id) { return as_float(c.numbers(id, 1)[0]); }
  Value emit(ir::Type type);

  ir::ImageAccess access = {};
  const Value* four_offsets = nullptr;
  uint32_t channels = kMaxComponents;  // That a store must give.

 private:
  void set_offsets(Id id);

  Context& c;
  std::array<Value, static_cast<size_t>(Slot::count)> slots_ = {};
};

ImageCall::ImageCall(Context& context, ImageOp op, const Pointer* image, bool non_uniform) : c(context) {
  const Type& type = image_type_of(image);
  const ImageType& shape = type.image;
  const bool is_storage = shape.storage && shape.dim != ImageDim::subpass;
  access = {
      .op = op, .dim = shape.dim, .arrayed = shape.arrayed, .multisampled = shape.multisampled, .kind = type.number};
  access.flags = is_storage ? memory_flags(c, image->part.traits) : ir::MemoryFlags{.readonly = true};
  access.wide = type.element->scalar == ir::Type::b64;
  if (c.source.switches[ir::Switch::trim_texels]) channels = shape.channels;
  const bool writes = op == ImageOp::store || op == ImageOp::atomic;
  require(!writes || is_storage, "the image cannot be written");
  require(op != ImageOp::load || shape.storage, "the image cannot be read without a sampler");
  require(shape.dim != ImageDim::subpass || (op == ImageOp::load && c.source.stage == ir::Stage::fragment),
          "an input attachment can only be read, by a fragment shader");
  require(!access.is_sampled() || (shape.dim != ImageDim::buffer && !shape.multisampled),
          "the image cannot be sampled");
  if (writes) access.flags.readonly = false;

  non_uniform |= c.source.workarounds.non_uniform_images;
  (*this)[Slot::image] = descriptor_of(c, *image, descriptor_kind(shape), non_uniform);
}

ImageCall::ImageCall(Context& context, ImageOp op, Id texture)
    : ImageCall(context, op, texture_of(context, texture).image, (context.entry(texture).traits & kNonUniform) != 0) {
  if (!access.is_sampled()) return;
  const Pointer* sampler = texture_of(c, texture).sampler;
  require(sampler != nullptr, "the image has no sampler");
  const bool non_uniform = (c.entry(texture).traits & kNonUniform) != 0 || c.source.workarounds.non_uniform_images;
  (*this)[Slot::sampler] = descriptor_of(c, *sampler, ir::DescriptorKind::sampler, non_uniform);
}

Value ImageCall::as_float(Value value) {
  require(is_float(c.b.type(value)), "an operand is not a float");
  return c.b.convert(Op::f2f, b32, value);
}

void ImageCall::set_coordinates(Operand coordinates) {
  // Without a sampler, a cube's face and layer share a coordinate.
  const bool has_layer = access.arrayed && access.op != ImageOp::query_lod && access.dim != ImageDim::subpass &&
                         (access.is_sampled() || access.dim != ImageDim::cube);
  const uint32_t count = access.dimensions() + has_layer;
  require(is_integer(coordinates.type->scalar) && coordinates.size() >= count, "there are too few coordinates");
  for (uint32_t i = 0; i < count; ++i) {
    from(Slot::x)[i] = access.is_sampled() ? as_float(coordinates[i]) : resize(c.b, coordinates[i], b32, Op::sext);
  }
}

void ImageCall::project(Operand coordinates) {
  require(coordinates.size() > access.dimensions(), "there are too few coordinates");
  const Value factor = Maths(c).reciprocal(as_float(coordinates[access.dimensions()]));
  for (uint32_t i = 0; i < access.dimensions(); ++i) from(Slot::x)[i] = c.b.fmul(from(Slot::x)[i], factor);
  Value& reference = (*this)[Slot::compare];
  if (reference != Value::none) reference = c.b.fmul(reference, factor);
}

void ImageCall::set_offsets(Id id) {
  require(access.dim != ImageDim::cube, "a cube has an offset");
  const Operand offsets = c.value(id);
  require(is_integer(offsets.type->scalar) && offsets.size() >= access.dimensions(), "there are too few offsets");
  bool all_zero = true;
  for (uint32_t i = 0; i < access.dimensions(); ++i) all_zero &= c.b.is_constant(offsets[i], 0);
  for (uint32_t i = 0; i < access.dimensions() && !all_zero; ++i) {
    const Value offset = resize(c.b, offsets[i], b32, Op::sext);
    if (access.is_sampled()) {
      from(Slot::offset_x)[i] = offset;
    } else {
      from(Slot::x)[i] = c.b.iadd(from(Slot::x)[i], offset);
    }
  }
}

void ImageCall::read_operands(Instruction in, uint32_t word) {
  constexpr Mask kSampling = Mask::Bias | Mask::Grad | Mask::MinLod | Mask::ConstOffsets | Mask::Offsets;
  constexpr Mask kCoherence =
      Mask::MakeTexelAvailable | Mask::MakeTexelVisible | Mask::NonPrivateTexel | Mask::VolatileTexel;
  constexpr Mask kKnown = kSampling | kCoherence | Mask::Lod | Mask::ConstOffset | Mask::Offset | Mask::Sample |
                          Mask::SignExtend | Mask::ZeroExtend | Mask::Nontemporal;
  const Mask mask = word < in.size() ? in.as<Mask>(word++) : Mask::MaskNone;
  if (has(mask, ~kKnown)) unsupported("image operand", static_cast<uint32_t>(mask & ~kKnown));
  require(access.is_sampled() || !has(mask, kSampling), "an image operand needs a sampler");
  require(has(mask, Mask::Bias) + has(mask, Mask::Lod) + has(mask, Mask::Grad) <= 1, "the level is given twice");
  require(has(mask, Mask::Sample) == access.multisampled, "only a multisampled image has, and needs, a sample");

  if (has(mask, Mask::Bias)) (*this)[Slot::bias] = scalar_float(in[word++]);
  if (has(mask, Mask::Lod)) (*this)[Slot::lod] = access.is_sampled() ? scalar_float(in[word++]) : c.integer(in[word++]);
  for (const Slot first : {Slot::ddx_x, Slot::ddy_x}) {
    if (!has(mask, Mask::Grad)) break;
    const Operand gradient = c.numbers(in[word++], access.dimensions());
    for (uint32_t i = 0; i < access.dimensions(); ++i) from(first)[i] = as_float(gradient[i]);
  }
  if (has(mask, Mask::ConstOffset)) set_offsets(in[word++]);
  if (has(mask, Mask::Offset)) set_offsets(in[word++]);
  if (has(mask, Mask::ConstOffsets)) four_offsets = c.value(in[word++], b32, 8);
  if (has(mask, Mask::Sample)) (*this)[Slot::sample] = c.integer(in[word++]);
  if (has(mask, Mask::MinLod)) (*this)[Slot::min_lod] = scalar_float(in[word++]);
  word += has(mask, Mask::MakeTexelAvailable) + has(mask, Mask::MakeTexelVisible);
  if (has(mask, Mask::Offsets)) four_offsets = c.value(in[word], b32, 8);

  if (has(mask, kCoherence)) access.flags = {.coherent = true, .is_volatile = access.flags.is_volatile};
  if (has(mask, Mask::VolatileTexel)) access.flags.is_volatile = true;
  if (has(mask, Mask::Nontemporal)) access.flags.nontemporal = true;
  if (has(mask, Mask::SignExtend)) access.kind = ir::NumberKind::sint;
  if (has(mask, Mask::ZeroExtend)) access.kind = ir::NumberKind::uint;
}

Value ImageCall::emit(ir::Type type) {
  const bool writes = access.op == ImageOp::store || access.op == ImageOp::atomic;
  return c.b.emit(writes ? Op::image_write : Op::image_read, type, Values(slots_), access);
}

// One component of what an image_read gave, in the width that the shader asks for.
Value texel_component(Context& c, const ImageCall& call, Value texel, uint32_t component, const Type& type) {
  ir::Builder& b = c.b;
  if (call.access.wide) {
    require(type.scalar == ir::Type::b64, "the result type is wrong");
    return component == 0 ? b.pack64(b.extract(texel, 0), b.extract(texel, 1)) : b.u64(component == 3 ? 1 : 0);
  }
  const Value dword = b.extract(texel, component);
  if (type.number == ir::NumberKind::floating) return b.convert(Op::f2f, type.scalar, dword);
  return resize(b, dword, type.scalar, call.access.kind == ir::NumberKind::sint ? Op::sext : Op::zext);
}

bool is_sparse(spv::Op opcode) { return opcode >= OpImageSparseSampleImplicitLod && opcode <= OpImageSparseRead; }

// A sparse instruction's result is a structure of the residency code and the texel.
const Type& texel_type(Context& c, Instruction in) {
  if (!is_sparse(in.opcode())) return c.integer_result(in);
  const Type& pair = c.type(in[1]);
  require(pair.kind == TypeKind::structure && pair.length == 2, "the result type is wrong");
  const Type& texel = *pair.members[1].type;
  require(texel.is_vector_or_scalar() && is_integer(texel.scalar), "the result type is wrong");
  return texel;
}

void define_texel(Context& c, Instruction in, ImageCall& call) {
  const Type& type = texel_type(c, in);
  const bool sparse = is_sparse(in.opcode());
  std::array<Value, 1 + kMaxComponents> result{};
  Value& residency = result[0];
  const auto read = [&] {
    const Value texel = call.emit(sparse ? ir::Type::dwords8 : ir::Type::dwords4);
    if (sparse) {
      const Value code = c.b.extract(texel, kResidencyDword);
      residency = residency == Value::none ? code : c.b.bit_or(residency, code);
    }
    return texel;
  };
  if (call.four_offsets == nullptr) {
    const Value texel = read();
    for (uint32_t i = 0; i < type.scalar_count; ++i) result[1 + i] = texel_component(c, call, texel, i, type);
  } else {
    // Each component is the texel at its own offset, which a gather there gives last.
    require(call.access.op == ImageOp::gather && call.access.dim == ImageDim::d2, "only a gather takes four offsets");
    for (uint32_t i = 0; i < type.scalar_count; ++i) {
      call[Slot::offset_x] = call.four_offsets[2 * i];
      call[Slot::offset_y] = call.four_offsets[2 * i + 1];
      result[1 + i] = texel_component(c, call, read(), 3, type);
    }
  }
  c.define_result(in, Values(result).subspan(sparse ? 0 : 1, type.scalar_count + (sparse ? 1 : 0)));
}

struct Sampling {
  bool compares = false;
  bool projects = false;
};

void sample(Context& c, Instruction in, ImageOp op, Sampling how) {
  ImageCall call(c, op, in[3]);
  c.set_float_flags(in[2], b32);
  const Operand coordinates = c.value(in[4]);
  call.set_coordinates(coordinates);
  uint32_t word = 5;
  if (how.compares) {
    call[Slot::compare] = call.scalar_float(in[word++]);
  } else if (op == ImageOp::gather) {
    call.access.gather_component = c.constant(in[word++]) % kMaxComponents;
  }
  require(op != ImageOp::gather || call.access.dim == ImageDim::d2 || call.access.dim == ImageDim::cube,
          "a gather needs a 2D image or a cube");
  if (how.projects) call.project(coordinates);
  call.read_operands(in, word);

  const bool is_implicit = call[Slot::lod] == Value::none && call[Slot::ddx_x] == Value::none;
  if (is_implicit && !c.has_derivatives()) {
    call[Slot::bias] = Value::none;
    if (op == ImageOp::sample) call[Slot::lod] = c.b.f32(0);
  }
  define_texel(c, in, call);
}

void fetch(Context& c, Instruction in, ImageOp op) {
  ImageCall call(c, op, in[3]);
  c.set_float_flags(in[2], b32);
  call.set_coordinates(c.value(in[4]));
  call.read_operands(in, 5);
  define_texel(c, in, call);
}

void write(Context& c, Instruction in) {
  ImageCall call(c, ImageOp::store, in[1]);
  call.set_coordinates(c.value(in[2]));
  call.read_operands(in, 4);
  const Operand texel = c.value(in[3]);
  require(texel.type->is_vector_or_scalar() && is_integer(texel.type->scalar), "the texel has the wrong type");
  require(call.access.wide == (texel.type->scalar == ir::Type::b64), "the texel has the wrong type");
  c.b.float_flags = {};
  for (uint32_t i = 0; i < (call.access.wide ? 1 : std::min(texel.size(), call.channels)); ++i) {
    const Op extension = call.access.kind == ir::NumberKind::sint ? Op::sext : Op::zext;
    const Op widening = texel.type->number == ir::NumberKind::floating ? Op::f2f : extension;
    call.from(Slot::data_x)[i] = call.access.wide ? texel[i] : c.b.convert(widening, b32, texel[i]);
  }
  call.emit(ir::Type::none);
}

void query(Context& c, Instruction in, ImageOp op) {
  ImageCall call(c, op, in[3]);
  call.access.flags = {.readonly = true};
  call.access.wide = false;
  uint32_t components = op == ImageOp::size ? call.size_components() : 1;
  if (in.opcode() == OpImageQuerySizeLod) call[Slot::lod] = c.integer(in[4]);
  if (op == ImageOp::query_lod) {
    require(c.has_derivatives(), "this stage has no derivatives");
    c.set_float_flags(in[2], b32);
    call.set_coordinates(c.value(in[4]));
    components = 2;
  }
  require(op == ImageOp::size || call.access.dim != ImageDim::buffer, "a buffer has neither levels nor samples");
  require(c.type(in[1]).scalar_count == components, "the result type is wrong");
  define_texel(c, in, call);
}

}  // namespace

Value access_texel(Context& c, const Pointer& pointer, ir::ImageOp op, ir::AtomicOp atomic, Value data,
                   Value comparand) {
  const Texel& texel = *pointer.texel;
  ImageCall call(c, op, texel.image, (pointer.part.traits & kNonUniform) != 0);
  call.set_coordinates(texel.coordinates);
  if (call.access.multisampled) call[Slot::sample] = texel.sample;
  call[Slot::data_x] = data;
  call[Slot::comparand] = comparand;
  call.access.atomic = atomic;
  call.access.flags = {.coherent = true, .is_volatile = true};
  const Type& type = *pointer.part.type;
  if (op == ImageOp::load) return texel_component(c, call, call.emit(ir::Type::dwords4), 0, type);
  return call.emit(op == ImageOp::store ? ir::Type::none : type.scalar);
}

bool translate_image(Context& c, Instruction in) {
  switch (in.opcode()) {
    case OpSampledImage:
    case OpImage: translate_texture(c, in); break;
    case OpImageSparseSampleImplicitLod:
    case OpImageSparseSampleExplicitLod:
    case OpImageSampleImplicitLod:
    case OpImageSampleExplicitLod: sample(c, in, ImageOp::sample, {}); break;
    case OpImageSparseSampleDrefImplicitLod:
    case OpImageSparseSampleDrefExplicitLod:
    case OpImageSampleDrefImplicitLod:
    case OpImageSampleDrefExplicitLod: sample(c, in, ImageOp::sample, {.compares = true}); break;
    case OpImageSampleProjImplicitLod:
    case OpImageSampleProjExplicitLod: sample(c, in, ImageOp::sample, {.projects = true}); break;
    case OpImageSampleProjDrefImplicitLod:
    case OpImageSampleProjDrefExplicitLod: sample(c, in, ImageOp::sample, {.compares = true, .projects = true}); break;
    case OpImageSparseGather:
    case OpImageGather: sample(c, in, ImageOp::gather, {}); break;
    case OpImageSparseDrefGather:
    case OpImageDrefGather: sample(c, in, ImageOp::gather, {.compares = true}); break;
    case OpImageSparseFetch:
    case OpImageFetch: fetch(c, in, ImageOp::fetch); break;
    case OpImageSparseRead:
    case OpImageRead: fetch(c, in, ImageOp::load); break;
    case OpImageSparseTexelsResident: c.define_result(in, c.b.ieq(c.integer(in[3]), 0)); break;
    case OpImageWrite: write(c, in); break;
    case OpImageQuerySize:
    case OpImageQuerySizeLod: query(c, in, ImageOp::size); break;
    case OpImageQueryLod: query(c, in, ImageOp::query_lod); break;
    case OpImageQueryLevels: query(c, in, ImageOp::levels); break;
    case OpImageQuerySamples: query(c, in, ImageOp::samples); break;
    case OpImageTexelPointer: translate_texel_pointer(c, in); break;
    default: return false;
  }
  return true;
}

}  // namespace vkgraft::spirv
