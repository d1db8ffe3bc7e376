#include "compiler/radv/images.h"

// Sizes, levels and samples come from the descriptor's bits, which costs less than asking the texture unit.
namespace vkgraft::radv {
namespace {

using ir::ImageDim;

// Extents are stored minus one, and are those of level 0 of the image, not of the view.
constexpr BitField kWidthLow = {30, 2, 1};
constexpr BitField kWidthHigh = {0, 12, 2};
constexpr BitField kHeight = {14, 14, 2};
constexpr BitField kBaseLevel = {12, 4, 3};
constexpr BitField kLastLevel = {16, 4, 3};  // Of a multisampled image: the logarithm of its samples.
constexpr BitField kType = {28, 4, 3};
constexpr BitField kLastSlice = {0, 13, 4};  // Of a plain 2D image: its pitch.
constexpr BitField kFirstSlice = {16, 13, 4};
constexpr BitField kArrayPitch = {0, 4, 5};  // 1 in a storage view of some slices of a 3D image.
constexpr uint32_t kType2d = 9;
constexpr unsigned kFormatDword = 1;  // Zero only in a null descriptor.
constexpr unsigned kElementsDword = 2;

class Query {
 public:
  Query(Context& context, const ImageOperation& query)
      : context_(context), b(context.b), query_(query), descriptor_(query.at(ImageOperand::image)) {}

  Vector size() {
    const ImageDim dim = query_.access.dim;
    Vector result{};
    unsigned next = 0;
    if (dim == ImageDim::cube) {
      result[next++] = minify(b.iadd(field(kHeight), 1));
    } else {
      result[next++] = minify(b.iadd(b.iadd(b.shl(field(kWidthHigh), 2), field(kWidthLow)), 1));
    }
    if (dim != ImageDim::d1) result[next++] = minify(b.iadd(field(kHeight), 1));
    if (dim == ImageDim::d3) {
      result[next] = b.select(b.ieq(field(kArrayPitch), 1), slices(), minify(b.iadd(last_slice(), 1)));
    } else if (query_.access.arrayed) {
      result[next] = dim == ImageDim::cube ? b.alu(Op::udiv, slices(), b.u32(6)) : slices();
    }
    return result;
  }

  Value levels() { return b.iadd(b.isub(field(kLastLevel), field(kBaseLevel)), 1); }
  Value samples() { return query_.access.multisampled ? b.shl(b.u32(1), field(kLastLevel)) : b.u32(1); }

 private:
  Value field(BitField which) { return context_.field(descriptor_, which); }
  Value last_slice() { return b.select(b.ieq(field(kType), kType2d), b.u32(0), field(kLastSlice)); }
  Value slices() { return b.iadd(b.isub(last_slice(), field(kFirstSlice)), 1); }

  Value minify(Value extent) {
    if (query_.access.multisampled) return extent;
    Value level = field(kBaseLevel);
    if (query_.has(ImageOperand::lod)) level = b.iadd(level, query_.at(ImageOperand::lod));
    const Value halved = b.lshr(extent, level);
    // Only the shorter side of an image can reach zero at a level that exists.
    const bool one_extent = query_.access.dim == ImageDim::d1 || query_.access.dim == ImageDim::cube;
    return one_extent ? halved : b.alu(Op::umax, halved, b.u32(1));
  }

  Context& context_;
  ir::Builder& b;
  const ImageOperation& query_;
  Value descriptor_;
};

}  // namespace

Vector query_image(Context& context, const ImageOperation& query) {
  ir::Builder& b = context.b;
  const Value descriptor = query.at(ImageOperand::image);
  if (query.access.dim == ImageDim::buffer) return {b.extract(descriptor, kElementsDword)};

  Query reader(context, query);
  Vector result{};
  switch (query.access.op) {
    case ir::ImageOp::levels: result[0] = reader.levels(); break;
    case ir::ImageOp::samples: result[0] = reader.samples(); break;
    default: result = reader.size(); break;
  }
  const Value is_null = b.ieq(b.extract(descriptor, kFormatDword), 0);
  for (Value& component : result) {
    if (present(component)) component = b.select(is_null, b.u32(0), component);
  }
  return result;
}

}  // namespace vkgraft::radv
