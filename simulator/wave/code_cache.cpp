#include "simulator/wave/code_cache.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "compiler/isa/cost.h"
#include "compiler/isa/decode.h"
#include "compiler/isa/encode.h"
#include "simulator/control.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {
namespace {

using isa::Format;

// Bounds the cache of a program that goes through many pipelines.
constexpr size_t kMaxDecodedOps = 2'000'000;

// The table lists op_sel only where LLVM knows it. Hardware has it on every 16-bit VOP3 opcode, and ACO uses it.
const char* illegality(isa::Instruction instruction, unsigned wave_size, Generation generation) {
  const isa::OpcodeInfo& info = instruction.info();
  if (generation == Generation::gfx10_3 && info.format == Format::vop3 && isa::is_16_bit(info.definitions[0].type))
    instruction.modifiers.opsel = 0;
  return isa::encoding_error(instruction, wave_size, generation);
}

void stop_at_invalid(WaveState& wave, const Op& op) {
  fault("%#010x is not a known instruction", wave.program->words[op.offset]);
}
void stop_at_illegal(WaveState& wave, const Op& op) {
  fault("illegal instruction: %s", illegality(op.instruction, wave.size, wave.generation));
}
void stop_at_unmodelled(WaveState& /*wave*/, const Op& /*op*/) { unmodelled("this instruction"); }
void stop_at_end(WaveState& /*wave*/, const Op& /*op*/) { fault("the wave runs past the end of its code"); }

Handler find_handler(Op& op) {
  if (op.instruction.opcode == isa::Opcode::s_code_end) return stop_at_end;
  if (const Handler handler = prepare_control(op)) return handler;
  const isa::OpcodeInfo& info = op.instruction.info();
  if (isa::is_salu(info.format)) return prepare_scalar_alu(op);
  if (info.format == Format::smem) return prepare_scalar_memory(op);
  if (const Handler handler = prepare_cross_lane(op)) return handler;
  if (info.has(isa::kInterpolates)) return prepare_interpolation(op);
  if (isa::is_valu(info.format)) return prepare_vector_alu(op);
  if (info.format == Format::ds || info.format == Format::scratch) return prepare_local_memory(op);
  return isa::is_vmem(info.format) ? prepare_vector_memory(op) : nullptr;
}

Handler prepare(Op& op, unsigned wave_size, Generation generation) {
  if (illegality(op.instruction, wave_size, generation) != nullptr) return stop_at_illegal;
  const Handler handler = find_handler(op);
  return handler != nullptr ? handler : stop_at_unmodelled;
}

std::FILE* trace_file() {
  static const char* const path = std::getenv(kTraceVariable);
  static std::FILE* const file = path != nullptr ? std::fopen(path, "ae") : nullptr;
  if (path != nullptr && file == nullptr) fault("%s: cannot write %s", kTraceVariable, path);
  return file;
}

// Stands in for an instruction's handler until it first runs, so tracing costs nothing after that.
void trace_and_execute(WaveState& wave, const Op& op) {
  std::string line = wave.generation == Generation::gfx11 ? "gfx11" : "gfx10.3";
  for (unsigned i = 0; i < op.words; ++i) line += text(" %08x", wave.program->words[op.offset + i]);
  std::fprintf(trace_file(), "%s\n", line.c_str());
  std::fflush(trace_file());
  Op& cached = const_cast<Op&>(op);
  cached.execute = prepare(cached, wave.size, wave.generation);
  op.execute(wave, op);
}

unsigned vgpr_end(std::span<const isa::Operand> operands) {
  unsigned end = 0;
  for (const isa::Operand operand : operands) {
    if (operand.is_vgpr()) end = std::max(end, operand.index() + operand.dwords());
  }
  return end;
}

Op make_op(const isa::Decoded& decoded, unsigned wave_size, Generation generation) {
  const isa::Instruction& instruction = decoded.instruction;
  Op op{.execute = stop_at_invalid, .instruction = instruction, .offset = decoded.offset};
  op.words = decoded.words;
  if (!decoded.is_valid()) return op;
  op.vgpr_end = std::max(vgpr_end(instruction.used_definitions()), vgpr_end(instruction.used_sources()));
  op.issue_cycles = isa::issue_cycles(instruction, wave_size, generation);
  op.latency = isa::memory_latency(instruction);
  op.execute = trace_file() != nullptr ? trace_and_execute : prepare(op, wave_size, generation);
  return op;
}

int64_t branch_target(const Op& op) {
  return int64_t{op.offset} + op.words + static_cast<int16_t>(op.instruction.modifiers.imm);
}

void link_branches(std::vector<Op>& ops) {
  for (Op& op : ops) {
    if (!op.instruction.info().has(isa::kBranch)) continue;
    const auto found = std::lower_bound(ops.begin(), ops.end(), branch_target(op),
                                        [](const Op& other, int64_t offset) { return other.offset < offset; });
    if (found != ops.end() && found->offset == branch_target(op)) op.target = found - ops.begin();
  }
}

Program decode_program(std::span<const uint32_t> code, uint64_t address, unsigned wave_size, Generation generation) {
  Program program{.address = address};
  int64_t furthest_target = 0;
  uint32_t offset = 0;
  while (offset < code.size()) {
    const Op& op =
        program.ops.emplace_back(make_op(isa::decode(code, offset, wave_size, generation), wave_size, generation));
    const isa::Opcode opcode = op.instruction.opcode;
    offset += op.words;
    if (op.instruction.info().has(isa::kBranch)) furthest_target = std::max(furthest_target, branch_target(op));
    const bool stops = op.instruction.info().has(isa::kEndsFlow) || opcode == isa::Opcode::invalid ||
                       opcode == isa::Opcode::s_code_end;
    if (stops && offset > furthest_target) break;
  }
  link_branches(program.ops);
  program.ops.push_back({.execute = stop_at_end, .offset = offset});
  program.words.assign(code.begin(), code.begin() + std::min<size_t>(offset, code.size()));
  return program;
}

}  // namespace

const Program& CodeCache::find(uint64_t address, unsigned wave_size, Generation generation) {
  address &= Memory::kAddressMask;
  Entry& entry = entries_[{address, wave_size}];
  if (entry.checked_in == epoch_) return entry.program;

  const Memory::Mapping* mapping = memory_.find(address);
  if (mapping == nullptr || mapping->host == nullptr || address % 4 != 0) {
    fault("there is no code at %#" PRIx64, address);
  }
  const uint64_t start = address - mapping->address;
  const std::span code(reinterpret_cast<const uint32_t*>(mapping->host + start), (mapping->size - start) / 4);
  const std::vector<uint32_t>& known = entry.program.words;
  if (known.empty() || known.size() > code.size() || !std::equal(known.begin(), known.end(), code.begin())) {
    entry.program = decode_program(code, address, wave_size, generation);
    decoded_ops_ += entry.program.ops.size();
  }
  entry.checked_in = epoch_;
  return entry.program;
}

void CodeCache::memory_may_have_changed() {
  ++epoch_;
  if (decoded_ops_ <= kMaxDecodedOps) return;
  entries_.clear();
  decoded_ops_ = 0;
}

}  // namespace vkgraft::simulator
