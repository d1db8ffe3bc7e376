#pragma once

#include <cstdint>

#include "compiler/ir/ir.h"

// Floats of 16, 32 and 64 bits as doubles and back, by integer arithmetic: the host's rounding mode plays no part.
namespace vkgraft::ir {

enum class Rounding : uint8_t { nearest_even, towards_zero };

double decode_float(Type type, uint64_t bits);
uint64_t encode_float(Type type, double value, Rounding rounding = Rounding::nearest_even);

// A denormal becomes the zero of its sign.
uint64_t flush_denormal(Type type, uint64_t bits);

}  // namespace vkgraft::ir
