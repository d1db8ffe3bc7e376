#include <algorithm>
#include <vector>

#include "compiler/radv/lowering.h"
#include "compiler/radv/vertex_input.h"
#include "compiler/radv/vertex_outputs.h"

// A vertex shader as an NGG shader in passthrough mode: each lane has up to one primitive and up to one vertex.
namespace vkgraft::radv {
namespace {

using isa::ExportTarget;

constexpr unsigned kGroupInfoSgpr = 2;
constexpr BitField kGroupVertices = {12, 9};
constexpr BitField kGroupPrimitives = {22, 9};
constexpr unsigned kWaveInfoSgpr = 3;
constexpr BitField kWaveVertices = {0, 8};
constexpr BitField kWavePrimitives = {8, 8};
constexpr BitField kWaveInGroup = {24, 4};
constexpr unsigned kPackedPrimitiveVgpr = 0;
constexpr unsigned kPrimitiveIdVgpr = 2;

constexpr unsigned kRequestedPrimitivesShift = 12;
constexpr BitField kPrimitivesQueryActive = {7, 1};  // Of the NGG state.
constexpr PixelInfo kReadsNothing;

constexpr uint32_t kAttributeRingOffset = 10 * 16;  // Of its descriptor in the ring table.
constexpr BitField kDescriptorStride = {16, 14, 1};
constexpr unsigned kRingPositionSgpr = 5;
constexpr BitField kRingPosition = {0, 15};
constexpr unsigned kRingPositionShift = 9;
constexpr uint16_t kParameterBytes = 16;
constexpr uint32_t kLanesInCacheLine = 8;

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
  }

 private:
  // The prolog's inputs, the vertex buffers, three draw parameters, the view index and the NGG state.
  unsigned own_user_sgprs() const override {
    return 8 + (context_.release.always_writes_lds_layout ? 1 : 0) + (counts_in_memory() ? 1 : 0);
  }

  bool has_ring() const { return context_.generation.attribute_ring; }
  bool counts_in_memory() const {
    return context_.release.gfx11_counts_in_memory && context_.environment.target.gfx_level >= GfxLevel::gfx11;
  }

  Value wave_info(BitField which) { return context_.field(context_.arguments.fixed_sgpr(kWaveInfoSgpr), which); }
  void begin_first_lanes(Value count) { b.begin_if(b.emit(Op::first_lanes, Type::b1, {count}), ir::ControlHint::keep); }

  void begin() override {
    if (context_.release.always_writes_lds_layout) context_.arguments.reserve(UserData::ngg_lds_layout, 1);
    if (context_.environment.target.passthrough_needs_message) request_export_space();
    if (info_.counts_primitives) count_primitives();
    if (!has_ring() || !info_.exports_primitive_id) export_primitive();
    if (has_ring()) {
      const Value loaded = context_.load_constant(Type::dwords4, context_.arguments.ring_table(), Value::none,
                                                  kAttributeRingOffset, kParameterBytes);
      // This keeps the load here, where its latency hides behind the shader's own.
      ring_ = b.emit(Op::assume_uniform, Type::dwords4, {loaded});
    }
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
    const Value base =
        counts_in_memory() ? context_.address(context_.arguments.user(UserData::ngg_query_buffer)) : Value::none;
    const ir::Space space = counts_in_memory() ? ir::Space::global : ir::Space::gds;
    b.emit(Op::atomic, Type::b32, {base, Value::none, wave_info(kWavePrimitives), Value::none},
           ir::MemoryAccess{context_.release.primitives_counter_offset, space, {}, 4, ir::AtomicOp::add});
    b.end_if();
    b.end_if();
  }

  void export_primitive() {
    begin_first_lanes(wave_info(kWavePrimitives));
    context_.export_vector(ExportTarget::prim, {context_.arguments.fixed_vgpr(kPackedPrimitiveVgpr)}, {.done = 1});
    if (info_.exports_primitive_id && !has_ring()) {
      context_.export_vector(ExportTarget::param0, {context_.arguments.fixed_vgpr(kPrimitiveIdVgpr)});
      primitive_id_export_ = b.function().size() - 1;
    }
    b.end_if();
  }

  // A primitive's parameter comes after those of the vertices, whose number is known last.
  void number_primitive_id() {
    ir::Instruction& instruction = b.function().instructions[primitive_id_export_];
    auto payload = instruction.as<ir::Export>();
    payload.target = static_cast<uint8_t>(ExportTarget::param0 + info_.parameters[varying_primitive_id]);
    instruction.payload = ir::to_bits(payload);
  }

  Value builtin(Builtin which, unsigned /*component*/) override {
    return which == Builtin::view_index ? context_.arguments.user(UserData::view_index) : input_.builtin(which);
  }

  Value input(Type type, const ir::InterfaceSlot& slot, ir::Values /*operands*/) override {
    return input_.attribute(type, slot);
  }

