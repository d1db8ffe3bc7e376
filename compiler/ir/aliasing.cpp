#include "compiler/ir/aliasing.h"

#include "compiler/ir/fold.h"

namespace vkgraft::ir {

Place place_of(const Function& function, std::span<const Value> operands, const MemoryAccess& access, Type type) {
  Place place = {access.space, operands[0], operands[1], access.offset, bit_size(type) / 8};
  const Instruction& offset = function[place.varying];
  if (offset.op == Op::constant) {
    place.offset += static_cast<int64_t>(offset.payload);
    place.varying = Value::none;
  } else if (offset.op == Op::iadd && function[function.operands(offset)[1]].op == Op::constant) {
    place.offset += sign_extend(function[function.operands(offset)[1]].payload, 32);
    place.varying = function.operands(offset)[0];
  }
  return place;
}

Place place_of(const Function& function, const Instruction& access) {
  const auto operands = function.operands(access);
  const Type type = access.op == Op::load ? access.type : function[operands[2]].type;
  return place_of(function, operands, access.as<MemoryAccess>(), type);
}

std::optional<uint64_t> own_binding(const Function& function, Value descriptor) {
  if (!function.facts.distinct_bindings || function[descriptor].op != Op::descriptor) return std::nullopt;
  const auto access = function[descriptor].as<DescriptorAccess>();
  return uint64_t{access.set} << 32 | access.binding;
}

bool may_overlap(const Place& a, const Place& b, unsigned stride_bits) {
  if (a.space != b.space || a.base != b.base) return true;
  const auto within_stride = static_cast<uint32_t>((uint64_t{1} << stride_bits) - 1);
  const auto ahead = static_cast<uint32_t>(b.offset - a.offset);
  return (ahead & within_stride) < a.bytes || (-ahead & within_stride) < b.bytes;
}

}  // namespace vkgraft::ir
