// Vector comparisons. The low bits of their opcode numbers are the set of relations for which they hold.

#include <string_view>

#include "simulator/wave/bit_tricks.h"
#include "simulator/wave/kernel.h"

namespace vkgraft::simulator {
namespace {

using isa::Type;

enum Relation : uint32_t { less = 1, equal = 2, greater = 4, unordered = 8 };

// Bit positions in the mask of v_cmp_class. The positive classes mirror the negative ones.
enum FloatClass : uint32_t { signalling_nan, quiet_nan, minus_infinity, minus_normal, minus_denormal, minus_zero };
constexpr uint32_t kMirror = 11;

template <typename T>
void compare(const KernelIo& shared_io) {
  const KernelIo io = shared_io;
  for_lanes(io.lanes, [&](size_t lane) {
    const T a = kernel_detail::source<T>(io, 0, lane), b = kernel_detail::source<T>(io, 1, lane);
    const uint32_t ordered = (a < b) * less + (a == b) * equal + (a > b) * greater;
    io.carry[lane] = (ordered + (ordered == 0) * unordered) & io.condition;
  });
}

uint32_t class_of(uint64_t value, unsigned width, unsigned fraction_bits) {
  const uint64_t magnitude = value & low_bits(width - 1);
  const uint64_t infinity = low_bits(width - 1) & ~low_bits(fraction_bits);
  if (magnitude > infinity) return has_lane(value, fraction_bits - 1) ? quiet_nan : signalling_nan;
  FloatClass negative = minus_normal;
  if (magnitude == infinity) negative = minus_infinity;
  if (magnitude <= low_bits(fraction_bits)) negative = magnitude == 0 ? minus_zero : minus_denormal;
  return has_lane(value, width - 1) ? negative : kMirror - negative;
}

template <typename Bits, unsigned width, unsigned fraction_bits>
void classify(const KernelIo& io) {
  for (size_t lane = 0; lane < io.lanes; ++lane) {
    io.carry[lane] = io.low[1][lane] >> class_of(kernel_detail::source<Bits>(io, 0, lane), width, fraction_bits) & 1;
  }
}

constexpr AluRow kFloatComparison{.kernel = compare<float>};
constexpr AluRow kDoubleComparison{.kernel = compare<double>};
constexpr AluRow kUnsigned{.kernel = compare<uint32_t>};
constexpr AluRow kSigned{.kernel = compare<int32_t>, .sources = Sources::signed16};
constexpr AluRow kUnsigned64{.kernel = compare<uint64_t>};
constexpr AluRow kSigned64{.kernel = compare<int64_t>};
constexpr AluRow kHalfClass{.kernel = classify<uint32_t, 16, 10>, .sources = Sources::classified};
constexpr AluRow kFloatClass{.kernel = classify<uint32_t, 32, 23>, .sources = Sources::classified};
constexpr AluRow kDoubleClass{.kernel = classify<uint64_t, 64, 52>, .sources = Sources::classified};

}  // namespace

const AluRow* comparison_row(isa::Opcode opcode, uint8_t& condition) {
  const std::string_view name = isa::name(opcode);
  const Type type = isa::info(opcode).sources[0].type;
  const bool wide = isa::is_64_bit(type);
  if (name.find("class") != std::string_view::npos)
    return wide ? &kDoubleClass : type == Type::f16 ? &kHalfClass : &kFloatClass;

  condition = isa::info(opcode).number & (less | equal | greater);
  if (isa::is_float(type)) {
    // The half-float comparisons that hold for NaN are not numbered next to the others.
    constexpr unsigned kFirstUnorderedHalf = 0xe0;
    const unsigned number = isa::info(opcode).number;
    condition |= type == Type::f16 ? (number >= kFirstUnorderedHalf ? unordered : 0u) : number & unordered;
    return wide ? &kDoubleComparison : &kFloatComparison;
  }
  const bool is_signed = name[name.rfind('_') + 1] == 'i';
  if (wide) return is_signed ? &kSigned64 : &kUnsigned64;
  return is_signed ? &kSigned : &kUnsigned;
}

}  // namespace vkgraft::simulator