  void end(const Outputs& written) override {
    VertexOutputs outputs = arrange_vertex_outputs(context_, written, source.facts.clip_distances, pixel_shader_);
    if (has_ring() && info_.parameter_exports + info_.primitive_parameter_exports != 0) return end_with_ring(outputs);
    // Without parameters, pixels may be shaded as soon as the positions are out, and must see the stores.
    if (context_.usage.writes_memory) wait_for_stores();
    export_positions(outputs);
    for (unsigned i = 0; i < info_.parameter_exports; ++i) {
      context_.export_vector(ExportTarget::param0 + i, outputs.parameters[i]);
    }
    b.end_if();
    if (info_.exports_primitive_id) number_primitive_id();
  }

  void wait_for_stores() {
    b.emit(Op::barrier, Type::none, {},
           ir::Barrier{.memory = ir::Scope::device, .release = 1, .buffers_and_images = 1});
  }

  void export_positions(const VertexOutputs& outputs) {
    for (unsigned i = 0; i < info_.position_exports; ++i) {
      context_.export_vector(ExportTarget::pos0 + i, outputs.positions[i], {.done = i + 1 == info_.position_exports});
    }
  }

  // After the last export the hardware may give this group's part of the ring to another, so the stores end before it.
  void end_with_ring(VertexOutputs& outputs) {
    leave_vertex_lanes(outputs);
    store_parameters(kWaveVertices, 0, std::span(outputs.parameters).first(info_.parameter_exports));
    if (info_.exports_primitive_id) {
      const Vector id = {context_.arguments.fixed_vgpr(kPrimitiveIdVgpr)};
      store_parameters(kWavePrimitives, info_.parameters[varying_primitive_id], {&id, 1});
    }
    wait_for_stores();
    if (info_.exports_primitive_id) export_primitive();
    begin_first_lanes(wave_info(kWaveVertices));
    export_positions(outputs);
    b.end_if();
  }

  // Ends the branch that the shader ran in. The outputs are undefined in the other lanes.
  void leave_vertex_lanes(VertexOutputs& outputs) {
    std::vector<Value> distinct;
    std::vector<Value> undefined;
    const auto for_each_value = [&](auto visit) {
      for (Vector& vector : outputs.positions) std::ranges::for_each(vector, visit);
      for (unsigned i = 0; i < info_.parameter_exports; ++i) std::ranges::for_each(outputs.parameters[i], visit);
    };
    for_each_value([&](Value value) {
      if (!present(value) || std::ranges::count(distinct, value) != 0) return;
      distinct.push_back(value);
      undefined.push_back(b.undef(b.type(value)));
    });
    b.begin_else(distinct);
    const ir::Values merged = b.end_if(undefined);
    for_each_value([&](Value& value) {
      if (present(value)) value = merged[std::ranges::find(distinct, value) - distinct.begin()];
    });
  }

  Value ring_descriptor() {
    const unsigned parameters = std::max<unsigned>(info_.parameter_exports, 1) + info_.primitive_parameter_exports;
    Vector dwords{};
    for (unsigned i = 0; i < dwords.size(); ++i) dwords[i] = b.extract(ring_, i);
    Value& with_stride = dwords[kDescriptorStride.dword];
    with_stride = b.bit_or(with_stride, parameters * kParameterBytes << kDescriptorStride.first_bit);
    return b.tuple(dwords);
  }

  // Whole cache lines are the fastest, so all four components are stored, and by whole groups of lanes.
  void store_parameters(BitField lanes, unsigned first, std::span<const Vector> parameters) {
    if (parameters.empty()) return;
    const Value descriptor = ring_descriptor();
    const Value position = context_.field(context_.arguments.fixed_sgpr(kRingPositionSgpr), kRingPosition);
    const Value offset = b.shl(position, kRingPositionShift);
    const Value first_thread = b.imul(wave_info(kWaveInGroup), context_.info.wave_size);
    const Value thread = b.iadd(b.emit(Op::lane_index, Type::b32), first_thread);
    const Value count = b.lshr(context_.arguments.fixed_sgpr(kWaveInfoSgpr), lanes.first_bit);
    begin_first_lanes(b.bit_and(b.iadd(count, kLanesInCacheLine - 1), (1U << lanes.bits) - kLanesInCacheLine));
    for (Vector values : parameters) {
      std::ranges::replace(values, Value::none, b.undef(Type::b32));
      b.emit(Op::hw_buffer_write, Type::none, {descriptor, thread, Value::none, offset, b.tuple(values)},
             ir::HardwareBuffer{.opcode = static_cast<uint16_t>(isa::Opcode::buffer_store_dwordx4),
                                .offset = static_cast<uint16_t>(first++ * kParameterBytes)});
    }
    b.end_if();
  }

  VertexInput input_;
  VertexInfo& info_;
  const PixelInfo* pixel_shader_;
  uint32_t primitive_id_export_ = 0;
  Value ring_{};  // The attribute ring's descriptor, without a stride.
};

}  // namespace

LoweredShader lower_vertex(const ir::Function& function, const Environment& environment) {
  return VertexLowering(function, environment).lower();
}

}  // namespace vkgraft::radv
