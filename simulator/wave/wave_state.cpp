#include "simulator/wave/wave_state.h"

#include <algorithm>

#include "simulator/wave/code_cache.h"
#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator {
namespace {

using isa::Reg;

// Of RSRC1.
constexpr Field kLastVgprGranule{0, 0, 6}, kFloatMode{0, 12, 8}, kClampsNanToZero{0, 21, 1};

struct UnwrittenRegisters {
  UnwrittenRegisters() {
    uint32_t position = 0;
    for (size_t i = 0; i < scalars.size(); ++i) {
      scalars[i] = garbage(position++);
      scalar_twins[i] = ~scalars[i];
    }
    for (Vector& vgpr : vgprs) {
      for (uint32_t& lane : vgpr.value) lane = garbage(position++);
      vgpr.spoil(first_lanes(kMaxLanes));
    }
  }

  WaveState::ScalarFile scalars{}, scalar_twins{};
  std::array<Vector, isa::kVgprCount> vgprs;
};

void mirror_halves(Vector& shared, LaneMask written) {
  for (const unsigned lane : EachLane(written)) {
    shared.value[lane ^ kHalfWave] = shared.value[lane];
    shared.twin[lane ^ kHalfWave] = shared.twin[lane];
  }
  if (shared.unwritten != 0) shared.compare_twins(first_lanes(kMaxLanes));
}

}  // namespace

void WaveState::start(GroupState& owner, unsigned wave_index) {
  static const UnwrittenRegisters unwritten;
  const ShaderSetup& shader = owner.shader;
  group = &owner;
  gpu = &owner.gpu;
  generation = gpu->generation();
  index = wave_index;
  size = shader.wave_size;
  status = Status::running;
  steps = clock = stalled = exec_revived_at = 0;
  current = nullptr;
  jump(shader.address);

  scalars = unwritten.scalars;
  scalar_twins = unwritten.scalar_twins;
  scc = {0, 1};
  mode = {kFloatMode.in(shader.rsrc1), kClampsNanToZero.in(shader.rsrc1) != 0};
  own_vgprs = std::min((kLastVgprGranule.in(shader.rsrc1) + 1) * (size == kMaxLanes ? 4 : 8), isa::kVgprCount);
  vgpr_count = std::min(own_vgprs + (size == kMaxLanes ? shader.shared_vgprs : 0), isa::kVgprCount);
  vgprs.assign(unwritten.vgprs.begin(), unwritten.vgprs.begin() + vgpr_count);
  for (Vector& vgpr : vgprs) vgpr.unwritten = all_lanes();
  waits.reset(generation);
  hazards.reset(size);

  flat_scratch =
      generation < Generation::gfx11 ? Scalar(0, ~uint64_t{0}) : Scalar(shader.scratch.address + scratch_offset());
  last_scratch_store = 0;
  scratch.reset(0);
  sent_lds = 0;
  unwaited_lds = {};
}

// Never zero, so that code which forgets to add it is caught. The driver's ring has room for at least 16 waves.
uint32_t WaveState::scratch_offset() const { return (1 + index % 8) * group->shader.scratch.bytes_per_wave; }

void WaveState::begin_store() {
  begin(Queue::store);
  group->caches.begin_store(index);
}

void WaveState::wait(isa::WaitCounts counts) {
  const uint64_t end = std::max(clock, waits.wait(counts));
  stalled += end - clock;
  clock = end;
}

void WaveState::wait_for_stores(unsigned outstanding) {
  waits.wait_for_stores(outstanding);
  group->caches.wait_for_stores(index, outstanding);
}

void WaveState::jump(uint64_t address) {
  program = &gpu->code->find(address, size, generation);
  next = program->ops.data();
}

