#include "compiler/isa/print.h"

#include <algorithm>
#include <charconv>

#include "compiler/isa/decode.h"
#include "compiler/isa/dual.h"

namespace vkgraft::isa {
namespace {

std::string hex_digits(uint32_t value, size_t width) {
  char digits[8];
  const std::string text(digits, std::to_chars(digits, digits + sizeof digits, value, 16).ptr);
  return std::string(width - std::min(width, text.size()), '0') + text;
}

std::string hex(int64_t value) {
  return (value < 0 ? "-0x" : "0x") + hex_digits(static_cast<uint32_t>(value < 0 ? -value : value), 1);
}

std::string register_run(const char* file, unsigned first, unsigned count) {
  if (count == 1) return file + std::to_string(first);
  return file + ("[" + std::to_string(first)) + ":" + std::to_string(first + count - 1) + "]";
}

std::string operand_text(Operand operand, uint32_t literal) {
  static constexpr const char* kFloats[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"};
  const Reg reg = operand.reg();
  const bool is_pair = operand.dwords() == 2;
  if (operand.is_off()) return "off";
  if (operand.is_vgpr()) return register_run("v", operand.index(), operand.dwords());
  if (reg < Reg::vcc) return register_run("s", operand.index(), operand.dwords());
  if (reg >= Reg::ttmp0 && reg < Reg::m0) return register_run("ttmp", code(reg) - code(Reg::ttmp0), operand.dwords());
  if (operand.is_inline_constant()) {
    if (reg == Reg::inverse_two_pi && is_pair) return "0.15915494309189532";
    if (reg >= Reg::half) return kFloats[code(reg) - code(Reg::half)];
    return std::to_string(static_cast<int64_t>(constant_value(reg, Type::b64)));
  }
  switch (reg) {
    case Reg::vcc: return is_pair ? "vcc" : "vcc_lo";
    case Reg::vcc_hi: return "vcc_hi";
    case Reg::exec: return is_pair ? "exec" : "exec_lo";
    case Reg::exec_hi: return "exec_hi";
    case Reg::m0: return "m0";
    case Reg::null: return "null";
    case Reg::vccz: return "src_vccz";
    case Reg::execz: return "src_execz";
    case Reg::scc: return "src_scc";
    case Reg::literal: return hex(literal);
    default: return "operand_" + std::to_string(code(reg));
  }
}

std::string export_target_text(ExportTarget target) {
  const auto numbered = [target](const char* kind, ExportTarget first) {
    return kind + std::to_string(static_cast<int>(target) - static_cast<int>(first));
  };
  if (is_parameter(target)) return numbered("param", ExportTarget::param0);
  if (is_position(target)) return numbered("pos", ExportTarget::pos0);
  if (target > ExportTarget::prim) return numbered("dual_src_blend", ExportTarget::dual_source0);
  if (target == ExportTarget::mrtz) return "mrtz";
  if (target == ExportTarget::null) return "null";
  return target == ExportTarget::prim ? "prim" : numbered("mrt", ExportTarget::mrt0);
}

// "[a,b,c]" of `count` fields of `width` bits.
std::string field_list(uint32_t bits, unsigned count, unsigned width = 1) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) {
    text += (i == 0 ? "[" : ",") + std::to_string(bits >> i * width & ((1U << width) - 1));
  }
  return text + "]";
}

std::string dpp_control_text(uint32_t control) {
  const std::string amount = std::to_string(control & 0xf);
  if (control < dpp::row_shl(0)) return "quad_perm:" + field_list(control, 4, 2);
  if (control == dpp::kRowMirror) return "row_mirror";
  if (control == dpp::kRowHalfMirror) return "row_half_mirror";
  switch (control & ~0xfU) {
    case dpp::row_shl(0): return "row_shl:" + amount;
    case dpp::row_shr(0): return "row_shr:" + amount;
    case dpp::row_ror(0): return "row_ror:" + amount;
    case dpp::row_share(0): return "row_share:" + amount;
    case dpp::row_xmask(0): return "row_xmask:" + amount;
    default: return "dpp_ctrl:" + hex(control);
  }
}

std::string alu_delay_text(unsigned imm) {
  static constexpr const char* kDelays[] = {
      "NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",        "VALU_DEP_3",   "VALU_DEP_4",   "TRANS32_DEP_1",
      "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"};
  static constexpr const char* kSkips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
  const unsigned first = imm & 0xf;
  const unsigned skip = imm >> 4 & 7;
  const unsigned second = imm >> 7;
  if (std::max(first, second) >= std::size(kDelays) || skip > kMaxDelaySkip) return hex(imm);
  std::string text = std::string("instid0(") + kDelays[first] + ")";
  if (skip != 0) text += std::string(" | instskip(") + kSkips[skip] + ")";
  if (second != 0) text += std::string(" | instid1(") + kDelays[second] + ")";
  return text;
}

std::string message_text(unsigned imm, Generation generation) {
  const auto message = static_cast<Message>(imm);
  if (message == Message::gs_alloc_req) return "sendmsg(MSG_GS_ALLOC_REQ)";
  if (generation == Generation::gfx11 && message == Message::dealloc_vgprs) return "sendmsg(MSG_DEALLOC_VGPRS)";
  if (generation == Generation::gfx11 && message == Message::get_realtime) return "sendmsg(MSG_RTN_GET_REALTIME)";
  return hex(imm);
}

class Printer {
 public:
  Printer(const Instruction& in, Generation generation)
      : in_(in),
        row_(in.info()),
        mods_(in.modifiers),
        generation_(generation),
        text_(mnemonic(in.opcode, generation)) {}

