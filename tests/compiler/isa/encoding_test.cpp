// Every row of the table, with every modifier it takes, through our encoder, our decoder and LLVM.
#include <gtest/gtest.h>

#include <random>

#include "compiler/isa/decode.h"
#include "compiler/isa/dual.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/image.h"
#include "compiler/isa/print.h"
#include "tests/compiler/audit/llvm_mc.h"

namespace vkgraft::isa {
namespace {

constexpr Generation kGfx10 = Generation::gfx10_3;

// Collects the words of many forms of each opcode.
class Forms {
 public:
  Forms(unsigned wave_size, Generation generation) : wave_size_(wave_size), generation_(generation) {}

  void add_all(Opcode opcode) {
    if (!info(opcode).exists_on(generation_)) return;
    const Instruction in = plain(opcode);
    if (is_gfx11() && wave_size_ == 32 && dual_number(opcode)) add_pairs(opcode);
    switch (in.encoding) {
      case Format::sopk:
      case Format::sopp: return add_immediate(in);
      case Format::smem: return add_smem(in);
      case Format::ldsdir: return add_lds_direct(in);
      case Format::ds: return add_ds(in);
      case Format::mubuf:
      case Format::mtbuf: return add_buffer(in);
      case Format::mimg: return add_image(in);
      case Format::global:
      case Format::scratch: return add_flat(in);
      case Format::exp: return add_exports();
      default: return is_salu(in.encoding) ? add_with_other_sources(in) : add_valu(in);
    }
  }

  const std::vector<uint32_t>& words() const { return words_; }

 private:
  bool is_gfx11() const { return generation_ == Generation::gfx11; }

  void add(const Instruction& in) {
    const char* error = encoding_error(in, wave_size_, generation_);
    ASSERT_EQ(error, nullptr) << error << ": " << to_string(in, generation_);
    uint32_t words[kMaxInstructionWords];
    const unsigned count = encode(in, words, generation_);
    EXPECT_EQ(count, encoded_words(in));
    words_.insert(words_.end(), words, words + count);
  }

  void add(Instruction in, const Modifiers& modifiers) {
    in.modifiers = modifiers;
    add(in);
  }

  // Each operand in registers of its own.
  Instruction plain(Opcode opcode) const {
    Instruction in = make(opcode);
    const OpcodeInfo& row = in.info();
    const auto operand = [&](OperandInfo wanted, unsigned slot) {
      const unsigned size = std::max(dwords(wanted.type, wave_size_), 1U);
      if (wanted.type == Type::mask && row.format <= Format::vopc) return vcc(wave_size_);
      const unsigned first_vgpr = is_gfx11() && row.half_operands != 0 ? 3 : 131;
      return wanted.bank == Bank::scalar ? sgpr(16 * slot, size) : vgpr(first_vgpr + 16 * slot, size);
    };
    for (unsigned i = 0; i < row.definition_count; ++i) in.add_definition(operand(row.definitions[i], i));
    for (unsigned i = 0; i < row.source_count; ++i)
      in.add_source(operand(row.sources[i], i == row.tied_source ? 0 : 2 + i));
    return in;
  }

  void add_immediate(Instruction in) {
    if (in.opcode == Opcode::s_setreg_imm32_b32) in = make(in.opcode, {}, {kLiteral}, {}, 0x12345);
    if (in.info().cost == CostClass::wait && in.source_count != 0) in.sources[0] = kNull;
    add(in);
    if (to_string(in, generation_).find(' ') == std::string::npos) return;
    add(in, {.imm = 9});
    if (in.opcode == Opcode::s_delay_alu)
      add(in, {.imm = alu_delays(AluDelay::trans2, kMaxDelaySkip, AluDelay::valu4)});
    if (in.opcode == Opcode::s_sendmsg && is_gfx11()) add(in, {.imm = static_cast<uint16_t>(Message::dealloc_vgprs)});
    if (in.opcode == Opcode::s_waitcnt) add(in, {.imm = WaitCounts{.vm = 37, .exp = 3, .lgkm = 41}.pack()});
    if (in.encoding == Format::sopk || in.info().has(kBranch)) add(in, {.imm = 0xf814});
  }

