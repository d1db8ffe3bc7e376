#pragma once

// A kernel is the bare arithmetic of a vector ALU instruction, for all lanes. Its 16-bit sources arrive widened to
// 32 bits, halves as floats, and its result is narrowed afterwards. So one kernel serves the 32-bit, 16-bit and
// packed forms of an operation.

#include <bit>
#include <span>
#include <type_traits>

#include "compiler/isa/opcode.h"
#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator {

// A 64-bit value is a low and a high register. A lane mask is 0 or 1 in each lane.
struct KernelIo {
  const uint32_t* low[3] = {};
  const uint32_t* high[3] = {};
  uint32_t* result_low = nullptr;
  uint32_t* result_high = nullptr;
  uint32_t* carry = nullptr;
  unsigned lanes = 0;
  unsigned condition = 0;
};

using Kernel = void (*)(const KernelIo&);

enum class Sources : uint8_t {
  usual,       // 16-bit integers are zero-extended.
  signed16,    // They are sign-extended.
  raw_halves,  // Halves stay as they are, apart from denormal flushing.
  classified,  // Floats of any size stay exactly as they are.
};

struct AluRow {
  isa::Opcode opcode = isa::Opcode::invalid;
  Kernel kernel = nullptr;
  Kernel saturating = nullptr;  // For an integer result with the clamp modifier.
  Sources sources = Sources::usual;
};

std::span<const AluRow> integer_rows();
std::span<const AluRow> float_rows();
// Also sets the condition that its kernel is to get.
const AluRow* comparison_row(isa::Opcode opcode, uint8_t& condition);

template <typename T>
struct WithCarry {
  T value;
  bool carry;
};

namespace kernel_detail {

template <typename T>
T source(const KernelIo& io, unsigned index, size_t lane) {
  if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(io.low[index][lane] | uint64_t{io.high[index][lane]} << 32);
  } else {
    return std::bit_cast<T>(io.low[index][lane]);
  }
}

template <typename T>
void put(const KernelIo& io, size_t lane, T value) {
  if constexpr (sizeof(T) == 8) {
    io.result_low[lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
    io.result_high[lane] = std::bit_cast<uint64_t>(value) >> 32;
  } else {
    io.result_low[lane] = std::bit_cast<uint32_t>(value);
  }
}

template <typename T>
void put(const KernelIo& io, size_t lane, WithCarry<T> result) {
  put(io, lane, result.value);
  io.carry[lane] = result.carry;
}

template <typename R, typename A>
[[gnu::always_inline]] inline R call(R (*function)(A), const KernelIo& io, size_t lane) {
  return function(source<A>(io, 0, lane));
}
template <typename R, typename A, typename B>
[[gnu::always_inline]] inline R call(R (*function)(A, B), const KernelIo& io, size_t lane) {
  return function(source<A>(io, 0, lane), source<B>(io, 1, lane));
}
template <typename R, typename A, typename B, typename C>
[[gnu::always_inline]] inline R call(R (*function)(A, B, C), const KernelIo& io, size_t lane) {
  return function(source<A>(io, 0, lane), source<B>(io, 1, lane), source<C>(io, 2, lane));
}

}  // namespace kernel_detail

// The kernel that applies a function of one lane.
template <auto function>
[[gnu::flatten]] void each(const KernelIo& shared_io) {
  const KernelIo io = shared_io;  // A copy, which the stores cannot alias.
  for_lanes(io.lanes, [&](size_t lane) { kernel_detail::put(io, lane, kernel_detail::call(function, io, lane)); });
}

}  // namespace vkgraft::simulator
