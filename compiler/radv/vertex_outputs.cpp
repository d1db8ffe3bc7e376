#include "compiler/radv/vertex_outputs.h"

#include <algorithm>

#include "compiler/ir/unsupported.h"

namespace vkgraft::radv {
namespace {

using Distances = decltype(Outputs::distances);

constexpr unsigned kViewportShift = 16;  // Beside the layer.

bool any_present(const Vector& values) { return std::ranges::any_of(values, present); }

Vector distance_vector(const Distances& distances, unsigned which) {
  Vector result{};
  std::copy_n(distances.begin() + 4 * which, 4, result.begin());
  return result;
}

class Arranger {
 public:
  Arranger(Context& context, const Outputs& outputs)
      : context_(context), b(context.b), info_(context.info.vertex), outputs_(outputs) {}

  void add_positions(unsigned clip_distances) {
    // Some programs write no position, and expect the origin.
    Vector position = outputs_.position;
    for (unsigned i = 0; i < 4; ++i) {
      if (!present(position[i])) position[i] = b.f32(i == 3 ? 1 : 0);
    }
    const Vector miscellaneous = miscellaneous_vector();
    const Distances distances = exported_distances(clip_distances);
    for (const Vector& vector :
         {position, miscellaneous, distance_vector(distances, 0), distance_vector(distances, 1)}) {
      if (any_present(vector)) result.positions[info_.position_exports++] = vector;
    }
  }

  void add_parameters(const PixelInfo* pixel_shader) {
    const bool all = pixel_shader == nullptr;
    info_.parameters.fill(kParameterUnwritten);
    for (unsigned location = 0; location < kMaxLocations; ++location) {
      add_parameter(location, outputs_.locations[location]);
    }
    for (unsigned which = 0; which < 2; ++which) {
      if (all || (pixel_shader->distance_mask >> 4 * which & 0xf) != 0) {
        add_parameter(varying_distances_0 + which, distance_vector(outputs_.distances, which));
      }
    }
    if (all || pixel_shader->reads_viewport_index) add_parameter(varying_viewport_index, {outputs_.viewport_index});
    if (!info_.exports_primitive_id) return;
    // A primitive's parameter follows those of the vertices, of which the attribute ring always has one.
    check_room();
    info_.parameters[varying_primitive_id] =
        std::max<uint8_t>(info_.parameter_exports, context_.generation.attribute_ring ? 1 : 0);
    info_.primitive_parameter_exports = 1;
  }

  VertexOutputs result;

 private:
  Vector miscellaneous_vector() {
    const bool multiview = context_.environment.graphics.multiview;
    Value layer = multiview ? context_.arguments.user(UserData::view_index) : outputs_.layer;
    info_.writes_point_size = present(outputs_.point_size);
    info_.writes_layer = present(layer);
    info_.writes_viewport_index = present(outputs_.viewport_index);
    if (info_.writes_viewport_index) {
      const Value viewport = b.shl(outputs_.viewport_index, kViewportShift);
      layer = present(layer) ? b.bit_or(viewport, layer) : viewport;
    }
    return {outputs_.point_size, Value::none, layer};
  }

  Distances exported_distances(unsigned clip_distances) {
    Distances exported{};
    unsigned count = 0;
    for (unsigned i = 0; i < exported.size(); ++i) {
      if (!present(outputs_.distances[i])) continue;
      const unsigned place = context_.release.packed_distances ? count++ : i;
      exported[place] = outputs_.distances[i];
      (i < clip_distances ? info_.clip_distance_mask : info_.cull_distance_mask) |= 1U << place;
    }
    return exported;
  }

  void check_room() const {
    if (info_.parameter_exports == VertexOutputs::kMostParameters) {
      throw ir::Unsupported("more than 32 exported parameters");
    }
  }

  void add_parameter(unsigned varying, Vector values) {
    if (!any_present(values)) return;
    check_room();
    for (Value& value : values) {
      if (present(value) && b.type(value) == Type::b16) value = b.pack16(value, b.constant(Type::b16, 0));
    }
    info_.parameters[varying] = info_.parameter_exports;
    result.parameters[info_.parameter_exports++] = values;
  }

  Context& context_;
  ir::Builder& b;
  VertexInfo& info_;
  const Outputs& outputs_;
};

}  // namespace

VertexOutputs arrange_vertex_outputs(Context& context, const Outputs& outputs, unsigned clip_distances,
                                     const PixelInfo* pixel_shader) {
  Arranger arranger(context, outputs);
  arranger.add_positions(clip_distances);
  arranger.add_parameters(pixel_shader);
  return arranger.result;
}

}  // namespace vkgraft::radv
