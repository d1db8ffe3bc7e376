#include "simulator/wave/wave.h"

#include "simulator/wave/lane_loops.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

ScratchRing read_scratch_ring(const Registers& registers, uint32_t size_register, uint32_t base_register) {
  constexpr PerGeneration<Field> kWaveSize{{0, 12, 13}, {0, 12, 15}};
  constexpr PerGeneration<uint32_t> kGranule{1024, 256};
  const Generation generation = registers.generation();
  return {kWaveSize[generation].in(registers[size_register]) * kGranule[generation],
          generation < Generation::gfx11 ? 0 : registers.read_address(base_register, base_register + 4)};
}

void StageHooks::export_data(Wave& /*wave*/, const Export& /*data*/) { fault("this stage cannot export"); }

void StageHooks::send_message(Wave& /*wave*/, uint32_t message) { unmodelled("message %#x in this stage", message); }

LaneMask StageHooks::interpolation_parameter(Wave& /*wave*/, uint32_t /*attribute*/, uint32_t /*channel*/,
                                             Parameter /*which*/, Lanes& /*values*/) {
  fault("this stage has no attributes to interpolate");
}

void StageHooks::store_attribute(Wave& /*wave*/, const SwizzledStore& /*store*/) { unmodelled("swizzled buffers"); }

unsigned Wave::index() const { return state_->index; }
unsigned Wave::size() const { return state_->size; }
Gpu& Wave::gpu() const { return *state_->gpu; }

void Wave::set_sgpr(unsigned index, uint32_t value) { state_->write_scalar(isa::sgpr(index), Scalar(value)); }

void Wave::set_vgpr(unsigned index, const Lanes& values, LaneMask lanes, uint32_t bit_mask) {
  state_->check_vgpr_count(index + 1);
  Vector data;
  data.value = values;
  state_->vgprs[index].merge(data, lanes & state_->all_lanes(), bit_mask);
}

void Wave::set_exec(LaneMask lanes) { state_->write_scalar(isa::exec(kMaxLanes), Scalar(lanes & state_->all_lanes())); }

void Wave::set_user_sgprs(unsigned first, const Registers& registers, uint32_t user_data_address, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    const uint32_t address = user_data_address + i * 4;
    if (registers.written(address)) set_sgpr(first + i, registers[address]);
  }
}

void Wave::set_scratch_offset(unsigned sgpr) {
  if (state_->generation < Generation::gfx11 && state_->scratch_offset() != 0) set_sgpr(sgpr, state_->scratch_offset());
}

LaneMask Wave::exec() const { return state_->known_exec(); }
uint32_t Wave::m0() const { return state_->read_known(isa::kM0, "m0"); }
uint32_t Wave::sgpr(unsigned index) const { return state_->read_known(isa::sgpr(index), "a scalar operand"); }

const Lanes& Wave::vgpr(unsigned index, LaneMask lanes) const {
  state_->check_vgpr_count(index + 1);
  return state_->read_vgpr(index, lanes).value;
}

LaneMask Wave::unwritten(unsigned index, uint32_t bit_mask) const {
  state_->check_vgpr_count(index + 1);
  const Vector& data = state_->vgprs[index];
  if (data.unwritten == 0 || bit_mask == ~0u) return data.unwritten;
  return differing_lanes(data.value, data.twin, bit_mask) & data.unwritten;
}

uint32_t Wave::stores_begun() const { return state_->waits.issued(Queue::store); }
uint32_t Wave::stores_finished() const { return state_->waits.finished(Queue::store); }

void Wave::begin_load(LoadPath path) { state_->begin(Queue::vector_memory, path); }

void Wave::begin_store() {
  state_->known_exec();
  state_->begin_store();
}

void Wave::write_loaded(unsigned index, const Lanes& values, LaneMask unwritten, uint32_t bit_mask) {
  state_->check_vgpr_count(index + 1);
  Vector data;
  data.value = values;
  data.spoil(unwritten);
  state_->load_vgpr(index, data, bit_mask);
}

}  // namespace vkgraft::simulator
