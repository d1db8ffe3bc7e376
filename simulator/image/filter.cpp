#include "simulator/image/filter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/fault.h"
#include "simulator/image/cube.h"

namespace vkgraft::simulator::image {
namespace {

constexpr int kBorder = -1;
constexpr float kHalfSubtexel = 1.0f / 512;  // Coordinates are rounded to 8 fractional bits.
constexpr float kFarthest = 0x1p24f;
constexpr float kLodLimit = 128;

float as_float(uint32_t bits) { return std::bit_cast<float>(bits); }

float limit(float value, float bound) { return std::isnan(value) ? 0 : std::clamp(value, -bound, bound); }

int floor_to_int(float value) {
  const int truncated = static_cast<int>(value);
  return truncated - (static_cast<float>(truncated) > value);
}

// A texel's index, or kBorder.
int wrap_index(Wrap wrap, int index, int size) {
  if (index >= 0 && index < size) return index;
  const int mirrored = index < 0 ? -1 - index : index;
  switch (wrap) {
    case Wrap::repeat: return (index % size + size) % size;
    case Wrap::mirror: return std::min(mirrored % (2 * size), 2 * size - 1 - mirrored % (2 * size));
    case Wrap::clamp_to_edge: return std::clamp(index, 0, size - 1);
    case Wrap::mirror_once_to_edge: return std::min(mirrored, size - 1);
    case Wrap::clamp_to_border: return kBorder;
    case Wrap::mirror_once_to_border: return mirrored < size ? mirrored : kBorder;
    default: unmodelled("the sampler's wrap mode %u", static_cast<unsigned>(wrap));
  }
}

int round_layer(float layer, LayerRounding rounding) {
  if (rounding == LayerRounding::half_to_even) return static_cast<int>(std::lrint(layer));
  return floor_to_int(rounding == LayerRounding::down ? layer : layer + 0.5f);
}

}  // namespace

// Combines taps by the sampler's reduction. A lone tap keeps its bits, so integers and NaNs pass through.
class Filter::Blend {
 public:
  explicit Blend(Reduction reduction) : reduction_(reduction) {}

  void add(const Texel& texel, float weight) {
    if (taps_++ == 0) first_ = texel;
    for (unsigned i = 0; i < 4; ++i) {
      const float value = as_float(texel[i]);
      if (reduction_ == Reduction::average) {
        // Relative to the first tap, so that equal taps give exactly their value.
        if (texel[i] != first_[i]) sum_[i] += weight * (value - as_float(first_[i]));
      } else if (reduction_ == Reduction::minimum ? value < as_float(first_[i]) : value > as_float(first_[i])) {
        first_[i] = texel[i];
      }
    }
  }

  Texel result() const {
    Texel texel = first_;
    for (unsigned i = 0; i < 4; ++i) {
      if (sum_[i] != 0 && !std::isinf(as_float(first_[i]))) {
        texel[i] = std::bit_cast<uint32_t>(as_float(first_[i]) + sum_[i]);
      }
    }
    return texel;
  }

 private:
  Reduction reduction_;
  unsigned taps_ = 0;
  Texel first_{};
  std::array<float, 4> sum_{};
};

Filter::Filter(Memory& memory, const ImageView& view, const Sampler& sampler, unsigned axes, bool is_cube,
               uint64_t border_table)
    : memory_(memory), view_(view), sampler_(sampler), axes_(axes), is_cube_(is_cube), border_table_(border_table) {
  const bool has_levels = view.last_level > view.first_level;
  const bool is_isotropic = view.format.is_integer() || (sampler.anisotropy_needs_levels && !has_levels);
  max_anisotropy_ = is_isotropic ? 1 : sampler.max_anisotropy;
}

bool Filter::depends_on_lod() const {
  const bool has_levels = view_.last_level > view_.first_level && sampler_.mip_filter != MipFilter::none;
  if (max_anisotropy_ > 1) return true;
  return sampler_.max_lod > sampler_.min_lod && (has_levels || sampler_.magnify_linear != sampler_.minify_linear);
}

Footprint Filter::footprint(const Coordinates& ddx, const Coordinates& ddy) const {
  const Extent extent = view_.extent(view_.first_level);
  const auto length = [&](const Coordinates& gradient) {
    float squares = 0;
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const float texels = gradient[axis] * (sampler_.unnormalised ? 1 : static_cast<float>(extent[axis]));
      squares += texels * texels;
    }
    return limit(std::sqrt(squares), kFarthest);
  };
  const float x_length = length(ddx), y_length = length(ddy);
  const float major = std::max(x_length, y_length), minor = std::min(x_length, y_length);
  Footprint result{.lod = limit(std::log2(major), kLodLimit)};
  if (max_anisotropy_ > 1 && major > 1) {
    const float ratio = std::min({major / minor, major, static_cast<float>(max_anisotropy_)});
    result = {std::log2(major / ratio), static_cast<unsigned>(std::lround(ratio)), x_length > y_length ? ddx : ddy};
  }
  return result;
}

