// Reductions and scans over a wave. They run with all lanes on, and the identity in those that were off.
#include <algorithm>
#include <bit>

#include "compiler/backend/select/alu_table.h"
#include "compiler/backend/select/shuffles.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;
using ir::Op;
using ir::Type;

constexpr uint64_t kOddRows = 0xffff0000ffff0000;

uint64_t identity_of(Op op, Type type) {
  const unsigned bits = ir::bit_size(type);
  const uint64_t sign = uint64_t{1} << (bits - 1);
  const auto by_width = [&](uint64_t half, uint64_t single, uint64_t wide) {
    return bits == 16 ? half : bits == 32 ? single : wide;
  };
  const uint64_t infinity = by_width(0x7c00, 0x7f800000, 0x7ff0000000000000);
  switch (op) {
    case Op::imul: return 1;
    case Op::fadd: return sign;
    case Op::fmul: return by_width(0x3c00, 0x3f800000, 0x3ff0000000000000);
    case Op::fmin: return infinity;
    case Op::fmax: return infinity | sign;
    case Op::imin: return sign - 1;
    case Op::imax: return sign;
    case Op::umin:
    case Op::bit_and: return ~uint64_t{0};
    default: return 0;
  }
}

class Reducer {
 public:
  explicit Reducer(Context& context)
      : context_(context),
        reduction_(context.instruction().as<ir::Reduction>()),
        type_(context.instruction().type),
        dwords_(ir::dword_count(type_)),
        wave_size_(context.program().wave_size),
        identity_(Operand::constant(identity_of(reduction_.op, type_), dwords_)) {}

  Operand run() {
    const Operand source = context_.source(0);
    const bool all_active = context_.known_exec.is_constant();
    total_ = all_active ? context_.new_vector(dwords_) : context_.whole_wave_registers(0, dwords_);
    other_ = all_active ? context_.new_vector(dwords_) : context_.whole_wave_registers(1, dwords_);
    const Emitter::Glue glue(context_);
    context_.copy(total_, source, Order::lanes);
    const Operand active = all_active ? Operand{} : context_.new_mask();
    if (!all_active) {
      context_.fence(context_.masks().or_saveexec, active, {context_.mask_constant(~uint64_t{0})});
      keep_only(total_, active);
    }
    Operand result = reduction_.scan == ir::Scan::reduce ? reduce() : scan();
    if (all_active) return result;
    context_.fence(context_.masks().mov, context_.exec(), {active});
    if (result.is_vector()) result = context_.concatenate({result}, Operand::Kind::vector);
    context_.last().order = Order::fence;
    return result;
  }

 private:
  Operand reduce() {
    const unsigned cluster =
        reduction_.cluster_size == 0 ? wave_size_ : std::min<unsigned>(reduction_.cluster_size, wave_size_);
    for (unsigned distance = 1; distance < std::min(cluster, kRow); distance *= 2)
      step(isa::dpp::row_xmask(distance), false);
    if (cluster > kRow) {
      read_other_row();
      combine(other_);
    }
    if (cluster > kHalfWave) combine(lane_of(total_, kHalfWave - 1));
    return cluster == wave_size_ ? lane_of(total_, wave_size_ - 1) : total_;
  }

  Operand scan() {
    if (reduction_.scan == ir::Scan::exclusive) shift_up();
    for (unsigned distance = 1; distance < kRow; distance *= 2) step(isa::dpp::row_shr(distance), true);
    read_other_row();
    keep_only(other_, context_.mask_constant(kOddRows));
    combine(other_);
    if (wave_size_ > kHalfWave) {
      context_.copy(other_, lane_of(total_, kHalfWave - 1));
      keep_only(other_, context_.mask_constant(~uint64_t{0} << kHalfWave));
      combine(other_);
    }
    return total_;
  }

  // Moves each value to the next lane, and the identity into the first.
  void shift_up() {
    move_swizzled(isa::dpp::row_shr(1), true);
    for (unsigned lane = kRow; lane < wave_size_; lane += kRow) {
      const Operand carried = lane_of(total_, lane - 1);
      for (unsigned i = 0; i < dwords_; ++i) {
        context_.raw(v_writelane_b32, {other_.part(i)}, {carried.part(i), Operand::constant(lane), other_.part(i)});
      }
    }
    std::swap(total_, other_);
  }

  static isa::Modifiers within_rows(uint32_t control) {
    isa::Modifiers modifiers;
    modifiers.extension = isa::Extension::dpp16;
    modifiers.dpp = control;
    return modifiers;
  }

  // A lane whose source lies outside its row is not written.
  void move_swizzled(uint32_t control, bool has_edge) {
    if (has_edge) context_.copy(other_, identity_);
    for (unsigned i = 0; i < dwords_; ++i) {
      isa::Modifiers modifiers = within_rows(control);
      modifiers.bound_ctrl = !has_edge;
      context_.raw(v_mov_b32, {other_.part(i)}, {total_.part(i)}, modifiers).keeps_definition = has_edge;
    }
  }

  void step(uint32_t control, bool has_edge) {
    const Opcode opcode = alu_row(reduction_.op).vector(type_);
    if (opcode != invalid && isa::info(opcode).has(isa::kDpp) && context_.is_on(ir::Switch::dpp)) {
      context_.raw(opcode, {total_}, {total_, total_}, within_rows(control)).keeps_definition = true;
      return;
    }
    move_swizzled(control, has_edge);
    combine(other_);
  }

  // Each lane gets the last of the other row in its half of the wave.
  void read_other_row() {
    const Operand last_lanes = Operand::constant(UINT32_MAX);
    for (unsigned i = 0; i < dwords_; ++i) {
      context_.raw(v_permlanex16_b32, {other_.part(i)}, {total_.part(i), last_lanes, last_lanes});
    }
  }

  void keep_only(Operand value, Operand lanes) {
    lanes = context_.in_scalar(lanes);
    for (unsigned i = 0; i < dwords_; ++i) {
      context_.raw(v_cndmask_b32, {value.part(i)}, {identity_.part(i), value.part(i), lanes});
    }
  }

  Operand lane_of(Operand value, unsigned lane) {
    const Operand result = context_.new_scalar(dwords_);
    for (unsigned i = 0; i < dwords_; ++i) {
      context_.raw(v_readlane_b32, {result.part(i)}, {value.part(i), Operand::constant(lane)});
    }
    return result;
  }

  void combine(Operand with) {
    const AluRow& row = alu_row(reduction_.op);
    if (const Opcode opcode = row.vector(type_); opcode != invalid) {
      context_.raw(opcode, {total_}, {with, total_});
    } else if (row.is(AluRow::bitwise)) {
      for (unsigned i = 0; i < dwords_; ++i)
        context_.raw(row.vector32, {total_.part(i)}, {with.part(i), total_.part(i)});
    } else if (reduction_.op == Op::iadd) {
      const Operand carry = context_.new_mask();
      context_.raw(v_add_co_u32, {total_.part(0), carry}, {with.part(0), total_.part(0)});
      context_.raw(v_add_co_ci_u32, {total_.part(1), context_.no_mask()}, {with.part(1), total_.part(1), carry});
    } else {
      context_.reject();
    }
  }

  Context& context_;
  ir::Reduction reduction_;
  Type type_;
  unsigned dwords_;
  unsigned wave_size_;
  Operand identity_;
  Operand total_;
  Operand other_;
};

}  // namespace

void select_reduction(Context& context) {
  const Operand result = Reducer(context).run();
  // Other lanes read the registers on the way, so nothing may be folded into their last writer.
  context.first_own_register = kNone;
  context.define(result);
}

}  // namespace vkgraft::backend
