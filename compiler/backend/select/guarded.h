#pragma once

#include "compiler/backend/select/context.h"

namespace vkgraft::backend {

// A vector memory instruction whose sources are ready, except that its descriptors may be in vector registers.
struct MemoryInstruction {
  Opcode opcode = Opcode::invalid;
  Operand result;
  std::array<Operand, isa::kMaxSources> sources;
  unsigned source_count = 0;
  isa::Modifiers modifiers;
  Order order = Order::read;
  bool helpers_take_part = true;
  struct DivergentDescriptor {
    ir::Value value = ir::Value::none;
    unsigned source = 0;
  };
  std::array<DivergentDescriptor, 2> divergent_descriptors;  // A resource's and a sampler's.
  unsigned divergent_count = 0;

  void add(Operand source) { sources[source_count++] = source; }
  void add_descriptor(Context& context, ir::Value descriptor);
  void set_cache_policy(const Context& context, ir::MemoryFlags flags);
};

// Emits it once for each distinct descriptor, without the helper lanes if it has an effect. An atomic whose result
// overwrites its data gets a copy of the data. Returns the result.
Operand emit_guarded(Context& context, MemoryInstruction instruction);

}  // namespace vkgraft::backend