  std::string print_as_half_of_pair() {
    text_.insert(1, "_dual");
    add_operand(in_.definitions[0]);
    for (unsigned i = 0; i < in_.source_count; ++i) {
      if (i != row_.tied_source && row_.sources[i].type != Type::mask) add_operand(in_.sources[i]);
    }
    return std::move(text_);
  }

  std::string print() {
    if (is_valu(in_.encoding)) {
      print_valu();
    } else if (in_.encoding == Format::exp) {
      print_export();
    } else if (in_.encoding == Format::sopp) {
      print_sopp();
    } else if (in_.encoding == Format::sopk) {
      print_sopk();
    } else if (in_.encoding == Format::ldsdir) {
      print_lds_direct();
    } else if (in_.encoding == Format::mimg) {
      print_image();
    } else if (in_.encoding == Format::smem && !in_.sources[1].is_register() && mods_.offset != 0) {
      print_smem_with_constant_offset();
    } else {
      print_plain_operands();
      print_memory_modifiers();
    }
    return std::move(text_);
  }

 private:
  void add_operand(const std::string& operand) {
    text_ += has_operand_ ? ", " : " ";
    text_ += operand;
    has_operand_ = true;
  }
  void add_operand(Operand operand) { add_operand(operand_text(operand, in_.literal)); }
  void add_word(const std::string& word) { text_ += " " + word; }
  void add_flag(bool is_set, const char* flag) {
    if (is_set) add_word(flag);
  }
  void add_number(const char* key, int value) {
    if (value != 0) add_word(key + std::to_string(value));
  }

  // A tied source is not written out, unless it is an atomic's data: that stands for the result too.
  bool data_is_result() const { return row_.has(kAtomic) && row_.tied_source != kNotTied; }

  void print_plain_operands() {
    if (in_.definition_count != 0 && !data_is_result()) add_operand(in_.definitions[0]);
    const bool swaps_data = row_.has(kComparesFirst) && generation_ == Generation::gfx11;
    for (unsigned i = 0; i < in_.source_count; ++i) {
      if (i != row_.tied_source || data_is_result()) add_operand(in_.sources[swaps_data && i != 0 ? 3 - i : i]);
    }
    if (row_.cost == CostClass::message) add_operand(message_text(mods_.imm, generation_));
  }

  void add_attribute() { add_operand("attr" + std::to_string(mods_.attribute) + "." + "xyzw"[mods_.channel]); }

  void print_lds_direct() {
    add_operand(in_.definitions[0]);
    if (row_.has(kInterpolates)) add_attribute();
    add_word("wait_vdst:" + std::to_string(mods_.wait_vdst));
  }