  void add_with_other_sources(const Instruction& in) {
    add(in);
    const OpcodeInfo& row = in.info();
    if (row.cost == CostClass::message) add(in, {.imm = static_cast<uint16_t>(Message::get_realtime)});
    if (row.has(kSideEffect | kEndsFlow | kCrossLane)) return;
    const unsigned count = in.encoding == Format::vop2 || in.encoding == Format::vopc ? 1 : in.source_count;
    for (unsigned i = 0; i < count; ++i) {
      if (i == row.tied_source || row.sources[i].bank == Bank::vector || row.sources[i].type == Type::mask) continue;
      const unsigned size = in.sources[i].dwords();
      std::vector<Operand> others = {
          sgpr(104, size), {Reg::exec, size}, inline_integer(-16, size), {Reg::literal, size}};
      if (size == 1) others.insert(others.end(), {kM0, kNull});
      if (is_float(row.sources[i].type)) others.emplace_back(Reg::inverse_two_pi, size);
      for (const Operand other : others) {
        Instruction changed = in;
        changed.sources[i] = other;
        changed.literal = changed.has_literal() ? 0x1234 : 0;
        add(changed);
      }
    }
  }

  void add_valu(Instruction in) {
    const OpcodeInfo& row = in.info();
    const std::string_view mnemonic = name(in.opcode);
    if (mnemonic.starts_with("v_fmamk") || mnemonic.starts_with("v_fmaak")) {
      in.sources[mnemonic.starts_with("v_fmamk") ? 1 : 2] = kLiteral;
      in.literal = 0x1234;
    }
    if (in.opcode == Opcode::v_swap_b32) in = make(in.opcode, {vgpr(1), vgpr(200)}, {vgpr(200), vgpr(1)});
    if (in.opcode == Opcode::v_swap_b16) in = make(in.opcode, {vgpr(1), vgpr(100)}, {vgpr(100), vgpr(1)});
    if (row.format == Format::vop3p && !is_mixed_precision(in.opcode)) in.modifiers.opsel_hi = kOpselHiPacked;
    add_with_other_sources(in);
    if (row.has(kInterpolates)) add(in, {.high = row.format == Format::vop3, .attribute = 31, .channel = 2});
    if (in.opcode == Opcode::v_interp_mov_f32) add(in, {.parameter = InterpParameter::p0});
    if (row.format == Format::vinterp) add(in, {.wait_exp = 2});
    if (row.format <= Format::vopc && row.takes_dpp(generation_)) add_dpp(in);
    if (row.takes_sdwa(generation_)) add_sdwa(in);
    if (is_gfx11()) add_halves(in);
    if (row.format == Format::vintrp || (row.has(kNoVop3) && row.format != Format::vop3)) return;
    if (row.format <= Format::vopc) {
      in.encoding = Format::vop3;
      for (Operand& definition : in.definitions) {
        if (definition.reg() == Reg::vcc) definition = sgpr(6, wave_size_ / 32);
      }
      if (in.sources[2].reg() == Reg::vcc) in.sources[2] = sgpr(8, wave_size_ / 32);
      add_with_other_sources(in);
      if (is_gfx11()) add_halves(in);
    }
    if (is_gfx11() && row.takes_dpp(generation_)) add_dpp(in);
    add_long_modifiers(in);
  }

  void add_halves(const Instruction& in) {
    const OpcodeInfo& row = in.info();
    const unsigned tied = row.tied_source == kNotTied ? 0 : 1U << row.tied_source;
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned half = 1U << i;
      const bool is_implied = half == tied || in.sources[i].is_literal() || (row.definition_count == 2 && i == 1);
      if ((row.half_operands & half) == 0 || is_implied) continue;
      add(in, {.opsel = static_cast<uint8_t>(half == kOpselResult ? half | tied : half)});
    }
  }

  // The half's VGPRs are in banks `bank` to `bank` + 1.
  static Instruction half_of_pair(Opcode opcode, unsigned bank, Operand first_source) {
    Instruction half = make(opcode, {vgpr(200 + bank)}, {first_source});
    if (opcode == Opcode::v_fmamk_f32) half.add_source(kLiteral);
    if (opcode != Opcode::v_mov_b32) half.add_source(vgpr(132 + bank));
    if (opcode == Opcode::v_fmaak_f32) half.add_source(kLiteral);
    if (opcode == Opcode::v_cndmask_b32) half.add_source(vcc(32));
    if (half.info().tied_source != kNotTied) half.add_source(half.definitions[0]);
    half.literal = half.has_literal() ? 0x1234 : 0;
    return half;
  }

