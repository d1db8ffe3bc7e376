// The opcodes and modifiers in machine code, as names such as "v_add_f32" and "v_add_f32 clamp".
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "compiler/isa/chip.h"

namespace vkgraft::test {

using Forms = std::set<std::string>;

// A modifier that changes what an opcode computes is named with the opcode. One that forms an address or steers the
// caches is the same for a whole kind of access, and is named with that, as in "image store a16".
void add_forms(std::span<const uint32_t> code, isa::Generation generation, Forms& forms);

}  // namespace vkgraft::test
