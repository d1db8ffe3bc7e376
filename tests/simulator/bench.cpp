#include "tests/simulator/bench.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

constexpr uint64_t kCode = 0x200000, kCommands = 0x300000, kScratch = 0x400000;
constexpr uint32_t kSetShReg = 0x76, kDispatchDirect = 0x15;
constexpr uint32_t kRawBuffer = 0x31016fac;  // xyzw, 32-bit floats, bounds by bytes.

constexpr simulator::PerGeneration<const char*> kProcessor{"-mcpu=gfx1030", "-mcpu=gfx1100"};
constexpr simulator::PerGeneration<uint32_t> kScratchGranule{1024, 256};

simulator::Gpu& with_chip(simulator::Gpu& gpu, std::string_view chip) {
  gpu.device.chip = simulator::find_chip(chip);
  return gpu;
}

Words set_registers(uint32_t address, const Words& values) {
  return packet(kSetShReg, Words{(address - simulator::Registers::kShaderBase) / 4} + values);
}

Words text_section(const std::string& object) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(object.data());
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(object.data() + header.e_shoff);
  const Elf64_Shdr& text = *std::find_if(sections, sections + header.e_shnum, [](const Elf64_Shdr& section) {
    return (section.sh_flags & SHF_EXECINSTR) != 0;
  });
  Words words(text.sh_size / 4);
  std::memcpy(words.data(), object.data() + text.sh_offset, text.sh_size);
  return words;
}

}  // namespace

// A semicolon separates instructions.
Words assemble(const std::string& text, uint32_t wave_size, isa::Generation generation) {
  std::string lines = text;
  std::replace(lines.begin(), lines.end(), ';', '\n');
  const TempDir folder;
  const std::string object = folder.file("shader.o");
  const ProcessResult result = run_process({"llvm-mc-19", "-triple=amdgcn", kProcessor[generation], "-filetype=obj",
                                            "-o", object, "-mattr=+wavefrontsize" + std::to_string(wave_size)},
                                           {.input = lines});
  if (result.status != 0) throw std::runtime_error("llvm-mc-19 failed:\n" + result.err);
  return text_section(read_file(object));
}

Words packet(uint32_t opcode, const Words& body, bool predicated) {
  return Words{3u << 30 | static_cast<uint32_t>(body.size() - 1) << 16 | opcode << 8 | (predicated ? 1 : 0)} + body;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Bench::Bench(std::string_view chip) : processor_(with_chip(gpu, chip), simulator::QueueKind::compute) {
  map(kData, data);
  map(kCode, code_);
  map(kCommands, commands_);
  map(kScratch, scratch_);
  gpu.step_limit = 100'000;
}

void Bench::map(uint64_t address, Words& words) {
  gpu.memory.map({address, words.size() * 4, reinterpret_cast<uint8_t*>(words.data())}, nullptr);
}

Words Bench::bind(const std::string& assembly, const Header& header) {
  const Words code = assemble(assembly + ";s_endpgm;s_code_end", header.wave_size, gpu.generation());
  gpu.memory.write(kCode, code.data(), code.size() * 4);
  const uint32_t rsrc1 = (header.vgprs / (header.wave_size == 64 ? 4 : 8) - 1) | header.float_mode << 12 | 1 << 21 |
                         (header.wgp_mode ? 1 << 29 : 0);
  const uint32_t rsrc2 =
      (header.scratch_bytes_per_wave != 0 ? 1 : 0) | header.user_sgprs << 1 | header.lds_bytes / 512 << 15;
  return set_registers(0xB81C, {header.invocations, 1, 1}) + set_registers(0xB830, {kCode >> 8, 0}) +
         set_registers(0xB848, {rsrc1, rsrc2}) +
         set_registers(0xB860, {header.scratch_bytes_per_wave / kScratchGranule[gpu.generation()] << 12}) +
         set_registers(0xB840, {kScratch >> 8, 0}) +
         set_registers(0xB900, {kScratch, 0, kData, 0, kData, 0, kBufferBytes, kRawBuffer});
}

std::string Bench::run(const std::string& assembly, const Header& header) {
  return submit(bind(assembly, header) + packet(kDispatchDirect, {1, 1, 1, header.wave_size == 32 ? 1u << 15 : 0}));
}

std::string Bench::submit(const Words& packets) {
  gpu.memory.write(kCommands, packets.data(), packets.size() * 4);
  fault.reset();
  try {
    processor_.begin_submission();
    processor_.run(kCommands, packets.size());
  } catch (const simulator::Fault& caught) {
    fault = caught.kind;
    return caught.message;
  }
  return "";
}

}  // namespace vkgraft::test