float Filter::adjust_lod(float lod, float shader_min_lod) const {
  const float biased = limit(lod, kLodLimit) + sampler_.lod_bias;
  return std::min(std::max({biased, sampler_.min_lod, shader_min_lod}), sampler_.max_lod);
}

float Filter::select_level(float adjusted_lod) const {
  if (sampler_.mip_filter == MipFilter::none) return 0;
  const float lowest = std::max(view_.min_lod - static_cast<float>(view_.first_level), 0.0f);
  const float level =
      std::min(std::max(adjusted_lod, lowest), static_cast<float>(view_.last_level - view_.first_level));
  return sampler_.mip_filter == MipFilter::linear && !view_.format.is_integer() ? level : std::floor(level + 0.5f);
}

Texel Filter::sample(const SamplePoint& point, const Footprint& footprint) const {
  const bool linear =
      !view_.format.is_integer() && (footprint.lod > 0 ? sampler_.minify_linear : sampler_.magnify_linear);
  const float level = select_level(footprint.lod);
  const auto lower = static_cast<unsigned>(level);
  const float upper_share = level - static_cast<float>(lower);
  const float weight = 1 / static_cast<float>(footprint.probes);
  Blend blend(sampler_.reduction);
  for (unsigned probe = 0; probe < footprint.probes; ++probe) {
    SamplePoint moved = point;
    if (footprint.probes > 1) {
      const float distance = (static_cast<float>(probe) + 0.5f) * weight - 0.5f;
      for (unsigned axis = 0; axis < axes_; ++axis) moved.position[axis] += distance * footprint.axis[axis];
    }
    add_level(level_at(moved, lower), linear, weight * (1 - upper_share), blend);
    if (upper_share > 0) add_level(level_at(moved, lower + 1), linear, weight * upper_share, blend);
  }
  return select_channels(view_.format, blend.result(), view_.selects);
}

Texel Filter::gather(const SamplePoint& point, float adjusted_lod, unsigned channel) const {
  const Level level = level_at(point, static_cast<unsigned>(std::lround(select_level(adjusted_lod))));
  const float shift = (sampler_.truncates_gathers ? 0 : kHalfSubtexel) - 0.5f;
  const int x = floor_to_int(texel_position(level, 0) + shift) + point.offset[0];
  const int y = floor_to_int(texel_position(level, 1) + shift) + point.offset[1];
  const Indices corners[] = {{x, y + 1}, {x + 1, y + 1}, {x + 1, y}, {x, y}};
  Texel result{};
  for (unsigned i = 0; i < 4; ++i) {
    const Texel texel = tap(level, corners[i], is_cube_ && sampler_.seamless_cube);
    result[i] = select_channels(view_.format, texel, view_.selects)[channel];
  }
  return result;
}

Filter::Level Filter::level_at(const SamplePoint& point, unsigned relative_level) const {
  const unsigned number = view_.first_level + relative_level;
  if (axes_ == 3) return {point, number, view_.is_3d ? 0 : view_.first_slice, view_.extent(number)};
  const int slices = static_cast<int>(view_.last_slice(number) + 1 - view_.first_slice);
  const int per_layer = is_cube_ ? kCubeFaces : 1;
  const int layer = round_layer(limit(point.layer, kFarthest), sampler_.layer_rounding);
  const unsigned slice = std::max(std::min(layer, slices / per_layer - 1), 0) * per_layer;
  return {point, number, view_.first_slice + slice, view_.extent(number)};
}

float Filter::texel_position(const Level& level, unsigned axis) const {
  const float scale = sampler_.unnormalised ? 1 : static_cast<float>(level.extent[axis]);
  return limit(level.point.position[axis] * scale, kFarthest);
}

