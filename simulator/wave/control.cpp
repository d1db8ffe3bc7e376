// Branches, waits, barriers, hardware registers, messages and exports.

#include <algorithm>

#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {
namespace {

using isa::HardwareRegister;
using isa::Opcode;

// The program counter has 48 bits. ACO relies on that when it makes a buffer descriptor of it.
uint64_t address_after(const WaveState& wave, const Op& op) {
  return wave.program->address + uint64_t{op.offset + op.words} * 4;
}

void do_nothing(WaveState& /*wave*/, const Op& /*op*/) {}

void end_wave(WaveState& wave, const Op& /*op*/) {
  wave.waits.wait({0, 0, 0});
  wave.wait_for_stores(0);
  Wave view(wave);
  wave.group->hooks->end(view);
  wave.status = Status::ended;
}

bool is_taken(const WaveState& wave, Opcode opcode) {
  switch (opcode) {
    case Opcode::s_cbranch_scc0: return wave.read_known(isa::kScc, "the branch") == 0;
    case Opcode::s_cbranch_scc1: return wave.read_known(isa::kScc, "the branch") != 0;
    case Opcode::s_cbranch_vccz: return wave.read_known({isa::Reg::vccz, 1}, "the branch") != 0;
    case Opcode::s_cbranch_vccnz: return wave.read_known({isa::Reg::vccz, 1}, "the branch") == 0;
    // Lanes may branch on garbage, as long as nothing comes of it.
    case Opcode::s_cbranch_execz: return wave.exec() == 0;
    case Opcode::s_cbranch_execnz: return wave.exec() != 0;
    default: return true;
  }
}

void branch(WaveState& wave, const Op& op) {
  if (!is_taken(wave, op.instruction.opcode)) return;
  const int64_t distance = static_cast<int16_t>(op.instruction.modifiers.imm);
  if (op.target != Op::kNoTarget) {
    wave.next = &wave.program->ops[op.target];
  } else if (int64_t{op.offset} + op.words + distance < 0 && wave.program->address != wave.group->shader.address) {
    // Before the point at which a computed jump entered the code.
    wave.jump(address_after(wave, op) + distance * 4);
  } else {
    fault("the branch does not land on an instruction");
  }
}

void get_pc(WaveState& wave, const Op& op) {
  wave.write_scalar(op.instruction.definitions[0], Scalar(address_after(wave, op)));
}

void set_pc(WaveState& wave, const Op& op) {
  const uint64_t target = wave.read_known(op.instruction.sources[0], "the jump's target");
  if (op.instruction.opcode == Opcode::s_swappc_b64) get_pc(wave, op);
  wave.jump(target);
}

void wait_for_all(WaveState& wave, const Op& op) { wave.wait(isa::WaitCounts::unpack(op.instruction.modifiers.imm)); }

void wait_for_one(WaveState& wave, const Op& op) {
  const uint64_t requested = wave.read_known(op.instruction.sources[0], "the count") + op.instruction.modifiers.imm;
  const auto count = static_cast<uint8_t>(std::min<uint64_t>(requested, isa::WaitCounts::kMaxVm));
  switch (op.instruction.opcode) {
    case Opcode::s_waitcnt_vmcnt: return wave.wait({.vm = count});
    case Opcode::s_waitcnt_expcnt: return wave.wait({.exp = count});
    case Opcode::s_waitcnt_lgkmcnt: return wave.wait({.lgkm = count});
    default: return wave.wait_for_stores(count);
  }
}

// Within one compute unit, LDS operations that have left their waves are served in order.
void wait_for_dependencies(WaveState& wave, const Op& op) {
  if (isa::Dependencies::unpack(op.instruction.modifiers.imm).vm_vsrc == 0 && !wave.group->shader.wgp_mode)
    wave.sent_lds = wave.waits.issued(Queue::lds);
}

void enter_barrier(WaveState& wave, const Op& /*op*/) { wave.status = Status::at_barrier; }

void sleep(WaveState& wave, const Op& /*op*/) { wave.status = Status::yielded; }

void set_float_mode(WaveState& wave, const Op& op) {
  const unsigned shift = op.instruction.opcode == Opcode::s_denorm_mode ? 4 : 0;
  wave.mode.word = (wave.mode.word & ~(0xfu << shift)) | bits(op.instruction.modifiers.imm, 0, 4) << shift;
}

struct RegisterField {
  explicit RegisterField(uint32_t immediate)
      : id(static_cast<HardwareRegister>(bits(immediate, 0, 6))),
        first(bits(immediate, 6, 5)),
        count(bits(immediate, 11, 5) + 1) {}
  HardwareRegister id;
  unsigned first, count;
};

void set_hardware_register(WaveState& wave, const Op& op) {
  const RegisterField field(op.instruction.modifiers.imm);
  const uint64_t value = bits(wave.read_known(op.instruction.sources[0], "the register's value"), 0, field.count);
  const auto insert = [&](uint64_t old, unsigned shift) {
    return (old & ~(uint64_t{bits(~0u, 0, field.count)} << shift)) | value << shift;
  };
  if (field.id == HardwareRegister::mode && field.first + field.count <= 8) {
    wave.mode.word = insert(wave.mode.word, field.first);
  } else if (field.id == HardwareRegister::flat_scratch_lo || field.id == HardwareRegister::flat_scratch_hi) {
    const unsigned shift = field.first + (field.id == HardwareRegister::flat_scratch_hi ? 32 : 0);
    wave.flat_scratch = {insert(wave.flat_scratch.value, shift), insert(wave.flat_scratch.twin, shift)};
  } else {
    unmodelled("this hardware register");
  }
}

void get_hardware_register(WaveState& wave, const Op& op) {
  const RegisterField field(op.instruction.modifiers.imm);
  if (field.id != HardwareRegister::mode && field.id != HardwareRegister::shader_cycles) {
    unmodelled("this hardware register");
  }
  const uint32_t word = field.id == HardwareRegister::mode ? wave.mode.word : bits(wave.clock, 0, 20);
  wave.write_scalar(op.instruction.definitions[0], Scalar(bits(word, field.first, field.count)));
}

void read_clock(WaveState& wave, const Op& op) {
  const isa::Operand target = op.instruction.definitions[0];
  wave.write_scalar(target, Scalar(wave.gpu->counters.modelled_cycles + wave.clock));
  wave.waits.begin_scalar_load(isa::code(target.reg()), target.dwords(), wave.clock + op.latency);
}

// The wave's scratch goes with its VGPRs.
void free_vgprs(WaveState& wave) {
  if (wave.last_scratch_store > wave.waits.finished(Queue::store))
    fault("the VGPRs are freed before the wait for a store to scratch (vscnt)");
  wave.vgpr_count = 0;
}

void ask_message(WaveState& wave, const Op& op) {
  if (op.instruction.modifiers.imm != static_cast<uint16_t>(isa::Message::get_realtime)) unmodelled("this message");
  read_clock(wave, op);
}

void send_message(WaveState& wave, const Op& op) {
  const auto message = static_cast<isa::Message>(op.instruction.modifiers.imm);
  if (wave.generation >= Generation::gfx11 && message == isa::Message::dealloc_vgprs) return free_vgprs(wave);
  Wave view(wave);
  wave.group->hooks->send_message(view, op.instruction.modifiers.imm);
}

Queue export_queue(isa::ExportTarget target) {
  if (target <= isa::ExportTarget::null) return Queue::color_export;
  return isa::is_position(target) ? Queue::position_export : Queue::other_export;
}

void export_data(WaveState& wave, const Op& op) {
  const isa::Modifiers& modifiers = op.instruction.modifiers;
  Export data{.target = static_cast<uint32_t>(modifiers.target),
              .enabled = modifiers.dmask,
              .compressed = modifiers.compressed,
              .done = modifiers.done,
              .valid_mask = modifiers.valid_mask};
  for (unsigned i = 0; i < data.vgprs.size(); ++i) data.vgprs[i] = op.instruction.sources[i].index();
  Wave view(wave);
  wave.group->hooks->export_data(view, data);

  wave.begin(export_queue(modifiers.target));
  for (const isa::Operand source : op.instruction.used_sources()) {
    if (!source.is_vgpr()) continue;
    wave.waits.check_read(source.index(), wave.exec());
    wave.waits.will_read(source.index(), wave.exec());
  }
}

}  // namespace

