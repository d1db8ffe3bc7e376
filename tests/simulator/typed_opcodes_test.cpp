// Every buffer opcode that converts a format, with every format, and the ways to form a buffer's address. From "Vector
// Memory Buffer Instructions" in AMD's RDNA 2 and RDNA 3 instruction set references.
#include <cmath>

#include "tests/simulator/cases.h"

namespace vkgraft::test {
namespace {

using isa::BufferFormat;
using isa::Opcode;

constexpr unsigned kDescriptor = 16, kScalarOffset = 20;  // SGPRs
constexpr unsigned kTypedAddress = 2, kTypedData = 8;     // VGPRs
constexpr uint32_t kStride = 48, kRecords = 4;
constexpr uint32_t kIdentity = 0xfac;

class TypedFormat {
 public:
  TypedFormat(BufferFormat code, std::vector<unsigned> widths, std::string kind)
      : code(code), widths_(std::move(widths)), kind_(std::move(kind)) {}

  const BufferFormat code;

  unsigned channels() const { return widths_.size(); }
  bool is_integer() const { return kind_.ends_with("INT"); }
  // The references do not say how a conversion to 16 bits rounds.
  bool is_exact_in_halves() const { return !kind_.ends_with("NORM") && widths_[0] <= 11; }
  uint32_t one(bool half) const { return is_integer() ? 1 : half ? half_bits(1) : float_bits(1); }

  // The channels from `count` on are zero, and the rest of 16 bytes is kUntouched.
  Words element(unsigned count) const {
    Words words(4, kUntouched);
    unsigned position = 0;
    for (unsigned channel = 0; channel < channels(); position += widths_[channel++]) {
      uint32_t& word = words[position / 32];
      word = (word & ~(mask(channel) << position % 32)) | (channel < count ? raw(channel) << position % 32 : 0);
    }
    return words;
  }

  uint32_t in_register(unsigned channel, bool half) const {
    const double value = value_of(channel);
    return is_integer() ? static_cast<uint32_t>(static_cast<int64_t>(value))
           : half       ? half_bits(value)
                        : float_bits(value);
  }

 private:
  uint32_t mask(unsigned channel) const { return ~0U >> (32 - widths_[channel]); }

  // Odd channels have their highest bit set. None is the lowest number, a denormal or a NaN.
  uint32_t raw(unsigned channel) const {
    constexpr uint32_t kHighBits[] = {0x45a31c27, 0xc39d5b61, 0x52c7e493, 0xd1364fa9};
    return kHighBits[channel] >> (32 - widths_[channel]);
  }

  double value_of(unsigned channel) const {
    const unsigned width = widths_[channel];
    const uint32_t bits = raw(channel);
    if (kind_ == "FLOAT") {
      const unsigned exponent_bits = width == 32 ? 8 : 5, sign_bits = width >= 16 ? 1 : 0;
      const int fraction_bits = static_cast<int>(width - exponent_bits - sign_bits);
      const int exponent = static_cast<int>(bits >> fraction_bits & ((1 << exponent_bits) - 1));
      const double magnitude = std::ldexp(1 + std::ldexp(bits & ((1 << fraction_bits) - 1), -fraction_bits),
                                          exponent - (1 << (exponent_bits - 1)) + 1);
      return sign_bits != 0 && bits >> (width - 1) != 0 ? -magnitude : magnitude;
    }
    const bool is_signed = kind_[0] == 'S';
    const double number = is_signed && bits >> (width - 1) != 0 ? bits - std::ldexp(1, static_cast<int>(width)) : bits;
    return kind_.ends_with("NORM") ? number / (mask(channel) >> (is_signed ? 1 : 0)) : number;
  }

