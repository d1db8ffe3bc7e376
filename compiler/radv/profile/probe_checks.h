#pragma once

#include <string>
#include <string_view>

#include "compiler/radv/profile/binary.h"

// Judges a profile by the driver's binaries for the shaders in layer/probes. Each check reads the facts that the source
// fixes, then packs what it read and demands the driver's header back, byte for byte. It returns what is wrong, or
// nothing, and copies what only the driver knows.
namespace vkgraft::radv {

struct ProbeFindings {
  CardRegisters card;
  uint8_t vertex_wave_size = 64;
  uint8_t fragment_wave_size = 64;
};

std::string check_compute_probe(const Profile& profile, std::string_view binary, ProbeFindings& findings);
std::string check_vertex_probe(const Profile& profile, const Chip& chip, std::string_view binary,
                               ProbeFindings& findings);
std::string check_fragment_probe(const Profile& profile, std::string_view binary, ProbeFindings& findings);

}  // namespace vkgraft::radv
