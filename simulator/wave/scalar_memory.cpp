// Scalar loads. They ignore exec.

#include "simulator/wave/buffer_descriptor.h"

namespace vkgraft::simulator {
namespace {

using isa::Opcode;

// Words from `size` on are out of bounds, and read as zero.
void load_scalars(WaveState& wave, const Op& op, uint64_t base, uint64_t size) {
  const isa::Instruction& instruction = op.instruction;
  const isa::Operand target = instruction.definitions[0];
  const uint64_t offset = wave.read_known(instruction.sources[1], "the offset") + instruction.modifiers.offset;
  const auto in_bounds = [&](unsigned word) {
    return size == ~uint64_t{0} || (offset & ~uint64_t{3}) + word * 4 < size;
  };
  const uint64_t address = (base + offset) & ~uint64_t{3};
  // Compilers round a load's size up, so only its first word is sure to be used.
  if (in_bounds(0)) wave.group->caches.scalar_load(wave.index, address, instruction.modifiers.glc);
  for (unsigned word = 0; word < target.dwords(); ++word) {
    const uint32_t value = in_bounds(word) ? wave.gpu->memory.load<uint32_t>(address + word * 4) : 0;
    wave.write_scalar({target.reg() + word, 1}, Scalar(value));
  }
  wave.waits.begin_scalar_load(isa::code(target.reg()), target.dwords(), wave.clock + op.latency);
}

void load_from_address(WaveState& wave, const Op& op) {
  load_scalars(wave, op, wave.read_known(op.instruction.sources[0], "the address"), ~uint64_t{0});
}

void load_from_buffer(WaveState& wave, const Op& op) {
  const BufferDescriptor buffer(wave, op.instruction.sources[0]);
  load_scalars(wave, op, buffer.base, uint64_t{buffer.records} * (buffer.stride != 0 ? buffer.stride : 1));
}

void invalidate_scalar_cache(WaveState& wave, const Op& op) {
  if (op.instruction.opcode == Opcode::s_dcache_inv) wave.group->caches.invalidate_scalar();
}

}  // namespace

Handler prepare_scalar_memory(Op& op) {
  const isa::OpcodeInfo& info = op.instruction.info();
  if (info.has(isa::kLoad)) return info.sources[0].type == isa::Type::b128 ? load_from_buffer : load_from_address;
  return info.definition_count == 0 ? invalidate_scalar_cache : nullptr;
}

}  // namespace vkgraft::simulator
