// Scalar ALU instructions.

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/wave_state.h"

namespace vkgraft::simulator {
namespace {

using enum isa::Opcode;
using isa::Opcode;

struct Inputs {
  uint64_t a = 0, b = 0;
  bool scc = false;
  unsigned width = 32;  // Of `a`.
};

struct Result {
  Result(uint64_t bits) : value(bits) {}
  Result(uint64_t bits, bool flag) : value(bits), scc(flag) {}

  uint64_t value;
  std::optional<bool> scc;  // Without it, an instruction that writes scc says whether the value is non-zero.
};

uint64_t quad_mask(uint64_t mask) {
  uint64_t result = 0;
  for (const unsigned lane : EachLane(any_in_quad(mask))) result |= lane_bit(lane / 4);
  return result;
}

uint64_t replicate_bits(uint64_t mask) {
  uint64_t result = 0;
  for (const unsigned lane : EachLane(mask)) result |= uint64_t{3} << (lane * 2);
  return result;
}

uint64_t extract_field(const Inputs& in, bool is_signed) {
  const unsigned offset = in.b & (in.width - 1);
  const unsigned count = std::min(bits(in.b, 16, 7), 64u);
  if (count == 0) return 0;
  return is_signed ? sign_extend(sign_extend(in.a, in.width) >> offset, count) : in.a >> offset & low_bits(count);
}

Result carry_to_scc(uint64_t sum) { return {sum, sum >> 32 != 0}; }
Result with_overflow(int64_t sum) { return {static_cast<uint64_t>(sum), sum != static_cast<int32_t>(sum)}; }
Result choose(bool first, const Inputs& in) { return {first ? in.a : in.b, first}; }
Result flag(bool condition) { return {0, condition}; }

// For the instructions that save exec, `b` is exec.
std::optional<Result> evaluate_logic(Opcode opcode, const Inputs& in) {
  const uint64_t a = in.a, b = in.b;
  // clang-format off
  switch (opcode) {
    case s_mov_b32: case s_mov_b64: case s_movk_i32: return a;
    case s_cmov_b32: case s_cmov_b64: case s_cselect_b32: case s_cselect_b64: return in.scc ? a : b;
    case s_cmovk_i32: return in.scc ? b : a;
    case s_not_b32: case s_not_b64: return ~a;
    case s_and_b32: case s_and_b64: case s_and_saveexec_b32: case s_and_saveexec_b64: return a & b;
    case s_or_b32: case s_or_b64: case s_or_saveexec_b32: case s_or_saveexec_b64: return a | b;
    case s_xor_b32: case s_xor_b64: case s_xor_saveexec_b32: case s_xor_saveexec_b64: return a ^ b;
    case s_nand_b32: case s_nand_b64: case s_nand_saveexec_b32: case s_nand_saveexec_b64: return ~(a & b);
    case s_nor_b32: case s_nor_b64: case s_nor_saveexec_b32: case s_nor_saveexec_b64: return ~(a | b);
    case s_xnor_b32: case s_xnor_b64: case s_xnor_saveexec_b32: case s_xnor_saveexec_b64: return ~(a ^ b);
    case s_orn2_b32: case s_orn2_b64: case s_orn2_saveexec_b32: case s_orn2_saveexec_b64: return a | ~b;
    case s_andn2_b32: case s_andn2_b64: case s_andn2_saveexec_b32: case s_andn2_saveexec_b64:
    case s_andn2_wrexec_b32: case s_andn2_wrexec_b64: return a & ~b;
    case s_andn1_saveexec_b32: case s_andn1_saveexec_b64:
    case s_andn1_wrexec_b32: case s_andn1_wrexec_b64: return ~a & b;
    case s_orn1_saveexec_b32: case s_orn1_saveexec_b64: return ~a | b;
    case s_wqm_b32: case s_wqm_b64: return whole_quads(a);
    case s_quadmask_b32: case s_quadmask_b64: return quad_mask(a);
    case s_bitreplicate_b64_b32: return replicate_bits(a);
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<Result> evaluate_bits(Opcode opcode, const Inputs& in) {
  const uint64_t a = in.a, b = in.b;
  const unsigned shift = b & (in.width - 1);
  // clang-format off
  switch (opcode) {
    case s_lshl_b32: case s_lshl_b64: return a << shift;
    case s_lshr_b32: case s_lshr_b64: return a >> shift;
    case s_ashr_i32: case s_ashr_i64: return sign_extend(a, in.width) >> shift;
    case s_bfe_u32: case s_bfe_u64: return extract_field(in, false);
    case s_bfe_i32: case s_bfe_i64: return extract_field(in, true);
    case s_bfm_b32: return low_bits(a & 31) << (b & 31);
    case s_bfm_b64: return low_bits(a & 63) << (b & 63);
    case s_brev_b32: case s_brev_b64: return reverse_bits(a, in.width);
    case s_bcnt0_i32_b32: case s_bcnt0_i32_b64: return in.width - std::popcount(a);
    case s_bcnt1_i32_b32: case s_bcnt1_i32_b64: return std::popcount(a);
    case s_ff0_i32_b32: case s_ff0_i32_b64: return first_one_from_bottom(~a & low_bits(in.width));
    case s_ff1_i32_b32: case s_ff1_i32_b64: return first_one_from_bottom(a);
    case s_flbit_i32_b32: case s_flbit_i32_b64: return first_one_from_top(a, in.width);
    case s_flbit_i32: case s_flbit_i32_i64: return first_unlike_sign(a, in.width);
    case s_sext_i32_i8: return sign_extend(a, 8);
    case s_sext_i32_i16: return sign_extend(a, 16);
    case s_bitset0_b32: return b & ~lane_bit(a & 31);
    case s_bitset0_b64: return b & ~lane_bit(a & 63);
    case s_bitset1_b32: return b | lane_bit(a & 31);
    case s_bitset1_b64: return b | lane_bit(a & 63);
    case s_bitcmp0_b32: case s_bitcmp0_b64: return flag(!has_lane(a, shift));
    case s_bitcmp1_b32: case s_bitcmp1_b64: return flag(has_lane(a, shift));
    case s_pack_ll_b32_b16: return (a & 0xffff) | b << 16;
    case s_pack_lh_b32_b16: return (a & 0xffff) | (b & 0xffff0000);
    case s_pack_hl_b32_b16: return a >> 16 | b << 16;
    case s_pack_hh_b32_b16: return a >> 16 | (b & 0xffff0000);
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<Result> evaluate_arithmetic(Opcode opcode, const Inputs& in) {
  const uint64_t a = in.a, b = in.b;
  const int64_t x = static_cast<int32_t>(a), y = static_cast<int32_t>(b);
  // clang-format off
  switch (opcode) {
    case s_add_u32: return carry_to_scc(a + b);
    case s_addc_u32: return carry_to_scc(a + b + in.scc);
    case s_sub_u32: return carry_to_scc(a - b);
    case s_subb_u32: return carry_to_scc(a - b - in.scc);
    case s_add_i32: case s_addk_i32: return with_overflow(x + y);
    case s_sub_i32: return with_overflow(x - y);
    case s_lshl1_add_u32: return carry_to_scc((a << 1) + b);
    case s_lshl2_add_u32: return carry_to_scc((a << 2) + b);
    case s_lshl3_add_u32: return carry_to_scc((a << 3) + b);
    case s_lshl4_add_u32: return carry_to_scc((a << 4) + b);
    case s_mul_i32: case s_mulk_i32: return a * b;
    case s_mul_hi_u32: return a * b >> 32;
    case s_mul_hi_i32: return x * y >> 32;
    case s_min_i32: return choose(x < y, in);
    case s_min_u32: return choose(a < b, in);
    case s_max_i32: return choose(x > y, in);
    case s_max_u32: return choose(a > b, in);
    case s_abs_i32: return std::abs(x);
    case s_absdiff_i32: return std::abs(sign_extend(x - y, 32));
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<Result> evaluate_comparison(Opcode opcode, const Inputs& in) {
  const uint64_t a = in.a, b = in.b;
  const int32_t x = static_cast<int32_t>(a), y = static_cast<int32_t>(b);
  // clang-format off
  switch (opcode) {
    case s_cmp_eq_i32: case s_cmp_eq_u32: case s_cmp_eq_u64: case s_cmpk_eq_i32: case s_cmpk_eq_u32: return flag(a == b);
    case s_cmp_lg_i32: case s_cmp_lg_u32: case s_cmp_lg_u64: case s_cmpk_lg_i32: case s_cmpk_lg_u32: return flag(a != b);
    case s_cmp_gt_i32: case s_cmpk_gt_i32: return flag(x > y);
    case s_cmp_ge_i32: case s_cmpk_ge_i32: return flag(x >= y);
    case s_cmp_lt_i32: case s_cmpk_lt_i32: return flag(x < y);
    case s_cmp_le_i32: case s_cmpk_le_i32: return flag(x <= y);
    case s_cmp_gt_u32: case s_cmpk_gt_u32: return flag(a > b);
    case s_cmp_ge_u32: case s_cmpk_ge_u32: return flag(a >= b);
    case s_cmp_lt_u32: case s_cmpk_lt_u32: return flag(a < b);
    case s_cmp_le_u32: case s_cmpk_le_u32: return flag(a <= b);
    default: return std::nullopt;
  }
  // clang-format on
}

using Evaluate = std::optional<Result> (*)(Opcode, const Inputs&);

struct Operands {
  Scalar a, b;
};

Operands read_operands(const WaveState& wave, const isa::Instruction& instruction) {
  const isa::OpcodeInfo& info = instruction.info();
  Scalar values[2];
  for (unsigned i = 0; i < instruction.source_count; ++i) {
    values[i] = wave.read_scalar(instruction.sources[i], info.sources[i].type);
  }
  if (info.format == isa::Format::sopk) {
    const bool is_unsigned = instruction.opcode >= s_cmpk_eq_u32 && instruction.opcode <= s_cmpk_le_u32;
    const uint16_t immediate = instruction.modifiers.imm;
    values[instruction.source_count] = Scalar(is_unsigned ? immediate : sign_extend(immediate, 16) & low_bits(32));
  } else if (info.has(isa::kReadsExec)) {
    values[1] = wave.read_scalar({isa::Reg::exec, instruction.definitions[0].dwords()}, isa::Type::b64);
  }
  return {values[0], values[1]};
}

bool returns_new_exec(Opcode opcode) {
  return opcode == s_andn1_wrexec_b32 || opcode == s_andn1_wrexec_b64 || opcode == s_andn2_wrexec_b32 ||
         opcode == s_andn2_wrexec_b64;
}

void write_result(WaveState& wave, const isa::Instruction& instruction, Scalar result, Scalar old_exec) {
  const bool was_idle = wave.exec() == 0;
  const isa::Operand target = instruction.definitions[0];
  if (instruction.info().has(isa::kWritesExec)) {
    wave.write_scalar(target, returns_new_exec(instruction.opcode) ? result : old_exec);
    wave.write_scalar({isa::Reg::exec, target.dwords()}, result);
  } else {
    wave.write_scalar(target, result);
  }
  if (was_idle && wave.exec() != 0) wave.exec_revived_at = wave.steps;
}

template <Evaluate evaluate>
void execute_scalar(WaveState& wave, const Op& op) {
  const isa::Instruction& instruction = op.instruction;
  const isa::OpcodeInfo& info = instruction.info();
  const auto [a, b] = read_operands(wave, instruction);
  const Scalar scc = info.has(isa::kReadsScc) ? wave.scc : Scalar(0);
  const unsigned width = isa::is_64_bit(info.sources[0].type) ? 64 : 32;
  const bool known = a.is_known() && b.is_known() && scc.is_known();
  const Result first = evaluate(instruction.opcode, {a.value, b.value, scc.value != 0, width}).value_or(0);
  const Result second =
      known ? first : evaluate(instruction.opcode, {a.twin, b.twin, scc.twin != 0, width}).value_or(0);
  const uint64_t result_bits = low_bits(isa::is_64_bit(info.definitions[0].type) ? 64 : 32);
  const Scalar result(first.value & result_bits, second.value & result_bits);

  if (instruction.definition_count != 0) write_result(wave, instruction, result, b);
  if (!info.has(isa::kWritesScc)) return;
  wave.scc = {first.scc.value_or(result.value != 0), second.scc.value_or(result.twin != 0)};
  // Two samples of a one-bit result agree too often by chance.
  const bool doubtful =
      evaluate == evaluate_comparison ? !known : !first.scc && (result.value & result.twin) == 0 && !result.is_known();
  if (doubtful) wave.scc.twin = wave.scc.value ^ 1;
}

void move_relative_scalar(WaveState& wave, const Op& op) {
  const Opcode opcode = op.instruction.opcode;
  isa::Operand source = op.instruction.sources[0], target = op.instruction.definitions[0];
  isa::Operand& moved = opcode == s_movrels_b32 || opcode == s_movrels_b64 ? source : target;
  const uint64_t index = moved.index() + wave.read_known(isa::kM0, "the register index");
  if (index + moved.dwords() > isa::kSgprCount) fault("the register index is beyond the SGPRs");
  moved = isa::sgpr(index, moved.dwords());
  wave.write_scalar(target, wave.read_scalar(source, op.instruction.info().sources[0].type));
}

}  // namespace

Handler prepare_scalar_alu(Op& op) {
  const Opcode opcode = op.instruction.opcode;
  if (evaluate_logic(opcode, {})) return execute_scalar<evaluate_logic>;
  if (evaluate_bits(opcode, {})) return execute_scalar<evaluate_bits>;
  if (evaluate_arithmetic(opcode, {})) return execute_scalar<evaluate_arithmetic>;
  if (evaluate_comparison(opcode, {})) return execute_scalar<evaluate_comparison>;
  return opcode >= s_movrels_b32 && opcode <= s_movreld_b64 ? move_relative_scalar : nullptr;
}

}  // namespace vkgraft::simulator
