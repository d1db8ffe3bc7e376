#include "tests/compiler/backend/final/programs.h"

#include <sstream>

#include "compiler/backend/final/check.h"
#include "compiler/isa/encode.h"
#include "compiler/isa/print.h"

namespace vkgraft::test {

using namespace isa;

backend::FinalProgram program_of(const Blocks& blocks, unsigned wave_size, Generation generation) {
  backend::FinalProgram program{.generation = generation, .wave_size = static_cast<uint8_t>(wave_size)};
  for (const std::vector<Instruction>& block : blocks) {
    const auto begin = static_cast<uint32_t>(program.instructions.size());
    program.instructions.insert(program.instructions.end(), block.begin(), block.end());
    program.blocks.push_back({begin, static_cast<uint32_t>(program.instructions.size())});
  }
  return program;
}

std::string listing_of(backend::FinalProgram program, const backend::FinalOptions& options) {
  const backend::MachineCode code = backend::finalise(program, options);
  if (!code.error.empty()) return code.error;
  std::istringstream lines(
      disassemble(std::span(code.words).first(code.exec_words), program.wave_size, program.generation));
  std::string text;
  for (std::string line; std::getline(lines >> std::ws, line);) {
    line = line.substr(0, line.find(';'));
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + (line.ends_with(':') ? " " : "; ");
  }
  return text.substr(0, text.size() - 2);
}

std::string listing(const Blocks& blocks, const backend::FinalOptions& options) {
  return listing_of(program_of(blocks), options);
}

std::string check(const std::vector<Instruction>& instructions, Generation generation) {
  std::vector<uint32_t> code;
  for (const Instruction& instruction : instructions) {
    uint32_t words[kMaxInstructionWords];
    code.insert(code.end(), words, words + encode(instruction, words, generation));
  }
  return backend::check_waits_and_hazards({code, 64, generation});
}

Instruction buffer_load(unsigned result, unsigned descriptor) {
  return make(Opcode::buffer_load_dword, {vgpr(result)}, {kOff, sgpr(descriptor, 4), inline_integer(0)});
}
Instruction buffer_store(unsigned data) {
  return make(Opcode::buffer_store_dword, {}, {vgpr(data), kOff, sgpr(0, 4), inline_integer(0)});
}
Instruction sample(unsigned result) {
  return make(Opcode::image_sample_lz, {vgpr(result)}, {vgpr(99), sgpr(8, 8), sgpr(0, 4)}, {.dmask = 1});
}
Instruction lds_read(unsigned result) { return make(Opcode::ds_read_b32, {vgpr(result)}, {vgpr(99)}); }
Instruction scalar_load(unsigned result) { return make(Opcode::s_load_dword, {sgpr(result)}, {sgpr(0, 2), kNull}); }
Instruction export_of(unsigned source, ExportTarget target) {
  return make(Opcode::exp, {}, {vgpr(source), kOff, kOff, kOff}, {.dmask = 1, .target = target});
}
Instruction copy(unsigned to, unsigned from) { return make(Opcode::v_mov_b32, {vgpr(to)}, {vgpr(from)}); }
Instruction wait_for(WaitCounts counts) { return make(Opcode::s_waitcnt, {}, {}, {.imm = counts.pack()}); }
Instruction end() { return make(Opcode::s_endpgm); }

}  // namespace vkgraft::test
