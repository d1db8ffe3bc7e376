#pragma once

// A simulated GPU without a driver, which runs compute shaders that LLVM assembles.

#include <optional>
#include <string>
#include <vector>

#include "simulator/gpu/command_processor.h"

namespace vkgraft::test {

using Words = std::vector<uint32_t>;

// What the shader's registers declare.
struct Header {
  uint32_t wave_size = 64;
  uint32_t invocations = 64;
  uint32_t vgprs = 16;
  uint32_t lds_bytes = 1024;
  uint32_t scratch_bytes_per_wave = 0;
  uint32_t user_sgprs = 8;
  bool wgp_mode = false;
  uint32_t float_mode = 0xc0;  // RADV's: nearest, and only 32-bit denormals flushed.
};

Words assemble(const std::string& text, uint32_t wave_size = 64, isa::Generation generation = isa::Generation::gfx10_3);
Words packet(uint32_t opcode, const Words& body, bool predicated = false);
Words operator+(Words first, const Words& second);

// A shader starts with the scratch ring in s[0:1], the address of `data` in s[2:3], a descriptor of its first
// kBufferBytes in s[4:7], before GFX11 the scratch offset in s8, and its index in the workgroup in v0.
class Bench {
 public:
  static constexpr uint64_t kData = 0x100000;
  static constexpr uint32_t kBufferBytes = 0x8000;

  explicit Bench(std::string_view chip = "navi21");

  // These return the fault's message, if there is one.
  std::string run(const std::string& assembly, const Header& header = {});
  std::string submit(const Words& packets);
  // Loads the shader, and returns the packets that set its registers.
  Words bind(const std::string& assembly, const Header& header = {});

  Words data = Words(0x4000);
  simulator::Gpu gpu;
  std::optional<simulator::FaultKind> fault;

 private:
  void map(uint64_t address, Words& words);

  Words code_ = Words(0x8000), commands_ = Words(0x400), scratch_ = Words(0x4000);
  simulator::CommandProcessor processor_;
};

}  // namespace vkgraft::test