  void add_pairs(Opcode second) {
    for (unsigned number = 0; number < kSecondHalfOnly; ++number) {
      const Opcode first = find_dual_opcode(number);
      if (first == Opcode::invalid) continue;
      add(make_pair(half_of_pair(first, 0, vgpr(4)), half_of_pair(second, 1, vgpr(255))));
    }
    add(make_pair(half_of_pair(Opcode::v_add_f32, 1, kM0), half_of_pair(second, 2, inline_integer(7))));
    add(make_pair(half_of_pair(Opcode::v_mul_f32, 1, vgpr(0)), half_of_pair(second, 2, sgpr(9))));
  }

  void add_lds_direct(const Instruction& in) {
    add(in, {.wait_vdst = 9});
    if (in.info().has(kInterpolates)) add(in, {.attribute = 31, .channel = 2});
  }

  void add_long_modifiers(const Instruction& in) {
    const OpcodeInfo& row = in.info();
    const uint8_t high = in.modifiers.opsel_hi;
    const bool is_packed_form = row.format == Format::vop3p && !is_mixed_precision(in.opcode);
    const bool is_integer_dot = is_gfx11() && row.format == Format::vop3p && row.sources[0].type == Type::b32;
    for (uint8_t source = 1; source < 1U << std::min<unsigned>(row.source_count, 3); source *= 2) {
      if (is_integer_dot && (row.sign_sources & source & 3) != 0) add(in, {.neg = source, .opsel_hi = high});
      if (is_integer_dot) continue;
      if ((row.sign_sources & source) != 0) {
        add(in, {.neg = source, .opsel_hi = high});
        if (is_packed_form) add(in, {.opsel_hi = high, .neg_hi = source});
        if (!is_packed_form && row.definition_count < 2 && row.format != Format::vinterp) add(in, {.abs = source});
      }
      if (!row.has(kOpsel) || row.has(kInterpolates) || (row.has(kCrossLane) && source > 2)) continue;
      add(in, {.opsel = source, .opsel_hi = high});
      if (row.format == Format::vop3p) add(in, {.opsel_hi = static_cast<uint8_t>(high ^ source)});
    }
    if (row.has(kOpsel) && row.format == Format::vop3 && is_16_bit(row.definitions[0].type))
      add(in, {.opsel = kOpselResult});
    if (row.has(kClamp)) add(in, {.opsel_hi = high, .clamp = true});
    if (!row.has(kOmod)) return;
    for (const Omod omod : {Omod::mul2, Omod::mul4, Omod::div2}) add(in, {.omod = omod});
  }

  void add_dpp(const Instruction& in) {
    constexpr Extension kDpp16 = Extension::dpp16;
    for (const uint32_t control : {dpp::quad_perm(1, 0, 3, 2), dpp::row_shl(1), dpp::row_shr(15), dpp::row_ror(4),
                                   dpp::kRowMirror, dpp::kRowHalfMirror, dpp::row_share(3), dpp::row_xmask(9)}) {
      add(in, {.dpp = control, .extension = kDpp16});
    }
    const uint8_t signs = in.definition_count == 2 ? 0 : in.info().sign_sources & 3;
    add(in, {.row_mask = 5,
             .bank_mask = 2,
             .neg = static_cast<uint8_t>(signs & 1),
             .extension = kDpp16,
             .bound_ctrl = true});
    add(in, {.neg = static_cast<uint8_t>(signs & 2),
             .abs = static_cast<uint8_t>(in.opcode == Opcode::v_dot2_f32_f16 ? 0 : signs),
             .extension = kDpp16,
             .fetch_inactive = true});
    add(in, {.dpp = 076543102, .extension = Extension::dpp8});
    add(in, {.dpp = 1, .extension = Extension::dpp8, .fetch_inactive = true});
  }

  void add_sdwa(Instruction in) {
    const OpcodeInfo& row = in.info();
    constexpr Extension kExtension = Extension::sdwa;
    const uint8_t integers = ~row.sign_sources & (row.format == Format::vop1 ? 1 : 3);
    add(in, {.neg = static_cast<uint8_t>(row.sign_sources & 1), .extension = kExtension, .src0_sel = Select::byte2});
    add(in, {.neg = static_cast<uint8_t>(row.sign_sources & 2),
             .abs = row.sign_sources,
             .extension = kExtension,
             .sext = integers});
    if (row.format != Format::vopc) {
      add(in, {.omod = row.has(kOmod) ? Omod::mul4 : Omod::none,
               .clamp = row.has(kClamp),
               .extension = kExtension,
               .dst_sel = Select::word1,
               .dst_unused = Unused::preserve});
    } else if (in.definition_count != 0) {
      in.definitions[0] = sgpr(12, wave_size_ / 32);
    }
    in.sources[row.format == Format::vop1 ? 0 : 1] = sgpr(7);
    add(in, {.extension = kExtension, .src1_sel = row.format == Format::vop1 ? Select::dword : Select::word1});
  }