Handler prepare_control(Op& op) {
  if (op.instruction.info().has(isa::kBranch)) return branch;
  switch (op.instruction.opcode) {
    case Opcode::s_nop:
    case Opcode::v_nop:
    case Opcode::s_setprio:
    case Opcode::s_clause:
    case Opcode::s_inst_prefetch:
    case Opcode::s_icache_inv:
    case Opcode::s_delay_alu: return do_nothing;
    case Opcode::s_waitcnt_depctr: return wait_for_dependencies;
    case Opcode::s_endpgm: return end_wave;

    case Opcode::s_getpc_b64: return get_pc;
    case Opcode::s_setpc_b64:
    case Opcode::s_swappc_b64: return set_pc;
    case Opcode::s_waitcnt: return wait_for_all;
    case Opcode::s_waitcnt_vmcnt:
    case Opcode::s_waitcnt_vscnt:
    case Opcode::s_waitcnt_expcnt:
    case Opcode::s_waitcnt_lgkmcnt: return wait_for_one;
    case Opcode::s_barrier: return enter_barrier;
    case Opcode::s_sleep: return sleep;
    case Opcode::s_round_mode:
    case Opcode::s_denorm_mode: return set_float_mode;
    case Opcode::s_setreg_b32:
    case Opcode::s_setreg_imm32_b32: return set_hardware_register;
    case Opcode::s_getreg_b32: return get_hardware_register;
    case Opcode::s_sendmsg: return send_message;
    case Opcode::s_memtime:
    case Opcode::s_memrealtime: return read_clock;
    case Opcode::s_sendmsg_rtn_b32:
    case Opcode::s_sendmsg_rtn_b64: return ask_message;
    case Opcode::exp: return op.instruction.modifiers.row ? nullptr : export_data;
    default: return nullptr;
  }
}

}  // namespace vkgraft::simulator
