#include "simulator/graphics/vertex_stage.h"

#include <algorithm>
#include <bit>

#include "compiler/isa/fields.h"
#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr unsigned kGroupInfoSgpr = 2, kWaveInfoSgpr = 3, kScratchOffsetSgpr = 5, kRingOffsetSgpr = 5,
                   kFirstUserSgpr = 8;
constexpr unsigned kPrimitiveIdVgpr = 2, kInvocationVgpr = 3, kVertexIdVgpr = 5, kInstanceIdVgpr = 8;
constexpr unsigned kPackedIndexStride = 10, kPackedIndexBits = 9, kNullPrimitiveBit = 31;
constexpr auto kFirstPosition = static_cast<unsigned>(isa::ExportTarget::pos0);
constexpr auto kPrimitiveTarget = static_cast<unsigned>(isa::ExportTarget::prim);
constexpr auto kFirstParameter = static_cast<unsigned>(isa::ExportTarget::param0);

// Of m0 in GS_ALLOC_REQ, and of the third channel of the vector that follows the position.
constexpr Field kAllocatedVertices{0, 0, 11}, kAllocatedPrimitives{0, 12, 11};
constexpr Field kExportedLayer{0, 0, 13}, kExportedViewport{0, 16, 4};

uint32_t subgroup_info(unsigned vertices, unsigned primitives) { return vertices << 12 | primitives << 22; }

uint32_t wave_info(unsigned vertices, unsigned primitives, unsigned wave, unsigned wave_count) {
  return vertices | primitives << 8 | wave << 24 | wave_count << 28;
}

// A 16-bit varying fills one half of a channel.
LaneMask wholly_unwritten(const Wave& wave, unsigned vgpr) {
  return wave.unwritten(vgpr, 0xffff) & wave.unwritten(vgpr, 0xffff0000);
}

// Stores an export's channels in each active lane's thread, as `target(lane)` gives it.
template <typename Target>
void store_export(Wave& wave, const Export& data, unsigned slot, const Target& target) {
  const LaneMask exec = wave.exec();
  for (const unsigned channel : EachLane(data.enabled)) {
    const Lanes& values = wave.vgpr(data.vgprs[channel], exec);
    const LaneMask unwritten = wholly_unwritten(wave, data.vgprs[channel]);
    for (const unsigned lane : EachLane(exec)) {
      auto& vectors = target(lane);
      vectors.values[slot][channel] = values[lane];
      if (!has_lane(unwritten, lane)) vectors.written[slot] |= 1u << channel;
    }
  }
}

}  // namespace

VertexStage::VertexStage(Gpu& gpu, const Registers& registers) : gpu_(gpu), registers_(registers), waves_(gpu) {}

void VertexStage::begin_draw() {
  if (registers_.has(kHasTessellation)) unmodelled("tessellation");
  if (registers_.has(kMeshLaunch)) unmodelled("a mesh shader");
  if (registers_.has(kHasGeometryShader)) unmodelled("a geometry shader");
  if (!registers_.has(kUsesNgg)) unmodelled("a vertex shader outside NGG, as transform feedback needs");
  is_passthrough_ = registers_.has(kPassthrough);
  needs_allocation_ = !registers_.has(kAllocatesWithoutMessage);
  kind_ = static_cast<PrimitiveKind>(
      std::min(registers_.read(kOutputPrimitive), static_cast<uint32_t>(PrimitiveKind::rectangle)));

  const uint32_t rsrc2 = registers_[SPI_SHADER_PGM_RSRC2_GS];
  shader_ = {.stage = Stage::vertex,
             .address = registers_.read_address(SPI_SHADER_PGM_LO_ES, SPI_SHADER_PGM_HI_ES),
             .wave_size = registers_.has(kVertexWave32) ? 32u : 64u,
             .rsrc1 = registers_[SPI_SHADER_PGM_RSRC1_GS],
             .shared_vgprs = kSharedVgprs.in(rsrc2)*kSharedVgprGranule,
             .lds_bytes = kVertexLds.in(rsrc2)*kVertexLdsGranule,
             .scratch = scratch_ring(registers_, rsrc2),
             .wgp_mode = registers_.has(kVertexWgpMode)};

  position_count_ = 0;
  while (position_count_ < kMaxPositions && registers_.has(kPositionFormat.nth(position_count_))) {
    ++position_count_;
  }
  parameter_count_ = parameter_count(registers_);
  if (gpu_.generation() >= Generation::gfx11) ring_.emplace(registers_);
  check_resources();
  threads_.resize(kMaxThreads);
}