  void add_smem(Instruction in) {
    add(in);
    if (in.source_count == 0) return;
    add(in, {.offset = 0xffffc, .glc = true});
    in.sources[1] = kNull;
    add(in, {.offset = in.sources[0].dwords() == 2 ? -8 : 8, .dlc = true});
  }

  void add_ds(const Instruction& in) {
    if (in.definition_count == 2) return add(make(in.opcode, {vgpr(1), vgpr(2)}, {vgpr(2), vgpr(3), vgpr(4, 4)}));
    if (in.info().has(kSideEffect)) return add(in, {.offset = 4, .gds = true});
    const bool has_two = in.info().has(kTwoOffsets);
    add(in, has_two ? Modifiers{.offset = 255, .offset1 = 3} : Modifiers{.offset = 0x80e4});
    if (!in.info().has(kCrossLane)) add(in, {.gds = true});
  }

  // With each cache bit. An atomic loses its result without glc.
  void add_with_cache_bits(Instruction in) {
    in.modifiers.glc = true;
    add(in);
    in.modifiers.glc = false;
    if (name(in.opcode).ends_with("csub")) return;
    if (in.info().has(kAtomic)) {
      in.definition_count = 0;
      in.definitions[0] = kOff;
    }
    in.modifiers.slc = true;
    add(in);
    in.modifiers.slc = false;
    in.modifiers.dlc = in.info().has(kLoad);
    add(in);
  }

  void add_buffer(Instruction in) {
    if (in.source_count == 0) return add(in);
    const unsigned address = in.info().has(kLoad) ? 0 : 1;
    const BufferFormat format = in.encoding == Format::mtbuf ? BufferFormat::x32y32z32w32_float : BufferFormat::invalid;
    for (const bool idxen : {false, true}) {
      for (const bool offen : {false, true}) {
        in.sources[address] = idxen || offen ? vgpr(77, idxen + offen) : kOff;
        in.sources[address + 2] = idxen ? inline_integer(0) : sgpr(3);
        in.modifiers = {.offset = offen ? 4095 : 0, .format = format, .offen = offen, .idxen = idxen};
        add_with_cache_bits(in);
      }
    }
  }

  void add_flat(Instruction in) {
    const unsigned pointer = in.encoding == Format::global ? 2 : 1;
    Operand& base = in.sources[in.info().has(kLoad) ? 1 : 2];
    in.sources[0] = vgpr(77, pointer);
    base = kOff;
    in.modifiers.offset = is_gfx11() ? -4096 : -2048;
    add_with_cache_bits(in);
    in.sources[0] = pointer == 2 ? vgpr(77) : kOff;
    base = sgpr(6, pointer);
    in.modifiers.offset = is_gfx11() ? 4095 : 2047;
    add_with_cache_bits(in);
    if (pointer == 2) return;
    if (is_gfx11()) {
      Instruction with_both = in;
      with_both.sources[0] = vgpr(77);
      add(with_both);
    }
    base = kOff;
    add(in);
  }

  void add_image_form(const Instruction& plain, const Modifiers& modifiers, bool scattered) {
    const OpcodeInfo& row = plain.info();
    Instruction in = make(plain.opcode, {}, {}, modifiers);
    if (row.definition_count != 0) in.add_definition(vgpr(140, image_result_dwords(in.opcode, modifiers)));
    if (!row.has(kLoad)) in.add_source(vgpr(140, image_data_dwords(in.opcode, modifiers)));
    const unsigned count = image_address_layout(in.opcode, modifiers).dwords;
    const bool takes_vectors = is_gfx11() && modifiers.r128;
    for (unsigned i = 0, left = count; left != 0; ++i) {
      const bool is_last = !scattered || i + 1 == max_image_addresses(generation_);
      const unsigned part = !takes_vectors || i == 1 ? 1 : i == 0 ? count - 10 : 3;
      in.add_source(vgpr(200 - 9 * i, is_last ? left : part));
      left -= is_last ? left : part;
    }
    const ImageOperands operands = image_operands(plain);
    in.add_source(operands.resource);
    if (row.has(kSampler)) in.add_source(operands.sampler);
    if (modifiers.r128) return add(in);
    add_with_cache_bits(in);
  }

