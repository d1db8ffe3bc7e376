// A draw with no driver: two shaders in assembly, and the registers that cover a small target with white.
#pragma once

#include <array>
#include <string>

#include "simulator/gpu/gpu.h"

namespace vkgraft::test {

class Rig {
 public:
  static constexpr unsigned kSize = 4;
  static constexpr uint64_t kTargetAddress = 0x200000;
  static constexpr uint64_t kSpareAddress = 0x210000;

  explicit Rig(std::string_view chip = "navi21");

  // Replaces text in whichever shader has it.
  void edit(const std::string& from, const std::string& to);
  void set_bits(uint32_t address, unsigned first, unsigned count, uint32_t value);
  // Returns the message of the simulator's fault, or nothing.
  std::string draw();
  uint32_t word(uint64_t address) { return gpu.memory.load<uint32_t>(address); }

  simulator::Gpu gpu;
  simulator::Registers registers;

 private:
  void load(const std::string& assembly, uint64_t address);

  std::string vertex_shader_, fragment_shader_;
};

}  // namespace vkgraft::test