  void print_wait_counts() {
    const WaitCounts counts = WaitCounts::unpack(mods_.imm);
    const bool waits_for_nothing = counts == WaitCounts{};
    const auto add_count = [&](const char* counter, int count, int maximum) {
      if (count != maximum || waits_for_nothing) add_word(counter + std::to_string(count) + ")");
    };
    add_count("vmcnt(", counts.vm, WaitCounts::kMaxVm);
    add_count("expcnt(", counts.exp, WaitCounts::kMaxExp);
    add_count("lgkmcnt(", counts.lgkm, WaitCounts::kMaxLgkm);
  }

  void print_sopp() {
    if (in_.opcode == Opcode::s_waitcnt) {
      print_wait_counts();
    } else if (row_.has(kBranch)) {
      add_word(std::to_string(mods_.imm));
    } else if (row_.cost == CostClass::message) {
      add_word(message_text(mods_.imm, generation_));
    } else if (in_.opcode == Opcode::s_delay_alu) {
      add_word(alu_delay_text(mods_.imm));
    } else if (in_.opcode != Opcode::s_endpgm && in_.opcode != Opcode::s_barrier && in_.opcode != Opcode::s_code_end &&
               in_.opcode != Opcode::s_icache_inv && in_.opcode != Opcode::s_ttracedata) {
      add_word(hex(mods_.imm));
    }
  }

  void print_sopk() {
    const bool writes_hardware = in_.opcode == Opcode::s_setreg_b32 || in_.opcode == Opcode::s_setreg_imm32_b32;
    if (writes_hardware) add_operand(hex(mods_.imm));
    print_plain_operands();
    if (!writes_hardware) add_operand(hex(mods_.imm));
  }

  const char* valu_suffix() const {
    if (mods_.extension != Extension::none && in_.encoding > Format::vopc) return "_e64_dpp";
    if (mods_.extension != Extension::none) return mods_.extension == Extension::sdwa ? "_sdwa" : "_dpp";
    if (row_.format > Format::vopc || row_.has(kNoVop3)) return "";
    return in_.encoding == Format::vop3 ? "_e64" : "_e32";
  }

  // A short encoding names a high half as a register of its own.
  std::string half_text(Operand operand, unsigned opsel_bit) const {
    const bool is_high = in_.encoding <= Format::vopc && (mods_.opsel & opsel_bit) != 0;
    return operand_text(operand, in_.literal) + (is_high ? ".h" : "");
  }

  void add_valu_source(unsigned index) {
    const Operand source = in_.sources[index];
    std::string text = half_text(source, 1U << index);
    const bool has_lists = in_.encoding == Format::vop3p && !is_mixed_precision(in_.opcode);
    const bool abs = (mods_.abs >> index & 1) != 0;
    if (abs) text = "|" + text + "|";
    if ((mods_.neg >> index & 1) != 0 && !has_lists)
      text = source.is_constant() && !abs ? "neg(" + text + ")" : "-" + text;
    if ((mods_.sext >> index & 1) != 0) text = "sext(" + text + ")";
    add_operand(text);
  }

  void print_valu() {
    static constexpr const char* kParameters[] = {"p10", "p20", "p0", "p?"};
    text_ += valu_suffix();
    for (unsigned i = 0; i < in_.definition_count; ++i)
      add_operand(half_text(in_.definitions[i], i == 0 ? kOpselResult : 1));
    if (in_.opcode == Opcode::v_swap_b32 || in_.opcode == Opcode::v_swap_b16) return;
    if (in_.opcode == Opcode::v_interp_mov_f32) add_operand(kParameters[static_cast<size_t>(mods_.parameter)]);
    if (in_.source_count != 0) add_valu_source(0);
    if (row_.has(kInterpolates)) add_attribute();
    for (unsigned i = 1; i < in_.source_count; ++i) {
      if (i != row_.tied_source) add_valu_source(i);
    }
    print_valu_modifiers();
  }