  std::vector<unsigned> widths_;
  std::string kind_;
};

// From the table "Buffer and Image Data Formats", those that Vulkan's formats map to. Each layout has a run of numbers.
std::vector<TypedFormat> all_formats() {
  struct Run {
    unsigned first;
    std::vector<unsigned> widths;
    unsigned first_kind, kinds;
  };
  constexpr const char* kKinds[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT"};
  const Run runs[] = {{1, {8}, 0, 6},
                      {7, {16}, 0, 7},
                      {14, {8, 8}, 0, 6},
                      {20, {32}, 4, 3},
                      {23, {16, 16}, 0, 7},
                      {36, {11, 11, 10}, 6, 1},
                      {50, {10, 10, 10, 2}, 0, 6},
                      {56, {8, 8, 8, 8}, 0, 6},
                      {62, {32, 32}, 4, 3},
                      {65, {16, 16, 16, 16}, 0, 7},
                      {72, {32, 32, 32}, 4, 3},
                      {75, {32, 32, 32, 32}, 4, 3}};
  std::vector<TypedFormat> formats;
  for (const Run& run : runs) {
    for (unsigned i = 0; i < run.kinds; ++i) {
      formats.emplace_back(static_cast<BufferFormat>(run.first + i), run.widths, kKinds[run.first_kind + i]);
    }
  }
  return formats;
}

unsigned channels_of(Opcode opcode) {
  return has_word(opcode, "xyzw") ? 4 : has_word(opcode, "xyz") ? 3 : has_word(opcode, "xy") ? 2 : 1;
}

class TypedOpcodes : public OpcodeCases {
 protected:
  // Its bounds are checked by the index.
  std::string descriptor(BufferFormat format, uint32_t selects = kIdentity, uint64_t address = kCaseMemory) const {
    const uint32_t level = generation == isa::Generation::gfx10_3 ? 1 << 24 : 0;
    return set_sgprs(kDescriptor, {static_cast<uint32_t>(address), kStride << 16, kRecords,
                                   selects | isa::buffer_format_code(format, generation) << 12 | level | 1 << 28});
  }

  static isa::Instruction access(Opcode opcode, BufferFormat format, isa::Modifiers modifiers) {
    const isa::OpcodeInfo& row = isa::info(opcode);
    if (row.format == isa::Format::mtbuf) modifiers.format = format;
    isa::Instruction instruction = isa::make(opcode, {}, {}, modifiers);
    if (row.has(isa::kLoad)) instruction.add_definition(isa::vgpr(kResult));
    if (row.has(isa::kStore)) instruction.add_source(isa::vgpr(kTypedData));
    const unsigned addresses = (modifiers.idxen ? 1 : 0) + (modifiers.offen ? 1 : 0);
    instruction.add_source(addresses == 0 ? isa::kOff : isa::vgpr(kTypedAddress, addresses));
    instruction.add_source(isa::sgpr(kDescriptor, 4));
    instruction.add_source(isa::sgpr(kScalarOffset));
    return instruction;
  }

  // Lane 0 alone puts 16 bytes at this offset, or reads them.
  static std::string memory(const char* opcode, uint32_t offset) {
    return "s_mov_b32 exec_lo, 1;" + set_vgprs(1, {Bench::kBufferBytes + offset}) + opcode +
           ", s[2:3] glc; s_waitcnt 0; s_waitcnt_vscnt null, 0;";
  }
  static std::string put(const Words& words, uint32_t offset) {
    return set_vgprs(12, words) + memory("global_store_dwordx4 v1, v[12:15]", offset);
  }

  // Successive cases take turns with the parts of an address.
  void add_conversion(Opcode opcode, const TypedFormat& format) {
    const BufferFormat code = format.code;
    const unsigned turn = turn_++;
    const bool coherent = turn % 5 == 0;
    const isa::Modifiers modifiers{.offset = 16,
                                   .glc = coherent,
                                   .slc = coherent,
                                   .dlc = coherent,
                                   .offen = turn % 2 != 0,
                                   .idxen = turn / 2 % 2 != 0};
    const uint32_t offset = 16 + 64 + (modifiers.offen ? 32 : 0) + (modifiers.idxen ? 3 * kStride : 0);
    const bool from_instruction = isa::info(opcode).format == isa::Format::mtbuf;
    const std::string setup =
        (from_instruction ? descriptor(BufferFormat::x32_uint, 0) : descriptor(code, selects(format))) +
        set_sgprs(kScalarOffset, {64}) + set_vgprs(kTypedAddress, {modifiers.idxen ? 3U : 32U, 32});

    // "Identity: X000, XY00, XYZ0, or XYZW". A descriptor has the choice of a one.
    const bool half = has_word(opcode, "d16"), high = has_word(opcode, "hi");
    Words values(channels_of(opcode));
    for (unsigned i = 0; i < values.size(); ++i) {
      values[i] = i < format.channels()         ? format.in_register(i, half)
                  : i == 3 && !from_instruction ? format.one(half)
                                                : 0;
    }
    if (high) values.insert(values.begin(), kUntouched);
    if (half && values.size() % 2 != 0) values.push_back(kUntouched);
    if (half) values = paired_halves(values);

    if (isa::info(opcode).has(isa::kLoad))
      return add(put(format.element(4), offset) + setup, access(opcode, code, modifiers), values);
    add(put(Words(4, kUntouched), offset) + setup + set_vgprs(kTypedData, values), access(opcode, code, modifiers),
        format.element(channels_of(opcode)), memory("global_load_dwordx4 v[16:19], v1", offset));
  }

 private:
  static uint32_t selects(const TypedFormat& format) {
    return format.channels() == 4 ? kIdentity : (kIdentity & ((1 << 3 * format.channels()) - 1)) | 1 << 9;
  }

  unsigned turn_ = 0;
};

TEST_P(TypedOpcodes, ConvertEveryFormat) {
  for (const TypedFormat& format : all_formats()) {
    for (const Opcode opcode : opcodes()) {
      if (!has_word(opcode, "format") || (has_word(opcode, "d16") && !format.is_exact_in_halves())) continue;
      add_conversion(opcode, format);
    }
  }
  expect_all();
}

// "Reads that go out-of-range return zero (except for components with V#.dst_sel = SEL_1 that return 1)."
TEST_P(TypedOpcodes, SelectChannelsAndCheckTheRange) {
  constexpr uint32_t kWOneXZero = 7 | 1 << 3 | 4 << 6;
  const isa::Instruction load = access(Opcode::buffer_load_format_xyzw, {}, {.idxen = true});
  for (const uint32_t index : {kRecords - 1, kRecords}) {
    const std::string setup = put({5, 6, 7, 8}, index * kStride) + set_sgprs(kScalarOffset, {0}) +
                              descriptor(BufferFormat::x32y32z32w32_uint, kWOneXZero) +
                              set_vgprs(kTypedAddress, {index});
    add(setup, load, index < kRecords ? Words{8, 1, 5, 0} : Words{0, 1, 0, 0});
  }
  expect_all();
}

TEST_P(TypedOpcodes, OnlyAMissingPageWritesTheStatus) {
  bench.gpu.memory.map({kUnboundPage, 0x10000}, nullptr);
  for (const Opcode opcode : {Opcode::buffer_load_format_x, Opcode::buffer_load_format_xy,
                              Opcode::buffer_load_format_xyz, Opcode::buffer_load_format_xyzw}) {
    const isa::Instruction load = access(opcode, {}, {.tfe = true});
    const std::string setup = put(Words(4, 7), 0) + set_sgprs(kScalarOffset, {0});
    add(setup + descriptor(BufferFormat::x32y32z32w32_uint), load, Words(channels_of(opcode), 7));
    add(setup + descriptor(BufferFormat::x32y32z32w32_uint, kIdentity, kUnboundPage), load,
        Words(channels_of(opcode), kUntouched) + Words{1});
  }
  expect_all();
}

ON_EACH_GENERATION(TypedOpcodes);

}  // namespace
}  // namespace vkgraft::test
