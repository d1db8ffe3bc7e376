#pragma once

#include <string>
#include <string_view>

#include "store/hash.h"

// What the layer can learn about the process that it lives in.
namespace vkgraft::layer {

// The name that Mesa matches its per-game options against. Under Wine it is the Windows program's.
std::string program_name();

// The path of the loaded shared object that holds `address`, or nothing.
std::string library_holding(const void* address);

// The path of the first loaded shared object whose file name contains `part`, or nothing.
std::string library_named(std::string_view part);

// Maps the code and constants of the shared object that holds `address` in one call, which is cheaper than a fault for
// each part.
void map_code_of_library(const void* address);

std::string own_folder();

// Changes with every change to the layer's code.
store::Digest own_build();

}  // namespace vkgraft::layer
