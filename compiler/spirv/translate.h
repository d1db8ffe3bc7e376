#pragma once

#include "compiler/spirv/context.h"

// The reader's steps, in order, and its groups of instructions.
namespace vkgraft::spirv {

// Reads all before the first function, and returns where that starts.
const uint32_t* read_declarations(Context& c, const uint32_t* position, const uint32_t* end);
// Finds the functions and their blocks, and what they write.
void survey_functions(Context& c, const uint32_t* position, const uint32_t* end);
// Marks all that an invariant output depends on as exact. The order of a dot product's terms depends on it.
void mark_invariant_sources(Context& c, const uint32_t* position, const uint32_t* end);
void initialise_variables(Context& c);
void translate_entry_point(Context& c);
void store_outputs(Context& c);

void check_capability(spv::Capability capability);
void check_extension(std::string_view name);

// Any instruction inside a block, but for phis, calls and what ends a block.
void translate_instruction(Context& c, Instruction in);

// Each returns false for an instruction of another group.
bool read_constant(Context& c, Instruction in);
bool translate_memory(Context& c, Instruction in);
bool translate_composite(Context& c, Instruction in);
bool translate_integer(Context& c, Instruction in);
bool translate_float(Context& c, Instruction in);
bool translate_conversion(Context& c, Instruction in);
bool translate_image(Context& c, Instruction in);
bool translate_synchronisation(Context& c, Instruction in);
bool translate_subgroup(Context& c, Instruction in);
bool translate_integer_dot(Context& c, Instruction in);

// Where an OpExtInst stores a second result, or 0.
Id second_result_pointer(Context& c, Instruction in);
void translate_glsl(Context& c, Instruction in);
bool translate_glsl_packing(Context& c, Instruction in);
void translate_trinary_min_max(Context& c, Instruction in);

}  // namespace vkgraft::spirv
