#pragma once

#include "compiler/radv/lowering.h"

// Descriptors and push constants.
namespace vkgraft::radv {

// Shares out user SGPRs among the sets' pointers and the push constants. It comes before any of the loads.
void plan_resources(Context& context, unsigned free_sgprs);

// The index may be absent.
Value load_descriptor(Context& context, const ir::DescriptorAccess& access, Value index);
Value load_fmask_descriptor(Context& context, const ir::DescriptorAccess& image, Value index);

Value load_push_constant(Context& context, Type type, const ir::MemoryAccess& access, Value offset);

// The descriptor with one field cleared.
Value without_field(ir::Builder& b, Value descriptor, BitField field);

}  // namespace vkgraft::radv
