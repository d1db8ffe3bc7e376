// A short notation for programs with physical registers.
#pragma once

#include <string>
#include <vector>

#include "compiler/backend/final/final.h"

namespace vkgraft::test {

inline constexpr isa::Generation kGfx10 = isa::Generation::gfx10_3;
inline constexpr isa::Generation kGfx11 = isa::Generation::gfx11;

using Blocks = std::vector<std::vector<isa::Instruction>>;

// With validation, and without the passes that would hide what a test is about.
inline constexpr backend::FinalOptions kInOrder{.peephole = false,
                                                .schedule_alu = false,
                                                .merge_waits = false,
                                                .align_loops = false,
                                                .alu_delays = false,
                                                .validate = true};

backend::FinalProgram program_of(const Blocks& blocks, unsigned wave_size = 64, isa::Generation generation = kGfx10);

// The finished code, with "; " between instructions and labels for branch targets; or else the error.
std::string listing_of(backend::FinalProgram program, const backend::FinalOptions& options = kInOrder);
std::string listing(const Blocks& blocks, const backend::FinalOptions& options = kInOrder);

// What the checker says of the instructions as they are.
std::string check(const std::vector<isa::Instruction>& instructions, isa::Generation generation = kGfx10);

// The numbers are of VGPRs, or of an SGPR for the scalar load.
isa::Instruction buffer_load(unsigned result, unsigned descriptor = 0);
isa::Instruction buffer_store(unsigned data);
isa::Instruction sample(unsigned result);
isa::Instruction lds_read(unsigned result);
isa::Instruction scalar_load(unsigned result);
isa::Instruction export_of(unsigned source, isa::ExportTarget target);
isa::Instruction copy(unsigned to, unsigned from);
isa::Instruction wait_for(isa::WaitCounts counts);
isa::Instruction end();

}  // namespace vkgraft::test