  void add_image(const Instruction& in) {
    const OpcodeInfo& row = in.info();
    const std::string_view mnemonic = name(in.opcode);
    const uint8_t dmask = mnemonic.ends_with("cmpswap") ? 3 : row.has(kAtomic | kGather) ? 1 : 0xb;
    const Dim dim = in.opcode == Opcode::image_msaa_load ? Dim::d2_msaa : Dim::d2;
    for (const bool scattered : {false, true}) {
      if (mnemonic.starts_with("image_bvh")) {
        add_image_form(in, {.dmask = 0xf, .unorm = true, .r128 = true}, scattered);
        continue;
      }
      const Dim last = row.has(kSampler) || mnemonic.ends_with("_mip") ? Dim::d2_array : Dim::d2_msaa_array;
      for (auto each = static_cast<int>(dim == Dim::d2 ? Dim::d1 : dim); each <= static_cast<int>(last); ++each) {
        add_image_form(in, {.dmask = dmask, .dim = static_cast<Dim>(each)}, scattered);
      }
      add_image_form(in, {.dmask = dmask, .dim = dim, .unorm = true, .a16 = true}, scattered);
    }
    if (row.has(kAtomic) || mnemonic.starts_with("image_bvh")) return;
    if (row.has(kLoad)) add_image_form(in, {.tfe = true, .dmask = dmask, .dim = dim}, false);
    if (in.opcode != Opcode::image_get_resinfo && in.opcode != Opcode::image_get_lod) {
      add_image_form(in, {.dmask = dmask, .dim = dim, .d16 = true}, false);
    }
  }

  void add_exports() {
    using enum ExportTarget;
    for (const ExportTarget target :
         {mrt0 + 7, mrtz, is_gfx11() ? dual_source0 : null, pos0 + 3, prim, is_gfx11() ? dual_source1 : param0 + 31}) {
      add(make(Opcode::exp, {}, {vgpr(1), kOff, vgpr(255), vgpr(9)}, {.dmask = 0xd, .done = true, .target = target}));
    }
    if (is_gfx11())
      return add(make(Opcode::exp, {}, {vgpr(1), kOff, kOff, kOff}, {.dmask = 1, .row = true, .target = prim}));
    add(make(Opcode::exp, {}, {vgpr(1), vgpr(2), kOff, kOff}, {.dmask = 0xf, .compressed = true, .valid_mask = true}));
    add(make(Opcode::exp, {}, {kOff, vgpr(2), kOff, kOff}, {.dmask = 0xc, .compressed = true}));
  }

