// Independent checks of the machine code in a folder that `--dump` filled, whichever compiler made it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/isa/chip.h"
#include "compiler/radv/profile/binary.h"

namespace vkgraft::test {

// What RADV reports through VK_KHR_pipeline_executable_properties. It keeps this in the binary, in this order.
struct DriverStatistics {
  uint32_t hash, instructions, copies, branches, latency, inv_throughput;
};

struct DumpedShader {
  std::string name;
  radv::Unpacked binary;
  isa::Chip chip;
  std::optional<DriverStatistics> driver_statistics;  // With RADV_DEBUG=shaderstats. They mark the code as ACO's.
};

// Each distinct shader once. `gpu` and `mesa` are the options with which it was dumped.
std::vector<DumpedShader> read_dump(const std::string& folder, const std::string& gpu, const std::string& mesa);

// Each of these gives a line for each fault.
std::vector<std::string> unknown_instructions(const std::vector<DumpedShader>& shaders);
std::vector<std::string> differences_from_llvm(const std::vector<DumpedShader>& shaders);
std::vector<std::string> wait_and_hazard_faults(const std::vector<DumpedShader>& shaders);

struct RemovedWaits {
  size_t tried = 0;
  size_t for_others = 0;            // Accepted, and before a barrier or an epilog: what needs them is other code.
  std::vector<std::string> missed;  // Accepted for another reason: the wait is needless, or the checker blind.
};
// Takes the first few waits of each kind out of each shader, one at a time, and asks the checker. One kind is for
// memory, also as a field of an instruction; the other is for the hazards of GFX11.
RemovedWaits remove_memory_waits(const std::vector<DumpedShader>& shaders);
RemovedWaits remove_hazard_waits(const std::vector<DumpedShader>& shaders);

// Our statistics beside the driver's, over the shaders that have both.
struct ModelAgreement {
  size_t shaders = 0;
  size_t equal_instructions = 0;  // Apart from the assembler's padding.
  size_t equal_branches = 0;
  double copies = 0;  // These are Spearman's rank correlations.
  double latency = 0;
  double inv_throughput = 0;
};
ModelAgreement compare_model(const std::vector<DumpedShader>& shaders);

}  // namespace vkgraft::test
