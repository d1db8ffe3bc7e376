#include "compiler/ir/unsupported.h"
#include "compiler/radv/lowering.h"
#include "compiler/radv/vertex_input.h"

// A vertex shader as an NGG shader in passthrough mode: each lane has up to one primitive and up to one vertex.
namespace vkgraft::radv {
namespace {

using isa::ExportTarget;

constexpr unsigned kGroupInfoSgpr = 2;
constexpr Field kGroupVertices = {12, 9};
constexpr Field kGroupPrimitives = {22, 9};
constexpr unsigned kWaveInfoSgpr = 3;
constexpr Field kWaveVertices = {0, 8};
constexpr Field kWavePrimitives = {8, 8};
constexpr Field kWaveInGroup = {24, 4};
constexpr unsigned kPackedPrimitiveVgpr = 0;
constexpr unsigned kPrimitiveIdVgpr = 2;

constexpr unsigned kRequestedPrimitivesShift = 12;
constexpr Field kPrimitivesQueryActive = {7, 1};   // Of the NGG state.
constexpr uint32_t kPrimitivesCounterOffset = 24;  // In GDS.
constexpr unsigned kViewportShift = 16;            // Beside the layer.
constexpr unsigned kMostParameters = 32;
constexpr PixelInfo kReadsNothing;

bool any_present(const Vector& values) { return std::ranges::any_of(values, present); }

Vector distance_vector(const Outputs& outputs, unsigned which) {
  Vector result{};
  std::copy_n(outputs.distances.begin() + 4 * which, 4, result.begin());
  return result;
}

class VertexLowering final : public Lowering {
 public:
  VertexLowering(const ir::Function& function, const Environment& environment)
      : Lowering(function, environment, HardwareStage::ngg),
        input_(context_),
        info_(context_.info.vertex),
        pixel_shader_(environment.pixel_shader) {
    if (pixel_shader_ == nullptr && !environment.graphics.other_stages_unknown) pixel_shader_ = &kReadsNothing;
    context_.info.api_stages = stage_bit(ApiStage::vertex);
    info_.followed_by_fragment = environment.pixel_shader != nullptr;
    info_.counts_primitives = environment.target.counts_primitives;
    info_.exports_primitive_id = pixel_shader_ == nullptr || pixel_shader_->reads_primitive_id;
    info_.parameters.fill(kParameterUnwritten);
  }

 private:
  // The prolog's inputs, the vertex buffers, three draw parameters, the view index and the NGG state.
  unsigned own_user_sgprs() const override { return 8; }

  Value wave_info(Field which) { return context_.field(context_.arguments.fixed_sgpr(kWaveInfoSgpr), which); }
  void begin_first_lanes(Value count) { b.begin_if(b.emit(Op::first_lanes, Type::b1, {count}), ir::ControlHint::keep); }

  void begin() override {
    if (context_.environment.target.passthrough_needs_message) request_export_space();
    if (info_.counts_primitives) count_primitives();
    export_primitive();
    begin_first_lanes(wave_info(kWaveVertices));
    input_.fetch();
  }

  void request_export_space() {
    b.begin_if(b.ieq(wave_info(kWaveInGroup), 0), ir::ControlHint::keep);
    const Value group = context_.arguments.fixed_sgpr(kGroupInfoSgpr);
    const Value primitives = b.shl(context_.field(group, kGroupPrimitives), kRequestedPrimitivesShift);
    b.emit(Op::hw_message, Type::none, {b.bit_or(primitives, context_.field(group, kGroupVertices))},
           ir::Index{static_cast<uint32_t>(isa::Message::gs_alloc_req)});
    b.end_if();
  }

  void count_primitives() {
    const Value state = context_.arguments.user(UserData::ngg_state);
    b.begin_if(b.ine(b.bit_and(state, kPrimitivesQueryActive.mask()), 0), ir::ControlHint::keep);
    b.begin_if(b.emit(Op::elect, Type::b1), ir::ControlHint::keep);
    b.emit(Op::atomic, Type::b32, {Value::none, Value::none, wave_info(kWavePrimitives), Value::none},
           ir::MemoryAccess{kPrimitivesCounterOffset, ir::Space::gds, {}, 4, ir::AtomicOp::add});
    b.end_if();
    b.end_if();
  }

  void export_primitive() {
    begin_first_lanes(wave_info(kWavePrimitives));
    context_.export_vector(ExportTarget::prim, {context_.arguments.fixed_vgpr(kPackedPrimitiveVgpr)}, {.done = 1});
    if (info_.exports_primitive_id) {
      context_.export_vector(ExportTarget::param0, {context_.arguments.fixed_vgpr(kPrimitiveIdVgpr)});
      primitive_id_export_ = b.function().size() - 1;
    }
    b.end_if();
  }