void VertexStage::check_resources() const {
  const unsigned expected = 1 + registers_.read(kHasMiscVector) + std::popcount(registers_.read(kDistanceVectors));
  if (position_count_ != expected) {
    fault("SPI_SHADER_POS_FORMAT has %u positions, but PA_CL_VS_OUT_CNTL has %u", position_count_, expected);
  }
  if (registers_.has(kUsesShadingRate)) unmodelled("a shading rate from the vertex shader");
  if (registers_.read(kPrimitiveExportFormat) != 1) fault("SPI_SHADER_IDX_FORMAT is not one word for each primitive");
  if (gpu_.generation() == Generation::gfx10_3 && shader_.wgp_mode) fault("an NGG shader in WGP mode hangs GFX10.3");

  if (!needs_allocation_ && (gpu_.device.chip->needs_allocation_message || !is_passthrough_)) {
    fault("passthrough without GS_ALLOC_REQ is not available on this chip or in this mode");
  }
  if (registers_.read(kVertexComputeUnits) == 0) fault("the vertex shader's CU mask is empty");
  if (registers_.read(kLateAllocation) == 0) return;
  if (registers_.has(kHasScratch)) fault("late allocation can deadlock a vertex shader that uses scratch");
  if (bit(registers_.read(kVertexComputeUnits), 1) || gpu_.device.min_compute_units_per_array <= 2) {
    fault("late allocation can deadlock unless the CU mask keeps the vertex shader off CU 1 of a large enough chip");
  }
}

unsigned VertexStage::run(const Subgroup& subgroup) {
  input_ = {static_cast<unsigned>(subgroup.vertices.size()), static_cast<unsigned>(subgroup.primitives.size())};
  allocated_ = needs_allocation_ ? std::nullopt : std::optional(input_);
  const unsigned wave_count = (std::max(input_.vertices, input_.primitives) - 1) / shader_.wave_size + 1;
  const unsigned thread_count = wave_count * shader_.wave_size;
  for (unsigned i = 0; i < thread_count; ++i) {
    Thread& thread = threads_[i];
    thread.positions.written = {};
    thread.parameters.written = {};
    thread.exported_positions = 0;
    thread.exported_primitive = false;
  }
  if (ring_) ring_->begin_subgroup(std::max(input_.vertices, input_.primitives));
  waves_.start(shader_, wave_count, *this);
  for (unsigned i = 0; i < wave_count; ++i) launch(waves_.wave(i), subgroup, wave_count);
  waves_.run();
  if (!allocated_) fault("the vertex shader ended without GS_ALLOC_REQ");
  output_ = *allocated_;
  check_exports(thread_count);
  return output_.primitives;
}

void VertexStage::launch(Wave wave, const Subgroup& subgroup, unsigned wave_count) const {
  const unsigned first = wave.index() * wave.size();
  const auto share = [&](unsigned total) { return std::min(total - std::min(total, first), wave.size()); };
  const unsigned vertices = share(input_.vertices), primitives = share(input_.primitives);
  const uint32_t rsrc2 = registers_[SPI_SHADER_PGM_RSRC2_GS];
  wave.set_user_sgprs(0, registers_, kVertexRingTable[gpu_.generation()], 2);
  wave.set_sgpr(kGroupInfoSgpr, subgroup_info(input_.vertices, input_.primitives));
  wave.set_sgpr(kWaveInfoSgpr, wave_info(vertices, primitives, wave.index(), wave_count));
  wave.set_scratch_offset(kScratchOffsetSgpr);
  if (ring_) wave.set_sgpr(kRingOffsetSgpr, ring_->offset_word());
  wave.set_user_sgprs(kFirstUserSgpr, registers_, SPI_SHADER_USER_DATA_GS_0, user_sgpr_count(rsrc2));

  const auto fill = [&](unsigned vgpr, unsigned lanes, const auto& value_of) {
    Lanes values{};
    for (unsigned lane = 0; lane < lanes; ++lane) values[lane] = value_of(first + lane);
    wave.set_vgpr(vgpr, values, first_lanes(lanes));
  };
  const auto corner = [&](unsigned thread, unsigned n) -> uint32_t { return subgroup.primitives[thread].vertices[n]; };
  // The registers say how many of the five primitive VGPRs, and of the four vertex VGPRs, are loaded.
  const unsigned last_primitive_vgpr = registers_.read(kLastPrimitiveVgpr);
  fill(0, primitives, [&](unsigned thread) {
    if (!is_passthrough_) return corner(thread, 0) | corner(thread, 1) << 16;
    return corner(thread, 0) | corner(thread, 1) << kPackedIndexStride | corner(thread, 2) << 2 * kPackedIndexStride;
  });
  if (last_primitive_vgpr >= 1 && !is_passthrough_)
    fill(1, primitives, [&](unsigned thread) { return corner(thread, 2); });
  if (last_primitive_vgpr >= kPrimitiveIdVgpr) {
    fill(kPrimitiveIdVgpr, primitives, [&](unsigned thread) { return subgroup.primitives[thread].id; });
  }
  if (last_primitive_vgpr >= kInvocationVgpr) fill(kInvocationVgpr, primitives, [](unsigned) { return 0u; });
  fill(kVertexIdVgpr, vertices, [&](unsigned thread) { return subgroup.vertices[thread].index; });
  if (kVertexIdVgpr + kLastVertexVgpr.in(rsrc2) >= kInstanceIdVgpr) {
    fill(kInstanceIdVgpr, vertices, [&](unsigned thread) { return subgroup.vertices[thread].instance; });
  }
}

