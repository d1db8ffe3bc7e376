#include "simulator/wave/wave.h"

#include "simulator/wave/lane_loops.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {

void StageHooks::export_data(Wave& /*wave*/, const Export& /*data*/) { fault("this stage cannot export"); }

void StageHooks::send_message(Wave& /*wave*/, uint32_t message) { unmodelled("message %#x in this stage", message); }

LaneMask StageHooks::interpolation_parameter(Wave& /*wave*/, uint32_t /*attribute*/, uint32_t /*channel*/,
                                             Parameter /*which*/, Lanes& /*values*/) {
  fault("this stage has no attributes to interpolate");
}

unsigned Wave::index() const { return state_->index; }
unsigned Wave::size() const { return state_->size; }
Gpu& Wave::gpu() const { return *state_->gpu; }

void Wave::set_sgpr(unsigned index, uint32_t value) { state_->write_scalar(isa::sgpr(index), Scalar(value)); }

void Wave::set_vgpr(unsigned index, const Lanes& values, LaneMask lanes) {
  state_->check_vgpr_count(index + 1);
  Vector data;
  data.value = values;
  state_->vgprs[index].merge(data, lanes & state_->all_lanes(), ~0u);
}

void Wave::set_exec(LaneMask lanes) { state_->write_scalar(isa::exec(kMaxLanes), Scalar(lanes & state_->all_lanes())); }

void Wave::set_user_sgprs(unsigned first, const Registers& registers, uint32_t user_data_address, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    const uint32_t address = user_data_address + i * 4;
    if (registers.written(address)) set_sgpr(first + i, registers[address]);
  }
}

// Never zero, so that code which forgets to add it is caught. The driver's ring has room for at least 16 waves.
uint32_t Wave::scratch_offset() const { return (1 + index() % 8) * state_->group->shader.scratch_bytes_per_wave; }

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

void Wave::begin_load(LoadPath path) { state_->begin(Queue::vector_memory, path); }

void Wave::begin_store() {
  state_->known_exec();
  state_->group->caches.begin_store(index());
}

void Wave::write_loaded(unsigned index, const Lanes& values, LaneMask unwritten, uint32_t bit_mask) {
  state_->check_vgpr_count(index + 1);
  Vector data;
  data.value = values;
  data.spoil(unwritten);
  state_->load_vgpr(index, data, bit_mask);
}

}  // namespace vkgraft::simulator