  // A primitive's parameter comes after those of the vertices, whose number is known last.
  void number_primitive_id() {
    ir::Instruction& instruction = b.function().instructions[primitive_id_export_];
    auto payload = instruction.as<ir::Export>();
    payload.target = static_cast<uint8_t>(next_parameter(varying_primitive_id));
    instruction.payload = ir::to_bits(payload);
    info_.primitive_parameter_exports = 1;
  }

  Value builtin(Builtin which, unsigned /*component*/) override {
    return which == Builtin::view_index ? context_.arguments.user(UserData::view_index) : input_.builtin(which);
  }

  Value input(Type type, const ir::InterfaceSlot& slot, ir::Values /*operands*/) override {
    return input_.attribute(type, slot);
  }

  void end(const Outputs& outputs) override {
    export_positions(outputs);
    export_parameters(outputs);
    b.end_if();
    if (info_.exports_primitive_id) number_primitive_id();
  }

  // The hardware takes the logarithm of each side, at most 1, where Vulkan has flags for 2 and 4 pixels.
  Value hardware_shading_rate(Value flags) {
    constexpr uint32_t kWide = 0xc;
    constexpr uint32_t kTall = 0x3;
    const Value wide = b.select(b.ine(b.bit_and(flags, kWide), 0), b.u32(1U << 2), b.u32(0));
    return b.bit_or(wide, b.select(b.ine(b.bit_and(flags, kTall), 0), b.u32(1U << 4), b.u32(0)));
  }

  Vector miscellaneous_vector(const Outputs& outputs) {
    const bool multiview = context_.environment.graphics.multiview;
    Value layer = multiview ? context_.arguments.user(UserData::view_index) : outputs.layer;
    info_.writes_point_size = present(outputs.point_size);
    info_.writes_shading_rate = present(outputs.shading_rate);
    info_.writes_layer = present(layer);
    info_.writes_viewport_index = present(outputs.viewport_index);
    if (info_.writes_viewport_index) {
      const Value viewport = b.shl(outputs.viewport_index, kViewportShift);
      layer = present(layer) ? b.bit_or(viewport, layer) : viewport;
    }
    return {outputs.point_size, info_.writes_shading_rate ? hardware_shading_rate(outputs.shading_rate) : Value::none,
            layer};
  }

  void export_positions(const Outputs& outputs) {
    std::array<Vector, 4> vectors = {outputs.position, miscellaneous_vector(outputs), distance_vector(outputs, 0),
                                     distance_vector(outputs, 1)};
    // Some programs write no position, and expect the origin.
    for (unsigned i = 0; i < 4; ++i) {
      if (!present(vectors[0][i])) vectors[0][i] = b.f32(i == 3 ? 1 : 0);
    }
    for (unsigned i = 0; i < outputs.distances.size(); ++i) {
      if (!present(outputs.distances[i])) continue;
      (i < source.facts.clip_distances ? info_.clip_distance_mask : info_.cull_distance_mask) |= 1U << i;
    }
    // Without parameters, pixels may be shaded as soon as the positions are out, and must see the stores.
    if (context_.usage.writes_memory) {
      b.emit(Op::barrier, Type::none, {},
             ir::Barrier{.memory = ir::Scope::device, .release = 1, .buffers_and_images = 1});
    }
    info_.position_exports = std::ranges::count_if(vectors, any_present);
    unsigned next = 0;
    for (const Vector& vector : vectors) {
      if (!any_present(vector)) continue;
      context_.export_vector(ExportTarget::pos0 + next, vector, {.done = next + 1 == info_.position_exports});
      ++next;
    }
  }

  ExportTarget next_parameter(unsigned varying) {
    if (info_.parameter_exports == kMostParameters) throw ir::Unsupported("more than 32 exported parameters");
    info_.parameters[varying] = info_.parameter_exports;
    return ExportTarget::param0 + info_.parameter_exports;
  }

  void export_parameter(unsigned varying, Vector values) {
    if (!any_present(values)) return;
    for (Value& value : values) {
      if (present(value) && b.type(value) == Type::b16) value = b.pack16(value, b.constant(Type::b16, 0));
    }
    context_.export_vector(next_parameter(varying), values);
    ++info_.parameter_exports;
  }

  void export_parameters(const Outputs& outputs) {
    const bool all = pixel_shader_ == nullptr;
    for (unsigned location = 0; location < kMaxLocations; ++location) {
      export_parameter(location, outputs.locations[location]);
    }
    for (unsigned which = 0; which < 2; ++which) {
      if (all || (pixel_shader_->distance_mask >> 4 * which & 0xf) != 0) {
        export_parameter(varying_distances_0 + which, distance_vector(outputs, which));
      }
    }
    if (all || pixel_shader_->reads_viewport_index) export_parameter(varying_viewport_index, {outputs.viewport_index});
  }

  VertexInput input_;
  VertexInfo& info_;
  const PixelInfo* pixel_shader_;
  uint32_t primitive_id_export_ = 0;
};

}  // namespace

LoweredShader lower_vertex(const ir::Function& function, const Environment& environment) {
  return VertexLowering(function, environment).lower();
}

}  // namespace vkgraft::radv
