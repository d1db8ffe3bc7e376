#pragma once

#include <span>
#include <string_view>

#include "compiler/ir/ir.h"

// The names that the printer and the parser share.
namespace vkgraft::ir {

// Some bits of a payload. One of a single bit is written as its bare name. One that is zero is left out.
struct Field {
  std::string_view name;
  uint8_t first_bit;
  uint8_t bits;
  std::span<const std::string_view> values = {};

  uint64_t of(uint64_t payload) const { return (payload >> first_bit) & (UINT64_MAX >> (64 - bits)); }
};

std::span<const Field> fields_of(Op op);

inline constexpr std::string_view kTypeNames[] = {"none",  "b1",      "b8",      "b16",     "b32",     "b64",
                                                  "b16x2", "dwords2", "dwords3", "dwords4", "dwords8", "dwords16"};
inline constexpr std::string_view kStageNames[] = {"vertex", "fragment", "compute"};
inline constexpr std::string_view kHintNames[] = {"", "flatten_or_unroll", "keep"};
inline constexpr std::string_view kImageOperandNames[] = {
    "image",   "sampler", "x",        "y",        "z",        "w",      "lod",      "bias",  "min_lod",
    "compare", "sample",  "offset_x", "offset_y", "offset_z", "ddx_x",  "ddx_y",    "ddx_z", "ddy_x",
    "ddy_y",   "ddy_z",   "data_x",   "data_y",   "data_z",   "data_w", "comparand"};
static_assert(std::size(kImageOperandNames) == static_cast<size_t>(ImageOperand::count));

}  // namespace vkgraft::ir
