#include "compiler/radv/images.h"

#include <bit>
#include <cfloat>

#include "compiler/ir/unsupported.h"
#include "compiler/radv/resources.h"

namespace vkgraft::radv {
namespace {

using ir::ImageDim;
using ir::ImageOp;
using isa::Opcode;

constexpr BitField kSamplerTruncatesCoordinates = {27, 1, 0};
constexpr BitField kImageWriteCompression = {20, 1, 6};
constexpr unsigned kTexelDwords = 4;
constexpr uint32_t kIdentityFmask = 0x76543210;

// The sampling and the gathering opcodes are each numbered by the sum of these.
enum SampleVariant : uint8_t {
  variant_clamp = 1,
  variant_gradients = 2,
  variant_lod = 4,
  variant_bias = 5,
  variant_lod_zero = 7,
  variant_compare = 8,
  variant_offset = 16,
};

struct AtomicOpcodes {
  ir::AtomicOp op;
  Opcode image, buffer, wide_buffer;
};

#define ATOMIC(op, name) \
  { ir::AtomicOp::op, Opcode::image_atomic_##name, Opcode::buffer_atomic_##name, Opcode::buffer_atomic_##name##_x2 }
constexpr AtomicOpcodes kAtomics[] = {
    ATOMIC(add, add),
    ATOMIC(sub, sub),
    ATOMIC(imin, smin),
    ATOMIC(umin, umin),
    ATOMIC(imax, smax),
    ATOMIC(umax, umax),
    ATOMIC(bit_and, and),
    ATOMIC(bit_or, or),
    ATOMIC(bit_xor, xor),
    ATOMIC(exchange, swap),
    ATOMIC(compare_exchange, cmpswap),
    ATOMIC(fmin, fmin),
    ATOMIC(fmax, fmax),
};
#undef ATOMIC

constexpr Opcode kTexelLoads[] = {Opcode::buffer_load_format_x, Opcode::buffer_load_format_xy,
                                  Opcode::buffer_load_format_xyz, Opcode::buffer_load_format_xyzw};
constexpr Opcode kTexelStores[] = {Opcode::buffer_store_format_x, Opcode::buffer_store_format_xy,
                                   Opcode::buffer_store_format_xyz, Opcode::buffer_store_format_xyzw};

// Operands or dwords in the making.
struct List {
  std::array<Value, 20> values{};
  unsigned size = 0;

  void push(Value value) { values[size++] = value; }
  void push_if_present(Value value) {
    if (present(value)) push(value);
  }
  ir::Values span() const { return {values.data(), size}; }
};

uint8_t low_mask(unsigned bits) { return (1U << bits) - 1; }

class ImageLowering {
 public:
  ImageLowering(Context& context, ImageOperation& operation)
      : context_(context), b(context.b), operation_(operation), access_(operation.access) {}

  Vector sample();
  Vector query_lod();
  Vector load();
  void store();
  Value atomic();

  Value residency = Value::none;  // Of the last read, if the operation needs it.

 private:
  Value& at(ImageOperand first, unsigned next = 0) { return operation_.at(first, next); }
  bool is_texel_buffer() const { return access_.dim == ImageDim::buffer; }
  bool is_float_zero(Value value) const { return b.is_constant(value, 0) || b.is_constant(value, 0x80000000); }

  isa::Dim dim() const;
  ir::HardwareImage payload(Opcode opcode, uint8_t dmask) const;
  List first_operands(Value data = Value::none);
  Vector read(const List& operands, const ir::HardwareImage& image, uint8_t components);
  bool may_use_halves() const;
  Vector read_halves(const List& operands, ir::HardwareImage image, uint8_t components);
  List as_pairs_of_halves(const List& channels);
  Type read_type(unsigned dwords) const { return ir::dwords_type(dwords + (operation_.needs_residency ? 1 : 0)); }
  Vector spread(Value dwords, uint8_t components);

  unsigned choose_variant();
  Value packed_offsets();
  void prepare_coordinates();
  void push_coordinates(List& list);
  bool push_texel_address(List& list);
  Value sample_through_fmask();
  void push_dwords(List& list, Value value);
  Value access_texel_buffer(Opcode opcode, Type type, Value data = Value::none);

  Context& context_;
  ir::Builder& b;
  ImageOperation& operation_;
  ir::ImageAccess& access_;
};

isa::Dim ImageLowering::dim() const {
  switch (access_.dim) {
    case ImageDim::d1: return access_.arrayed ? isa::Dim::d1_array : isa::Dim::d1;
    case ImageDim::d3: return isa::Dim::d3;
    case ImageDim::cube: return access_.is_sampled() ? isa::Dim::cube : isa::Dim::d2_array;
    default:
      if (access_.multisampled) return access_.arrayed ? isa::Dim::d2_msaa_array : isa::Dim::d2_msaa;
      return access_.arrayed ? isa::Dim::d2_array : isa::Dim::d2;
  }
}

ir::HardwareImage ImageLowering::payload(Opcode opcode, uint8_t dmask) const {
  return {.opcode = static_cast<uint16_t>(opcode),
          .dmask = dmask,
          .dim = static_cast<uint8_t>(dim()),
          .flags = access_.flags,
          .unnormalised = !access_.is_sampled()};
}

List ImageLowering::first_operands(Value data) {
  return {{at(ImageOperand::image), access_.is_sampled() ? at(ImageOperand::sampler) : Value::none, data}, 3};
}

Vector ImageLowering::spread(Value dwords, uint8_t components) {
  Vector result{};
  for (unsigned i = 0, next = 0; i < result.size(); ++i) {
    if ((components >> i & 1) != 0) result[i] = b.extract(dwords, next++);
  }
  if (operation_.needs_residency) residency = b.extract(dwords, std::popcount(components));
  return result;
}

// The texture unit's conversions follow neither the shader's rounding nor its flushing.
bool ImageLowering::may_use_halves() const {
  const ir::FloatMode mode = b.function().facts.float_mode;
  return access_.kind == ir::NumberKind::floating && access_.op != ImageOp::query_lod && !is_texel_buffer() &&
         !mode.names_rounding_16_64 && mode.keep_denormals_16_64 && b.switches()[ir::Switch::half_texels];
}

// The builder cancels these conversions against those that follow.
Vector ImageLowering::read_halves(const List& operands, ir::HardwareImage image, uint8_t components) {
  image.halves = true;
  const Value pairs = b.emit(Op::hw_image_read, read_type((std::popcount(components) + 1) / 2), operands.span(), image);
  Vector result{};
  for (unsigned i = 0, next = 0; i < result.size(); ++i) {
    if ((components >> i & 1) == 0) continue;
    result[i] = b.convert(Op::f2f, Type::b32, b.half(b.extract(pairs, next / 2), next % 2));
    ++next;
  }
  return result;
}

// Empty unless each channel is a half that has been widened, or a constant that a half can hold.
List ImageLowering::as_pairs_of_halves(const List& channels) {
  List halves;
  for (const Value channel : channels.span()) {
    const bool is_constant = b.is_constant(channel);
    if (!is_constant && b.op(channel) != Op::f2f) return {};
    const Value half = is_constant ? b.convert(Op::f2f, Type::b16, channel) : b.operand(channel, 0);
    if (b.type(half) != Type::b16 || (is_constant && b.convert(Op::f2f, Type::b32, half) != channel)) return {};
    halves.push(half);
  }
  List pairs;
  for (unsigned i = 0; i < halves.size; i += 2) {
    pairs.push(b.emit(Op::pack16, Type::b32, {halves.values[i], halves.values[std::min(i + 1, halves.size - 1)]}));
  }
  return pairs;
}

Vector ImageLowering::read(const List& operands, const ir::HardwareImage& image, uint8_t components) {
  if (operation_.needs_only_halves && may_use_halves()) return read_halves(operands, image, components);
  return spread(b.emit(Op::hw_image_read, read_type(std::popcount(components)), operands.span(), image), components);
}

// Also drops the operands that the variant makes needless.
unsigned ImageLowering::choose_variant() {
  Value& lod = at(ImageOperand::lod);
  Value& bias = at(ImageOperand::bias);
  Value& clamp = at(ImageOperand::min_lod);
  const unsigned clamp_variant = present(clamp) ? variant_clamp : 0;
  if (operation_.has(ImageOperand::ddx_x)) return variant_gradients + clamp_variant;

  if (access_.op == ImageOp::gather && !present(lod) && !present(bias)) lod = b.f32(0);
  if (present(lod)) {
    if (present(clamp)) lod = b.alu(Op::fmax, lod, clamp);
    bias = clamp = Value::none;
    if (!is_float_zero(lod)) return variant_lod;
    lod = Value::none;
    return variant_lod_zero;
  }
  if (is_float_zero(bias)) bias = Value::none;
  return (present(bias) ? variant_bias : 0) + clamp_variant;
}

// Six bits in each byte; absent if all are zero.
Value ImageLowering::packed_offsets() {
  Value packed = b.u32(0);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const Value offset = at(ImageOperand::offset_x, axis);
    if (present(offset)) packed = b.bit_or(packed, b.shl(b.bit_and(offset, 0x3f), 8 * axis));
  }
  return b.is_constant(packed, 0) ? Value::none : packed;
}

void ImageLowering::prepare_coordinates() {
  const bool cube = access_.dim == ImageDim::cube;
  if (access_.arrayed) {
    Value& layer = at(ImageOperand::x, access_.dimensions());
    if (!present(layer)) layer = b.f32(0);
    // The hardware truncates the layer where Vulkan rounds it.
    if (cube || !context_.environment.target.conformant_coordinate_truncation) layer = b.alu(Op::fround_even, layer);
  }
  if (cube) project_onto_cube_face(context_, operation_);
}

void ImageLowering::push_coordinates(List& list) {
  const unsigned count = access_.dim == ImageDim::cube ? 3 : access_.dimensions() + (access_.arrayed ? 1 : 0);
  for (unsigned i = 0; i < count; ++i) {
    if (!present(at(ImageOperand::x, i))) throw ir::InvalidInput("an image access has too few coordinates");
    list.push(at(ImageOperand::x, i));
  }
}

Vector ImageLowering::sample() {
  const bool gather = access_.op == ImageOp::gather;
  const bool compares = operation_.has(ImageOperand::compare);
  const unsigned lod_variant = choose_variant();
  const Value offsets = packed_offsets();
  prepare_coordinates();
  if (gather && !context_.environment.target.conformant_coordinate_truncation) {
    // A gather picks the texels of a linear filter, also with a sampler that is set up for the nearest.
    at(ImageOperand::sampler) = without_field(b, at(ImageOperand::sampler), kSamplerTruncatesCoordinates);
  }

  List operands = first_operands();
  operands.push_if_present(offsets);
  operands.push_if_present(at(ImageOperand::bias));
  operands.push_if_present(at(ImageOperand::compare));
  for (unsigned i = 0; i < 6; ++i) operands.push_if_present(at(ImageOperand::ddx_x, i));
  push_coordinates(operands);
  operands.push_if_present(at(ImageOperand::lod));
  operands.push_if_present(at(ImageOperand::min_lod));

  const unsigned number = isa::info(gather ? Opcode::image_gather4 : Opcode::image_sample).number + lod_variant +
                          (compares ? variant_compare : 0) + (present(offsets) ? variant_offset : 0);
  const Opcode opcode = isa::find_opcode(isa::Format::mimg, number);
  if (opcode == Opcode::invalid) throw ir::Unsupported("a gather with gradients");
  const uint8_t gathered = compares ? 1 : 1U << access_.gather_component;
  ir::HardwareImage image = payload(opcode, gather ? gathered : operation_.components);
  image.needs_quads =
      lod_variant != variant_lod && lod_variant != variant_lod_zero && !operation_.has(ImageOperand::ddx_x);
  return read(operands, image, gather ? 0xf : operation_.components);
}

Vector ImageLowering::query_lod() {
  // For coordinates that do not change, the hardware gives no minus infinity.
  Value unchanging = b.boolean(true);
  for (unsigned axis = 0; axis < access_.dimensions(); ++axis) {
    for (const bool along_y : {false, true}) {
      const Value change = b.emit(Op::derivative, Type::b32, {at(ImageOperand::x, axis)}, ir::Derivative{along_y});
      unchanging = b.bit_and(unchanging, b.alu(Op::feq, change, b.f32(0)));
    }
  }
  prepare_coordinates();
  List operands = first_operands();
  push_coordinates(operands);
  const uint8_t components = std::max(operation_.components & 3, 1);
  ir::HardwareImage image = payload(Opcode::image_get_lod, components);
  image.needs_quads = true;
  Vector result = read(operands, image, components);
  if (present(result[1])) result[1] = b.select(unchanging, b.f32(-FLT_MAX), result[1]);
  return result;
}

// FMASK holds four bits for each sample: the fragment that has its colour. An image without it has a null descriptor.
Value ImageLowering::sample_through_fmask() {
  List operands{{operation_.fmask}, 3};
  push_coordinates(operands);
  ir::HardwareImage image = payload(Opcode::image_load, 1);
  image.dim = static_cast<uint8_t>(access_.arrayed ? isa::Dim::d2_array : isa::Dim::d2);
  const Value stored = b.emit(Op::hw_image_read, Type::b32, operands.span(), image);
  const Value map = b.select(b.ine(b.extract(operation_.fmask, 1), 0), stored, b.u32(kIdentityFmask));
  return b.alu(Op::ubfe, map, b.shl(at(ImageOperand::sample), 2), b.u32(3));
}

// Returns whether the address has a mip level.
bool ImageLowering::push_texel_address(List& list) {
  push_coordinates(list);
  if (access_.multisampled) {
    if (!operation_.has(ImageOperand::sample)) throw ir::InvalidInput("a multisampled access names no sample");
    list.push(present(operation_.fmask) ? sample_through_fmask() : at(ImageOperand::sample));
    return false;
  }
  const Value level = at(ImageOperand::lod);
  if (!present(level) || b.is_constant(level, 0)) return false;
  list.push(level);
  return true;
}

Value ImageLowering::access_texel_buffer(Opcode opcode, Type type, Value data) {
  const std::array operands = {at(ImageOperand::image), at(ImageOperand::x), Value::none, Value::none, data};
  const ir::HardwareBuffer buffer = {.opcode = static_cast<uint16_t>(opcode), .flags = access_.flags};
  if (present(data)) return b.emit(Op::hw_buffer_write, type, operands, buffer);
  return b.emit(Op::hw_buffer_read, type, ir::Values(operands).first(4), buffer);
}

Vector ImageLowering::load() {
  if (is_texel_buffer()) {
    const unsigned count = std::bit_width(operation_.components);
    return spread(access_texel_buffer(kTexelLoads[count - 1], read_type(count)), low_mask(count));
  }
  if (access_.op == ImageOp::load && context_.environment.target.image_load_compression_bug) {
    at(ImageOperand::image) = without_field(b, at(ImageOperand::image), kImageWriteCompression);
  }
  List operands = first_operands();
  const Opcode opcode = push_texel_address(operands) ? Opcode::image_load_mip : Opcode::image_load;
  return read(operands, payload(opcode, operation_.components), operation_.components);
}

void ImageLowering::push_dwords(List& list, Value value) {
  if (!present(value)) return;
  for (unsigned i = 0; i < ir::dword_count(b.type(value)); ++i) list.push(b.extract(value, i));
}

void ImageLowering::store() {
  List data;
  const unsigned sources = b.type(at(ImageOperand::data_x)) == Type::b64 ? 1 : 4;
  for (unsigned i = 0; i < sources; ++i) push_dwords(data, at(ImageOperand::data_x, i));
  // The hardware writes zero to the channels that it is not given.
  const auto needless = [&](Value value) { return b.op(value) == Op::undef || b.is_constant(value, 0); };
  while (data.size > 1 && needless(data.values[data.size - 1])) --data.size;

  const List pairs = may_use_halves() ? as_pairs_of_halves(data) : List{};
  const Value texel = b.tuple(pairs.size != 0 ? pairs.span() : data.span());
  if (is_texel_buffer()) {
    access_texel_buffer(kTexelStores[data.size - 1], Type::none, texel);
    return;
  }
  List operands = first_operands(texel);
  const Opcode opcode = push_texel_address(operands) ? Opcode::image_store_mip : Opcode::image_store;
  ir::HardwareImage image = payload(opcode, low_mask(data.size));
  image.halves = pairs.size != 0;
  b.emit(Op::hw_image_write, Type::none, operands.span(), image);
}

Value ImageLowering::atomic() {
  const AtomicOpcodes* opcodes = std::ranges::find(kAtomics, access_.atomic, &AtomicOpcodes::op);
  if (opcodes == std::end(kAtomics)) throw ir::Unsupported("an atomic float addition to an image");
  const Type type = b.type(at(ImageOperand::data_x));
  List data;
  push_dwords(data, at(ImageOperand::data_x));
  push_dwords(data, at(ImageOperand::comparand));
  if (is_texel_buffer()) {
    return access_texel_buffer(type == Type::b64 ? opcodes->wide_buffer : opcodes->buffer, type, b.tuple(data.span()));
  }
  List operands = first_operands(b.tuple(data.span()));
  push_texel_address(operands);
  return b.emit(Op::hw_image_write, type, operands.span(), payload(opcodes->image, low_mask(data.size)));
}

}  // namespace

void ImageOperation::use(Type result, uint8_t dwords) {
  components = dwords & low_mask(kTexelDwords);
  needs_residency = ir::dword_count(result) > kTexelDwords && (dwords >> kTexelDwords & 1) != 0;
  needs_only_halves = !needs_residency && (dwords & Usage::kUsedInFull) == 0;
}

void ImageOperation::move_to(ir::Builder& b, const Vector& origin) {
  for (unsigned axis = 0; axis < 2; ++axis) {
    Value& coordinate = at(ImageOperand::x, axis);
    coordinate = present(coordinate) ? b.iadd(origin[axis], coordinate) : origin[axis];
  }
  at(ImageOperand::z) = origin[2];
  access.op = ImageOp::fetch;
  access.dim = ImageDim::d2;
  access.arrayed = true;
}

Value lower_image(Context& context, ImageOperation operation) {
  if (operation.components == 0) operation.components = 1;
  ImageLowering lowering(context, operation);
  Vector result{};
  switch (operation.access.op) {
    case ImageOp::store: lowering.store(); return Value::none;
    case ImageOp::atomic: return lowering.atomic();
    case ImageOp::sample:
    case ImageOp::gather: result = lowering.sample(); break;
    case ImageOp::query_lod: result = lowering.query_lod(); break;
    case ImageOp::fetch:
    case ImageOp::load: result = lowering.load(); break;
    case ImageOp::size:
    case ImageOp::levels:
    case ImageOp::samples: result = query_image(context, operation); break;
  }
  std::array<Value, 2 * kTexelDwords> dwords = {result[0], result[1], result[2], result[3], lowering.residency};
  for (Value& dword : dwords) {
    if (!present(dword)) dword = context.b.undef(Type::b32);
  }
  return context.b.tuple(ir::Values(dwords).first(operation.needs_residency ? dwords.size() : kTexelDwords));
}

}  // namespace vkgraft::radv