  void print_half_selection() {
    const unsigned count = std::min<unsigned>(row_.source_count, 3);
    if (in_.encoding == Format::vop3p) {
      const unsigned used = (1U << count) - 1;
      const bool is_mixed = is_mixed_precision(in_.opcode);
      if (mods_.opsel != 0) add_word("op_sel:" + field_list(mods_.opsel, count));
      if ((mods_.opsel_hi & used) != (is_mixed ? 0 : used)) add_word("op_sel_hi:" + field_list(mods_.opsel_hi, count));
      if (mods_.neg != 0 && !is_mixed) add_word("neg_lo:" + field_list(mods_.neg, count));
      if (mods_.neg_hi != 0) add_word("neg_hi:" + field_list(mods_.neg_hi, count));
    } else if (mods_.opsel != 0 && row_.has(kCrossLane)) {
      add_word("op_sel:" + field_list(mods_.opsel, 2));
    } else if (mods_.opsel != 0 && in_.encoding > Format::vopc) {
      const unsigned result = (mods_.opsel & kOpselResult) != 0 ? 1U << count : 0;
      add_word("op_sel:" + field_list((mods_.opsel & ~kOpselResult) | result, count + 1));
    }
  }

  void print_sdwa() {
    static constexpr const char* kSelects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                               "WORD_0", "WORD_1", "DWORD",  "?"};
    static constexpr const char* kUnused[] = {"PAD", "SEXT", "PRESERVE", "?"};
    const auto add_select = [this](const char* key, Select select) {
      add_word(std::string(key) + kSelects[static_cast<size_t>(select)]);
    };
    if (in_.encoding != Format::vopc) {
      add_select("dst_sel:", mods_.dst_sel);
      add_word(std::string("dst_unused:UNUSED_") + kUnused[static_cast<size_t>(mods_.dst_unused)]);
    }
    add_select("src0_sel:", mods_.src0_sel);
    if (in_.encoding != Format::vop1) add_select("src1_sel:", mods_.src1_sel);
  }

  void print_valu_modifiers() {
    print_half_selection();
    add_flag(mods_.high, "high");
    add_flag(mods_.clamp, "clamp");
    if (in_.encoding == Format::vinterp) add_word("wait_exp:" + std::to_string(mods_.wait_exp));
    add_flag(mods_.omod == Omod::mul2, "mul:2");
    add_flag(mods_.omod == Omod::mul4, "mul:4");
    add_flag(mods_.omod == Omod::div2, "div:2");
    if (mods_.extension == Extension::sdwa) print_sdwa();
    if (mods_.extension == Extension::dpp8) add_word("dpp8:" + field_list(mods_.dpp, 8, 3));
    if (mods_.extension == Extension::dpp16) {
      add_word(dpp_control_text(mods_.dpp) + " row_mask:" + hex(mods_.row_mask) + " bank_mask:" + hex(mods_.bank_mask));
    }
    add_flag(mods_.bound_ctrl, "bound_ctrl:1");
    add_flag(mods_.fetch_inactive, "fi:1");
  }

  void print_memory_modifiers() {
    if (in_.encoding == Format::mtbuf)
      add_word("format:" + std::to_string(buffer_format_code(mods_.format, generation_)));
    add_flag(mods_.idxen, "idxen");
    add_flag(mods_.offen, "offen");
    add_number(row_.has(kTwoOffsets) ? "offset0:" : "offset:", mods_.offset);
    add_number("offset1:", mods_.offset1);
    add_flag(mods_.gds, "gds");
    add_flag(mods_.unorm, "unorm");
    add_flag(mods_.glc, "glc");
    add_flag(mods_.slc, "slc");
    add_flag(mods_.dlc, "dlc");
    add_flag(mods_.lds, "lds");
    add_flag(mods_.r128, "r128");
    add_flag(mods_.a16, "a16");
    add_flag(mods_.tfe, "tfe");
    add_flag(mods_.lwe, "lwe");
    add_flag(mods_.d16, "d16");
  }

  void print_smem_with_constant_offset() {
    add_operand(in_.definitions[0]);
    add_operand(in_.sources[0]);
    add_operand(hex(mods_.offset));
    add_flag(mods_.glc, "glc");
    add_flag(mods_.dlc, "dlc");
  }

