#include "simulator/wave/access.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "simulator/wave/bit_tricks.h"

namespace vkgraft::simulator {
namespace {

struct SizeWord {
  std::string_view word;
  uint8_t bytes;
  bool is_signed = false;
};

constexpr SizeWord kSizes[] = {
    {"b8", 1},   {"u8", 1},       {"i8", 1, true},  {"byte", 1},     {"ubyte", 1},   {"sbyte", 1, true},
    {"b16", 2},  {"u16", 2},      {"i16", 2, true}, {"short", 2},    {"ushort", 2},  {"sshort", 2, true},
    {"b32", 4},  {"u32", 4},      {"i32", 4, true}, {"f32", 4},      {"dword", 4},   {"atomic", 4},
    {"b64", 8},  {"u64", 8},      {"i64", 8, true}, {"f64", 8},      {"dwordx2", 8}, {"x2", 8},
    {"b96", 12}, {"dwordx3", 12}, {"b128", 16},     {"dwordx4", 16},
};

struct AtomicWord {
  std::string_view word;
  Atomic on_unsigned;
  Atomic on_signed = on_unsigned;
  Atomic on_float = on_unsigned;
};

constexpr AtomicWord kAtomics[] = {
    {"swap", Atomic::swap},
    {"wrxchg", Atomic::swap},
    {"cmpswap", Atomic::compare_swap},
    {"fcmpswap", Atomic::float_compare_swap},
    {"cmpst", Atomic::compare_swap, Atomic::compare_swap, Atomic::float_compare_swap},
    {"add", Atomic::add, Atomic::add, Atomic::float_add},
    {"sub", Atomic::subtract},
    {"rsub", Atomic::subtract_reversed},
    {"csub", Atomic::subtract_clamped},
    {"inc", Atomic::increment},
    {"dec", Atomic::decrement},
    {"min", Atomic::unsigned_min, Atomic::signed_min, Atomic::float_min},
    {"max", Atomic::unsigned_max, Atomic::signed_max, Atomic::float_max},
    {"smin", Atomic::signed_min},
    {"smax", Atomic::signed_max},
    {"umin", Atomic::unsigned_min},
    {"umax", Atomic::unsigned_max},
    {"fmin", Atomic::float_min},
    {"fmax", Atomic::float_max},
    {"and", Atomic::bit_and},
    {"or", Atomic::bit_or},
    {"xor", Atomic::bit_xor},
    {"mskor", Atomic::mask_or},
};

double as_float(uint64_t bits, unsigned bytes) {
  return bytes == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

// A NaN loses against a number, and -0 is below +0.
bool float_wins(double challenger, double holder, bool lowest) {
  if (std::isnan(holder) || std::isnan(challenger)) return !std::isnan(challenger);
  if (challenger == holder) return std::signbit(challenger) == lowest;
  return (challenger < holder) == lowest;
}

uint64_t combine(Atomic atomic, unsigned bytes, uint64_t old, uint64_t data, uint64_t other) {
  const int64_t signed_old = sign_extend(old, bytes * 8), signed_data = sign_extend(data, bytes * 8);
  switch (atomic) {
    case Atomic::none:
    case Atomic::swap: return data;
    case Atomic::compare_swap: return old == other ? data : old;
    case Atomic::float_compare_swap: return as_float(old, bytes) == as_float(other, bytes) ? data : old;
    case Atomic::add: return old + data;
    case Atomic::subtract: return old - data;
    case Atomic::subtract_reversed: return data - old;
    case Atomic::subtract_clamped: return old > data ? old - data : 0;
    case Atomic::increment: return old >= data ? 0 : old + 1;
    case Atomic::decrement: return old == 0 || old > data ? data : old - 1;
    case Atomic::signed_min: return std::min(signed_old, signed_data);
    case Atomic::signed_max: return std::max(signed_old, signed_data);
    case Atomic::unsigned_min: return std::min(old, data);
    case Atomic::unsigned_max: return std::max(old, data);
    case Atomic::bit_and: return old & data;
    case Atomic::bit_or: return old | data;
    case Atomic::bit_xor: return old ^ data;
    case Atomic::mask_or: return (old & ~data) | other;
    case Atomic::float_add: return std::bit_cast<uint32_t>(static_cast<float>(as_float(old, 4) + as_float(data, 4)));
    case Atomic::float_min:
    case Atomic::float_max:
      return float_wins(as_float(data, bytes), as_float(old, bytes), atomic == Atomic::float_min) ? data : old;
  }
  return old;
}

}  // namespace

Access describe_access(isa::Opcode opcode) {
  Access access;
  const AtomicWord* atomic = nullptr;
  unsigned elements_per_offset = 0;
  std::string_view word;
  for (std::string_view rest = isa::name(opcode); !rest.empty();) {
    word = rest.substr(0, rest.find('_'));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    for (const SizeWord& size : kSizes) {
      if (size.word == word) access = {.bytes = size.bytes, .is_signed = size.is_signed};
    }
    for (const AtomicWord& candidate : kAtomics) {
      if (candidate.word == word) atomic = &candidate;
    }
    if (word == "d16") access.part = RegisterPart::low_half;
    if (word == "hi") access.part = RegisterPart::high_half;
    if (std::string_view("xyzw").starts_with(word)) access.channels = word.size();
    if (word == "read2" || word == "write2") elements_per_offset = 1;
    if (word.ends_with("st64")) elements_per_offset = 64;
  }
  access.offset_scale = elements_per_offset;
  if (atomic != nullptr) {
    access.atomic = word.starts_with('f') ? atomic->on_float
                    : access.is_signed    ? atomic->on_signed
                                          : atomic->on_unsigned;
  }
  return access;
}

uint64_t apply_atomic(const Access& access, uint64_t old, uint64_t data, uint64_t other) {
  return combine(access.atomic, access.bytes, old, data, other) & low_bits(access.bytes * 8);
}

}  // namespace vkgraft::simulator