void Filter::add_level(const Level& level, bool linear, float weight, Blend& blend) const {
  Indices first{};
  Coordinates fraction{};
  for (unsigned axis = 0; axis < axes_; ++axis) {
    const float position = texel_position(level, axis) + (linear ? -0.5f : sampler_.truncates ? 0 : kHalfSubtexel);
    const int index = floor_to_int(position);
    first[axis] = index + level.point.offset[axis];
    fraction[axis] = position - static_cast<float>(index);
  }
  if (!linear) return blend.add(tap(level, first, false), weight);

  for (unsigned corner = 0; corner < 1u << axes_; ++corner) {
    Indices indices = first;
    float share = weight;
    for (unsigned axis = 0; axis < axes_; ++axis) {
      const bool is_upper = (corner >> axis & 1) != 0;
      indices[axis] += is_upper;
      share *= is_upper ? fraction[axis] : 1 - fraction[axis];
    }
    if (share > 0) blend.add(tap(level, indices, is_cube_ && sampler_.seamless_cube), share);
  }
}

Texel Filter::tap(const Level& level, const Indices& indices, bool crosses_faces) const {
  if (crosses_faces) return tap_across_faces(level, indices[0], indices[1]);
  std::array<unsigned, 3> wrapped{};
  for (unsigned axis = 0; axis < axes_; ++axis) {
    const Wrap wrap = is_cube_ && sampler_.seamless_cube ? Wrap::clamp_to_edge : sampler_.wrap[axis];
    const int index = wrap_index(wrap, indices[axis], static_cast<int>(level.extent[axis]));
    if (index == kBorder) return compared(level, border());
    wrapped[axis] = index;
  }
  const unsigned slice = level.slice + wrapped[2] + level.point.face;
  return compared(level, view_.fetch(memory_, {wrapped[0], wrapped[1], slice, level.number}));
}

Texel Filter::tap_across_faces(const Level& level, int x, int y) const {
  const int size = static_cast<int>(level.extent[0]);
  const auto inside = [&](int index) { return std::clamp(index, 0, size - 1); };
  if (inside(x) != x && inside(y) != y) {  // Three faces meet here, so the fourth texel is their mean.
    if (view_.format.is_integer()) return tap_across_faces(level, inside(x), inside(y));
    Blend blend(Reduction::average);
    for (const Indices at : {Indices{inside(x), inside(y)}, Indices{x, inside(y)}, Indices{inside(x), y}}) {
      blend.add(tap_across_faces(level, at[0], at[1]), 1.0f / 3);
    }
    return blend.result();
  }
  unsigned face = level.point.face;
  if (inside(x) != x || inside(y) != y) {
    const auto scale = static_cast<float>(size);
    const FacePoint beyond =
        cross_edge({face, (static_cast<float>(x) + 0.5f) / scale, (static_cast<float>(y) + 0.5f) / scale});
    face = beyond.face;
    x = inside(floor_to_int(beyond.s * scale));
    y = inside(floor_to_int(beyond.t * scale));
  }
  const Location at{static_cast<unsigned>(x), static_cast<unsigned>(y), level.slice + face, level.number};
  return compared(level, view_.fetch(memory_, at));
}

Texel Filter::compared(const Level& level, Texel texel) const {
  if (!level.point.reference) return texel;
  float reference = *level.point.reference;
  if (view_.format.numeric == Numeric::unorm) reference = std::clamp(reference, 0.0f, 1.0f);
  texel[0] = passes(sampler_.comparison, reference, as_float(texel[0])) ? std::bit_cast<uint32_t>(1.0f) : 0;
  return texel;
}

Texel Filter::border() const {
  const uint32_t one = view_.format.one();
  Texel colour{};
  switch (sampler_.border_colour) {
    case BorderColour::transparent_black: break;
    case BorderColour::opaque_black: colour = {0, 0, 0, one}; break;
    case BorderColour::opaque_white: colour = {one, one, one, one}; break;
    case BorderColour::from_table:
      colour = memory_.load<Texel>(border_table_ + sampler_.border_index * sizeof(Texel));
      break;
  }
  // Which of red, green, blue and alpha each channel in memory holds.
  constexpr uint8_t kOrders[8][4] = {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0},
                                     {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}};
  const uint8_t* order = kOrders[view_.border_swizzle];
  return {colour[order[0]], colour[order[1]], colour[order[2]], colour[order[3]]};
}

}  // namespace vkgraft::simulator::image