void VertexStage::send_message(Wave& wave, uint32_t message) {
  if (message != static_cast<uint32_t>(isa::Message::gs_alloc_req))
    unmodelled("message %#x from a vertex shader", message);
  if (!needs_allocation_) fault("GS_ALLOC_REQ is sent in a mode that allocates without it");
  if (allocated_) fault("GS_ALLOC_REQ is sent twice");
  if (wave.index() != 0) fault("GS_ALLOC_REQ is sent by wave %u, not by the subgroup's first", wave.index());
  const Counts counts{kAllocatedVertices.in(wave.m0()), kAllocatedPrimitives.in(wave.m0())};
  const bool is_whole_input = counts.vertices == input_.vertices && counts.primitives == input_.primitives;
  if ((is_passthrough_ && !is_whole_input) || counts.vertices > registers_.read(kMostOutputVertices) ||
      counts.primitives > input_.primitives) {
    fault("GS_ALLOC_REQ asks for %u vertices and %u primitives in a subgroup of %u and %u", counts.vertices,
          counts.primitives, input_.vertices, input_.primitives);
  }
  allocated_ = counts;
}

void VertexStage::export_data(Wave& wave, const Export& data) {
  if (wave.exec() == 0) fault("an export with no active lane can hang the NGG stage");
  if (data.compressed) unmodelled("a compressed export from a vertex shader");
  const bool is_parameter = data.target >= kFirstParameter;
  if (!allocated_ && !is_parameter && wave.index() == 0) fault("an export comes before GS_ALLOC_REQ");
  if (data.target == kPrimitiveTarget) return export_primitive(wave, data);
  if (!is_parameter) return export_position(wave, data, data.target - kFirstPosition);

  if (ring_) fault("parameters cannot be exported on this GPU: they go through the attribute ring");
  const unsigned parameter = data.target - kFirstParameter;
  if (parameter >= parameter_count_) {
    fault("parameter %u is exported, but SPI_VS_OUT_CONFIG has room for %u", parameter, parameter_count_);
  }
  Thread* threads = &threads_[wave.index() * wave.size()];
  store_export(
      wave, data, parameter, [&](unsigned lane) -> auto& { return threads[lane].parameters; });
}

void VertexStage::store_attribute(Wave& wave, const SwizzledStore& store) {
  if (!ring_) return StageHooks::store_attribute(wave, store);
  const Lanes& values = wave.vgpr(store.vgpr, store.lanes);
  const LaneMask unwritten = wholly_unwritten(wave, store.vgpr);
  for (const unsigned lane : EachLane(store.lanes)) {
    const auto [thread, parameter, channel] = ring_->store(wave, store.addresses[lane] + store.offset);
    Parameters& parameters = threads_[thread].parameters;
    parameters.values[parameter][channel] = values[lane];
    parameters.written[parameter] &= ~(1u << channel);
    if (!has_lane(unwritten, lane)) parameters.written[parameter] |= 1u << channel;
  }
}

void VertexStage::export_position(Wave& wave, const Export& data, unsigned position) {
  if (position >= position_count_) {
    fault("export target %u is none of the %u positions in SPI_SHADER_POS_FORMAT", data.target, position_count_);
  }
  if (data.done != (position + 1 == position_count_)) {
    fault("the last of %u position exports, and no other, must be marked done", position_count_);
  }
  if (ring_ && data.done) ring_->release(wave, AttributeRing::Release::position);
  Thread* threads = &threads_[wave.index() * wave.size()];
  for (const unsigned lane : EachLane(wave.exec())) {
    if (threads[lane].exported_positions != first_lanes(position))
      fault("positions are exported twice or out of order");
    threads[lane].exported_positions |= 1u << position;
  }
  store_export(
      wave, data, position, [&](unsigned lane) -> auto& { return threads[lane].positions; });
}

