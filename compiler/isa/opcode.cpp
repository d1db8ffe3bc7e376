// Expands the rows of the instruction table, at compile time.
#include "compiler/isa/opcode.h"

#include "compiler/isa/modifiers.h"

namespace vkgraft::isa {
namespace {

struct Row {
  Format format;
  uint16_t number;
  uint16_t gfx11_number;
  const char* signature;
  CostClass cost;
  uint32_t flags;
  Opcode commuted = Opcode::invalid;
  Opcode inverse = Opcode::invalid;
};

using enum Opcode;

constexpr Row kRows[] = {
    {Format::none, kAbsent, kAbsent, "=", CostClass::other, 0},
#define OP(name, format, number, gfx11_number, signature, cost, ...) \
  {Format::format, number, gfx11_number, signature, CostClass::cost, __VA_ARGS__},
#include "compiler/isa/table/rows.def"
#undef OP
};

constexpr std::string_view kNames[] = {
    "invalid",
#define OP(name, ...) #name,
#include "compiler/isa/table/rows.def"
#undef OP
};

// In the order of Type.
constexpr const char* kTypeNames[] = {"none", "b16", "f16", "b32",  "f32",  "pk_b16", "pk_f16", "b64",
                                      "i64",  "f64", "b96", "b128", "b256", "b512",   "mask",   "any"};

// Steps over `prefix` if the text starts with it.
constexpr bool take(const char*& text, const char* prefix) {
  const char* rest = text;
  for (; *prefix != 0; ++prefix, ++rest) {
    if (*rest != *prefix) return false;
  }
  text = rest;
  return true;
}

constexpr OperandInfo take_operand(const char*& text, Format format, bool is_source) {
  Bank bank = !is_vector(format) ? Bank::scalar : is_valu(format) && is_source ? Bank::either : Bank::vector;
  if (take(text, "s:")) bank = Bank::scalar;
  if (take(text, "v:")) bank = Bank::vector;
  // An unknown name runs off the array, which stops the compilation.
  size_t index = 0;
  while (!take(text, kTypeNames[index])) ++index;
  const auto type = static_cast<Type>(index);
  return {type, type == Type::mask ? Bank::scalar : bank};
}

constexpr void read_signature(const char* text, OpcodeInfo& row) {
  bool is_source = false;
  while (*text != 0) {
    if (take(text, " ")) continue;
    if (take(text, "=")) {
      is_source = true;
    } else if (is_source) {
      if (take(text, "&")) row.tied_source = row.source_count;
      row.sources[row.source_count++] = take_operand(text, row.format, true);
    } else {
      row.definitions[row.definition_count++] = take_operand(text, row.format, false);
    }
  }
}

constexpr void find_half_operands(OpcodeInfo& row) {
  if (!is_valu(row.format) || row.format == Format::vop3p || row.has(kInterpolates)) return;
  if (is_16_bit(row.definitions[0].type)) row.half_operands = kOpselResult;
  for (unsigned i = 0; i < row.source_count; ++i) {
    if (is_16_bit(row.sources[i].type)) row.half_operands |= 1U << i;
  }
}

constexpr void derive_modifiers(OpcodeInfo& row) {
  if (row.has(kOneEncoding)) row.flags |= kNoVop3;
  if (!is_valu(row.format) || row.format == Format::vintrp || row.has(kOneEncoding)) return;

  const Type result = row.definitions[0].type;
  const bool has_carry = row.definition_count == 2;
  bool is_wide = is_64_bit(result);
  for (unsigned i = 0; i < row.source_count; ++i) {
    const Type type = row.sources[i].type;
    is_wide |= is_64_bit(type);
    const bool takes_sign = is_float(type) || (row.has(kSignModifiers) && type != Type::mask);
    if (takes_sign && i != row.tied_source) row.sign_sources |= 1U << i;
  }
  if (row.sign_sources != 0) row.flags |= kSignModifiers;
  if (row.format == Format::vop3p) row.flags |= kOpsel;
  if (is_float(result) && !row.has(kNoVop3 | kNoOutputModifiers)) {
    row.flags |= kClamp;
    if (row.format <= Format::vop3 && !is_packed(result) && !has_carry && !row.has(kInterpolates)) row.flags |= kOmod;
  }
  // Of VOP3P, only the operations with one float result have DPP.
  const bool is_packed_work = row.format == Format::vop3p && (is_packed(result) || !is_float(result));
  if (!is_wide && !is_packed_work && !row.has(kNoDpp)) row.flags |= kDppOnGfx11;
  if (row.format <= Format::vopc && !is_wide) {
    if (row.format != Format::vopc && !row.has(kNoDpp)) row.flags |= kDpp;
    if (row.tied_source == kNotTied) row.flags |= kSdwa;
  }
}

constexpr OpcodeTable expand_rows() {
  OpcodeTable table{};
  for (size_t i = 0; i < kOpcodeCount; ++i) {
    const Row& from = kRows[i];
    OpcodeInfo& row = table.rows[i];
    row = {from.flags, from.number, from.gfx11_number, from.commuted, from.inverse, from.format, from.cost};
    read_signature(from.signature, row);
    find_half_operands(row);
    derive_modifiers(row);
  }
  return table;
}

constexpr OpcodeTable kExpanded = expand_rows();

// Every format has a range of 256 numbers. VOP3 has 1024, after the others.
constexpr size_t kNumbersPerFormat = 256;
constexpr size_t kVop3Numbers = 1024;

constexpr size_t number_slot(Format format, unsigned number) {
  return (format == Format::vop3 ? kFormatCount : static_cast<size_t>(format)) * kNumbersPerFormat + number;
}

struct NumberIndex {
  Opcode opcodes[kFormatCount * kNumbersPerFormat + kVop3Numbers];
};

constexpr NumberIndex index_numbers(Generation generation) {
  NumberIndex index{};
  for (size_t i = 1; i < kOpcodeCount; ++i) {
    const OpcodeInfo& row = kExpanded.rows[i];
    if (!row.exists_on(generation)) continue;
    index.opcodes[number_slot(row.format, row.number_on(generation))] = static_cast<Opcode>(i);
    if (row.format >= Format::vop1 && row.format <= Format::vopc && !row.has(kNoVop3)) {
      index.opcodes[number_slot(Format::vop3, vop3_number(row, generation))] = static_cast<Opcode>(i);
    }
  }
  return index;
}

constexpr NumberIndex kNumberIndex[kGenerationCount] = {index_numbers(Generation::gfx10_3),
                                                        index_numbers(Generation::gfx11)};

}  // namespace

constinit const OpcodeTable kOpcodeTable = kExpanded;

std::string_view name(Opcode opcode) { return kNames[static_cast<size_t>(opcode)]; }

std::string_view mnemonic(Opcode opcode, Generation generation) {
  if (generation != Generation::gfx11) return name(opcode);
  switch (opcode) {
#define RENAMED(name, gfx11_name) \
  case name:                      \
    return #gfx11_name;
#include "compiler/isa/table/gfx11_names.def"
#undef RENAMED
    default: return name(opcode);
  }
}

Opcode find_opcode(Format format, unsigned number, Generation generation) {
  if (number >= (format == Format::vop3 ? kVop3Numbers : kNumbersPerFormat)) return Opcode::invalid;
  return kNumberIndex[static_cast<size_t>(generation)].opcodes[number_slot(format, number)];
}

}  // namespace vkgraft::isa