Scalar WaveState::read_scalar(isa::Operand operand, isa::Type type) const {
  const unsigned code = isa::code(operand.reg());
  if (operand.is_scalar_register()) {
    waits.check_scalar(code, "read");
    if (operand.dwords() == 1) return {scalars[code], scalar_twins[code]};
    waits.check_scalar(code + 1, "read");
    return {scalars[code] | uint64_t{scalars[code + 1]} << 32,
            scalar_twins[code] | uint64_t{scalar_twins[code + 1]} << 32};
  }
  if (operand.is_constant()) return Scalar(isa::constant_value(operand.reg(), type, current->instruction.literal));
  if (operand.is_off() || operand.reg() == Reg::null) return Scalar(0);
  if (operand.reg() == Reg::scc) return scc;
  if (operand.reg() != Reg::vccz && operand.reg() != Reg::execz) unmodelled("operand %u", code);
  const Scalar mask = read_scalar(operand.reg() == Reg::vccz ? isa::vcc(size) : isa::exec(size), type);
  return {mask.value == 0, mask.twin == 0};
}

uint64_t WaveState::read_known(isa::Operand operand, const char* role) const {
  const Scalar data = read_scalar(operand, operand.dwords() == 1 ? isa::Type::b32 : isa::Type::b64);
  if (!data.is_known()) fault("%s depends on an unwritten register", role);
  return data.value;
}

void WaveState::write_scalar(isa::Operand operand, Scalar data) {
  if (!operand.is_scalar_register()) return;
  const unsigned first = isa::code(operand.reg());
  if (operand.reg() >= Reg::exec) waits.check_exec_write();
  for (unsigned i = 0; i < operand.dwords(); ++i) {
    waits.check_scalar(first + i, "overwritten");
    scalars[first + i] = data.value >> (32 * i);
    scalar_twins[first + i] = data.twin >> (32 * i);
  }
}

LaneMask WaveState::known_exec() const {
  if (uncertain_lanes() != 0) fault("exec depends on an unwritten register or LDS word");
  return exec();
}

const Lanes& WaveState::read_known_vgpr(unsigned vgpr, LaneMask lanes, const char* role, uint32_t bit_mask) const {
  const Vector& data = read_vgpr(vgpr, lanes);
  if ((data.unwritten & lanes) == 0) return data.value;
  if (const LaneMask unwritten = differing_lanes(data.value, data.twin, bit_mask) & lanes) {
    fault("%s in v%u, lane %u, depends on an unwritten register or LDS word", role, vgpr, *EachLane(unwritten));
  }
  return data.value;
}

void WaveState::store_vgpr(unsigned vgpr, const Vector& data, LaneMask lanes, uint32_t bit_mask) {
  Vector& target = vgprs[vgpr];
  target.merge(data, lanes, bit_mask);
  if (const LaneMask uncertain = uncertain_lanes()) {
    Vector spoiled = target;
    spoiled.spoil(uncertain);
    target.merge(spoiled, uncertain, bit_mask);
  }
  if (vgpr >= own_vgprs) mirror_halves(target, lanes);
}

void WaveState::write_vgpr(unsigned vgpr, const Vector& data, LaneMask lanes, uint32_t bit_mask) {
  waits.check_write(vgpr, lanes);
  store_vgpr(vgpr, data, lanes, bit_mask);
}

void WaveState::load_vgpr(unsigned vgpr, const Vector& data, uint32_t bit_mask) {
  load_vgpr_lanes(vgpr, data, exec(), bit_mask);
}

void WaveState::load_vgpr_lanes(unsigned vgpr, const Vector& data, LaneMask lanes, uint32_t bit_mask) {
  waits.will_write(vgpr, lanes);
  store_vgpr(vgpr, data, lanes, bit_mask);
}

void WaveState::check_vgpr_count(unsigned end) const {
  if (end > 0 && vgpr_count == 0) fault("v%u is used after the wave freed its VGPRs", end - 1);
  if (end > vgpr_count) fault("v%u is beyond the %u VGPRs that the shader declares", end - 1, vgpr_count);
}

}  // namespace vkgraft::simulator