  unsigned wave_size_;
  Generation generation_;
  std::vector<uint32_t> words_;
};

void expect_llvm_to_agree(Generation generation) {
  for (const unsigned wave_size : {32U, 64U}) {
    Forms forms(wave_size, generation);
    for (size_t row = 1; row < kOpcodeCount; ++row) forms.add_all(static_cast<Opcode>(row));
    for (const std::string& difference : test::differences_from_llvm(forms.words(), wave_size, generation)) {
      ADD_FAILURE() << difference;
    }
  }
}

TEST(Encoding, LlvmAgreesOnEveryRowAndModifier) { expect_llvm_to_agree(Generation::gfx10_3); }
TEST(Encoding, LlvmAgreesOnEveryRowAndModifierOfGfx11) { expect_llvm_to_agree(Generation::gfx11); }

TEST(Encoding, TheComparisonWithLlvmCanFail) {
  const uint32_t flat_load[] = {0xdc300000, 0x017d0002};
  EXPECT_FALSE(test::differences_from_llvm(flat_load, 64, kGfx10).empty());
}

TEST(Encoding, AnyWordsDecodeWithinTheRegisterFilesAndPrint) {
  std::mt19937 random(1);
  std::vector<uint32_t> words(30000);
  for (uint32_t& word : words) word = random() | (random() % 2 == 0 ? 0xc0000000 : 0);
  for (const Generation generation : {Generation::gfx10_3, Generation::gfx11}) {
    for (const Decoded& decoded : decode_all(words, 64, generation)) {
      for (const Operand source : decoded.instruction.used_sources()) {
        EXPECT_TRUE(!source.is_register() || code(source.reg()) + source.dwords() <= kRegCodeCount);
      }
    }
    EXPECT_NE(disassemble(words, 64, generation).find(".long"), std::string::npos);
  }
}

TEST(Encoding, AnInstructionThatIsCutShortIsInvalid) {
  const uint32_t move_of_literal[] = {0x7e0002ff, 0x12345678};
  EXPECT_EQ(to_string(decode(move_of_literal, 0, 64, kGfx10).instruction, kGfx10), "v_mov_b32_e32 v0, 0x12345678");
  EXPECT_FALSE(decode(std::span(move_of_literal).first(1), 0, 64, kGfx10).is_valid());
}

TEST(Encoding, IllFormedInstructionsAreNamed) {
  using enum Opcode;
  const std::pair<Instruction, std::string> cases[] = {
      {make(v_fma_f32, {vgpr(0)}, {sgpr(0), sgpr(1), sgpr(2)}), "too many scalar sources"},
      {make(v_lshlrev_b64, {vgpr(0, 2)}, {sgpr(0), sgpr(2, 2)}), "too many scalar sources"},
      {make(v_add_f32, {vgpr(0)}, {vgpr(1), sgpr(1)}), "does not fit"},
      {make(v_add_f32, {vgpr(0)}, {vgpr(1), vgpr(2)}, {.neg = 1}), "does not fit"},
      {make(v_add3_u32, {vgpr(0)}, {vgpr(1), vgpr(2), vgpr(3)}, {.neg = 1}), "neg or abs"},
      {make(v_fmac_f32, {vgpr(0)}, {vgpr(1), vgpr(2), vgpr(3)}), "tied"},
      {make(v_cmp_eq_u32, {vcc(32)}, {vgpr(1), vgpr(2)}), "wrong size"},
      {make(s_mov_b64, {sgpr(1, 2)}, {sgpr(2, 2)}), "misaligned"},
      {make(s_mov_b32, {sgpr(1)}, {vgpr(2)}), "must be scalar"},
      {make(s_buffer_load_dword, {sgpr(1)}, {sgpr(4, 4), kNull}, {.offset = -4}), "negative"},
      {make(buffer_load_dword, {vgpr(0)}, {kOff, sgpr(4, 4), kNull}, {.offset = 4096}), "offset does not fit"},
      {make(image_load, {vgpr(0)}, {vgpr(1), sgpr(8, 8)}, {.dmask = 1, .dim = Dim::d2}), "wrong size"},
  };
  for (const auto& [instruction, expected] : cases) {
    const char* error = encoding_error(instruction, 64, kGfx10);
    ASSERT_NE(error, nullptr) << expected;
    EXPECT_NE(std::string(error).find(expected), std::string::npos) << to_string(instruction, kGfx10) << ": " << error;
  }
}

TEST(Encoding, WhatGfx11LacksIsNamed) {
  using enum Opcode;
  const auto add = [](unsigned result, Operand a, Operand b) { return make(v_add_f32, {vgpr(result)}, {a, b}); };
  const Instruction interpolation = make(v_interp_p10_f32, {vgpr(0)}, {vgpr(1), vgpr(2), vgpr(1)});
  const auto with = [](Instruction in, const Modifiers& modifiers) {
    in.modifiers = modifiers;
    return in;
  };
  const std::pair<Instruction, std::string> cases[] = {
      {make(v_interp_p1_f32, {vgpr(0)}, {vgpr(1)}), "lacks the opcode"},
      {with(add(0, vgpr(1), vgpr(2)), {.extension = Extension::sdwa}), "extension"},
      {with(interpolation, {.extension = Extension::dpp16}), "extension"},
      {with(interpolation, {.abs = 1}), "does not fit"},
      {make(v_interp_p10_f32, {vgpr(0)}, {vgpr(1), sgpr(2), vgpr(1)}), "must be a VGPR"},
      {make(v_add_f16, {vgpr(128)}, {vgpr(1), vgpr(2)}), "does not fit"},
      {make(exp, {}, {kOff, kOff, kOff, kOff}, {.target = ExportTarget::param0}), "export target"},
      {make_pair(add(0, vgpr(1), vgpr(2)), add(2, vgpr(2), vgpr(3))), "one even and one odd"},
      {make_pair(add(0, vgpr(1), vgpr(2)), add(1, vgpr(5), vgpr(3))), "bank"},
  };
  for (const auto& [instruction, expected] : cases) {
    const char* error = encoding_error(instruction, 32, Generation::gfx11);
    EXPECT_NE(std::string(error != nullptr ? error : "").find(expected), std::string::npos) << expected;
  }
}

// LLVM 19 does not know these words.
TEST(Encoding, HighHalvesAreTheTopBitOfAShortFormsRegister) {
  const std::pair<uint32_t, const char*> cases[] = {{0x65000702, "v_add_f16_e32 v0.h, v2, v3"},
                                                    {0x64000782, "v_add_f16_e32 v0, v2.h, v3"},
                                                    {0x64010702, "v_add_f16_e32 v0, v2, v3.h"},
                                                    {0x7f023982, "v_mov_b16_e32 v1.h, v2.h"}};
  for (const auto& [word, text] : cases) {
    EXPECT_EQ(to_string(decode({&word, 1}, 0, 64, Generation::gfx11).instruction, Generation::gfx11), text);
  }
}

TEST(Table, BufferFormatsHaveTheirGfx11Codes) {
  using enum BufferFormat;
  const std::pair<BufferFormat, unsigned> cases[] = {
      {x16y16_float, 29},      {x11y11z10_float, 30}, {x10y11z11_float, 31},   {x2y10z10w10_uint, 34},
      {x10y10z10w2_unorm, 36}, {x8y8z8w8_unorm, 42},  {x32y32z32w32_float, 63}};
  for (const auto& [format, number] : cases) {
    EXPECT_EQ(buffer_format_code(format, Generation::gfx11), number);
    EXPECT_EQ(find_buffer_format(number, Generation::gfx11), format);
  }
  EXPECT_EQ(buffer_format_code(x2y10z10w10_uscaled, Generation::gfx11), 0U);
}

TEST(Table, TwinsAndInversesAreMutual) {
  for (size_t index = 1; index < kOpcodeCount; ++index) {
    const auto opcode = static_cast<Opcode>(index);
    const OpcodeInfo& row = info(opcode);
    for (const Generation g : {Generation::gfx10_3, Generation::gfx11}) {
      EXPECT_TRUE(!row.exists_on(g) || find_opcode(row.format, row.number_on(g), g) == opcode) << name(opcode);
    }
    EXPECT_TRUE(row.commuted == Opcode::invalid || info(row.commuted).commuted == opcode) << name(opcode);
    EXPECT_TRUE(row.inverse == Opcode::invalid || info(row.inverse).inverse == opcode) << name(opcode);
  }
}

TEST(Constants, InlineOnesReadBackAsTheSameBits) {
  for (const Type type : {Type::f16, Type::b32, Type::f32, Type::pk_f16, Type::b64, Type::f64}) {
    for (unsigned reg = 0; reg < kRegCodeCount; ++reg) {
      if (!Operand(static_cast<Reg>(reg), 1).is_inline_constant()) continue;
      const uint64_t bits = constant_value(static_cast<Reg>(reg), type);
      EXPECT_EQ(constant_value(inline_constant(bits, type).value_or(Reg::literal), type), bits);
    }
  }
  EXPECT_EQ(inline_constant(0x3fc45f306dc9c882, Type::f64), Reg::inverse_two_pi);
  EXPECT_EQ(inline_constant(0xffff, Type::b16), Reg::minus_one);
  EXPECT_EQ(inline_constant(0x3c00, Type::b16), std::nullopt);
  EXPECT_EQ(inline_constant(0xffffffff, Type::b64), std::nullopt);
  EXPECT_EQ(inline_constant(65, Type::b32), std::nullopt);
}

TEST(Constants, AWideValueIsNeverCutToALiteral) {
  EXPECT_EQ(literal_word(0x4059000000000000, Type::f64), 0x40590000U);
  EXPECT_EQ(literal_word(0x4059000000000001, Type::f64), std::nullopt);
  EXPECT_EQ(literal_word(1000, Type::f64), std::nullopt);
  EXPECT_EQ(literal_word(1000, Type::b64), 1000U);
  EXPECT_EQ(literal_word(0x80000000, Type::i64), std::nullopt);
  EXPECT_EQ(literal_word(0x100000000, Type::mask), std::nullopt);
}

}  // namespace
}  // namespace vkgraft::isa
