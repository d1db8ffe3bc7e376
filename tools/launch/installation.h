#pragma once

#include <string>

// Where vkgraft's files are. A build folder and an installed tree have the same layout.
namespace vkgraft::tools {

// The folder that holds bin/, lib/ and share/.
std::string installation_prefix();

std::string own_manifest();

// The manifests of vkgraft's that the loader would find, with links followed.
struct FoundManifests {
  std::string own;
  std::string other;  // Of another installation.
};

FoundManifests find_manifests();

// The "usr" folder of a Mesa release that has this driver: the installed copy, or else the checkout's. Throws Error if
// neither has it.
std::string unpacked_mesa(const std::string& release, const std::string& driver_manifest);

}  // namespace vkgraft::tools