  void print_image() {
    static constexpr const char* kDims[] = {"1D",       "2D",       "3D",      "CUBE",
                                            "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    if (in_.source_count < row_.source_count) return print_plain_operands();
    const ImageOperands operands = image_operands(in_);
    add_operand(operands.data.is_off() ? in_.definitions[0] : operands.data);
    std::string addresses;
    for (const Operand address : operands.addresses)
      addresses += (addresses.empty() ? "" : ", ") + operand_text(address, 0);
    add_operand(operands.addresses.size() > 1 ? "[" + addresses + "]" : addresses);
    add_operand(operands.resource);
    if (!operands.sampler.is_off()) add_operand(operands.sampler);
    // The other fields of a ray intersection are fixed.
    if (row_.definitions[0].type == Type::b128) return add_flag(mods_.a16, "a16");
    add_word("dmask:" + hex(mods_.dmask) + " dim:SQ_RSRC_IMG_" + kDims[static_cast<size_t>(mods_.dim)]);
    print_memory_modifiers();
  }

  void print_export() {
    add_word(export_target_text(mods_.target));
    for (unsigned i = 0; i < 4; ++i) {
      add_operand((mods_.dmask >> i & 1) != 0 ? in_.sources[mods_.compressed ? i / 2 : i] : kOff);
    }
    add_flag(mods_.done, "done");
    add_flag(mods_.compressed, "compr");
    add_flag(mods_.valid_mask, "vm");
    add_flag(mods_.row, "row_en");
  }

  const Instruction& in_;
  const OpcodeInfo& row_;
  const Modifiers& mods_;
  Generation generation_;
  std::string text_;
  bool has_operand_ = false;
};

// The number of the label at each word offset, or 0. Only the start of an instruction gets one.
std::vector<uint32_t> number_labels(const std::vector<Decoded>& all, size_t words) {
  std::vector<bool> is_target(words);
  for (const Decoded& decoded : all) {
    const auto target = static_cast<size_t>(decoded.branch_target());
    if (decoded.instruction.info().has(kBranch) && target < words) is_target[target] = true;
  }
  std::vector<uint32_t> labels(words);
  uint32_t count = 0;
  for (const Decoded& decoded : all) {
    if (is_target[decoded.offset]) labels[decoded.offset] = ++count;
  }
  return labels;
}

std::string listing_text(const Decoded& decoded, std::span<const uint32_t> words, const std::vector<uint32_t>& labels,
                         Generation generation) {
  if (!decoded.is_valid()) {
    std::string text = ".long " + hex(words[0]);
    for (const uint32_t word : words.subspan(1)) text += ", " + hex(word);
    return text;
  }
  const auto target = static_cast<size_t>(decoded.branch_target());
  if (decoded.instruction.info().has(kBranch) && target < labels.size() && labels[target] != 0) {
    return std::string(name(decoded.instruction.opcode)) + " BB" + std::to_string(labels[target]);
  }
  return to_string(decoded.instruction, generation);
}

}  // namespace

std::string to_string(const Instruction& instruction, Generation generation) {
  if (instruction.encoding != Format::vopd) return Printer(instruction, generation).print();
  const auto [first, second] = dual_halves(instruction);
  return Printer(first, generation).print_as_half_of_pair() +
         " :: " + Printer(second, generation).print_as_half_of_pair();
}

std::string disassemble(std::span<const uint32_t> code, unsigned wave_size, Generation generation) {
  constexpr size_t kCommentColumn = 72;
  const std::vector<Decoded> all = decode_all(code, wave_size, generation);
  const std::vector<uint32_t> labels = number_labels(all, code.size());
  std::string listing;
  for (const Decoded& decoded : all) {
    if (labels[decoded.offset] != 0) listing += "BB" + std::to_string(labels[decoded.offset]) + ":\n";
    const auto words = code.subspan(decoded.offset, std::min<size_t>(decoded.words, code.size() - decoded.offset));
    std::string line = "  " + listing_text(decoded, words, labels, generation);
    line.resize(std::max(line.size(), kCommentColumn), ' ');
    line += " ; " + hex_digits(decoded.offset * 4, 4) + ":";
    for (const uint32_t word : words) line += " " + hex_digits(word, 8);
    listing += line + "\n";
  }
  return listing;
}

}  // namespace vkgraft::isa