void VertexStage::export_primitive(Wave& wave, const Export& data) {
  if (!data.done || data.enabled != 1) fault("a primitive export must have one channel and be marked done");
  if (ring_) ring_->release(wave, AttributeRing::Release::primitive);
  Thread* threads = &threads_[wave.index() * wave.size()];
  const Lanes& words = wave.vgpr(data.vgprs[0], wave.exec());
  const LaneMask unknown_null = wave.unwritten(data.vgprs[0], 1u << kNullPrimitiveBit);
  const LaneMask unknown_indices = wave.unwritten(data.vgprs[0], first_lanes(kPackedIndexStride * corner_count(kind_)));
  for (const unsigned lane : EachLane(wave.exec())) {
    if (threads[lane].exported_primitive) fault("a primitive is exported twice");
    if (has_lane(unknown_null, lane) || (has_lane(unknown_indices, lane) && !bit(words[lane], kNullPrimitiveBit))) {
      fault("lane %u exports an unwritten value as its primitive", lane);
    }
    threads[lane].exported_primitive = true;
    threads[lane].connectivity = words[lane];
  }
}

void VertexStage::check_exports(unsigned thread_count) const {
  if (output_.vertices > thread_count) fault("GS_ALLOC_REQ asked for more vertices than the subgroup has threads");
  for (unsigned i = 0; i < thread_count; ++i) {
    if (threads_[i].exported_positions != (i < output_.vertices ? first_lanes(position_count_) : 0)) {
      fault("thread %u exported %d of %u positions, in a subgroup that allocated %u vertices", i,
            std::popcount(threads_[i].exported_positions), position_count_, output_.vertices);
    }
    if (threads_[i].exported_primitive != (i < output_.primitives)) {
      fault("thread %u exported %s primitive, in a subgroup that allocated %u", i,
            threads_[i].exported_primitive ? "a" : "no", output_.primitives);
    }
  }
}

std::optional<Primitive> VertexStage::primitive(unsigned thread) const {
  const uint32_t word = threads_[thread].connectivity;
  if (bit(word, kNullPrimitiveBit)) return {};
  Primitive primitive{.kind = kind_};
  primitive.provoking = registers_.has(kProvokesLast) ? corner_count(kind_) - 1 : 0;
  AttributeSource& attributes = primitive.attributes;
  for (unsigned corner = 0; corner < corner_count(kind_); ++corner) {
    const unsigned vertex = bits(word, corner * kPackedIndexStride, kPackedIndexBits);
    if (vertex >= output_.vertices) fault("primitive %u names vertex %u of %u", thread, vertex, output_.vertices);
    primitive.vertices[corner] = read_vertex(vertex, corner == primitive.provoking);
    attributes.corners[corner] = &threads_[vertex].parameters;
  }
  std::fill(attributes.corners.begin() + corner_count(kind_), attributes.corners.end(), attributes.corners[0]);
  attributes.provoking = attributes.corners[primitive.provoking];
  attributes.primitive = &threads_[thread].parameters;
  return primitive;
}

ExportedVertex VertexStage::read_vertex(unsigned thread, bool is_provoking) const {
  const auto& positions = threads_[thread].positions;
  const auto word = [&](unsigned target, unsigned channel, const char* what) {
    if (!bit(positions.written[target], channel)) fault("vertex %u exports an unwritten value as its %s", thread, what);
    return positions.values[target][channel];
  };
  ExportedVertex vertex;
  for (unsigned i = 0; i < 4; ++i) vertex.position[i] = std::bit_cast<float>(word(0, i, "position"));

  unsigned target = 1;
  vertex.point_size = static_cast<float>(registers_.read(kPointRadius)) / 8;
  if (registers_.has(kHasMiscVector)) {
    if (registers_.has(kUsesPointSize) && (kind_ == PrimitiveKind::point || bit(positions.written[target], 0))) {
      vertex.point_size = std::bit_cast<float>(word(target, 0, "point size"));
    }
    if (is_provoking && registers_.has(kUsesLayer)) vertex.layer = kExportedLayer.in(word(target, 2, "layer"));
    if (is_provoking && registers_.has(kUsesViewport))
      vertex.viewport = kExportedViewport.in(word(target, 2, "viewport"));
    ++target;
  }
  const uint32_t distances = registers_.read(kClipDistances) | registers_.read(kCullDistances);
  for (const unsigned half : EachLane(registers_.read(kDistanceVectors))) {
    for (const unsigned channel : EachLane(bits(distances, 4 * half, 4))) {
      vertex.clip_cull[4 * half + channel] = std::bit_cast<float>(word(target, channel, "clip or cull distance"));
      vertex.clip_cull_mask |= 1u << (4 * half + channel);
    }
    ++target;
  }
  return vertex;
}

}  // namespace vkgraft::simulator::graphics
