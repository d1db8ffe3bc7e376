#pragma once

#include <cstddef>
#include <cstdint>

// SPIRV-Tools is too large to load into every game. The layer finds it beside itself when it has replacements to check.
namespace vkgraft::store {

inline constexpr const char* kValidatorLibrary = "libvkgraft_validator.so";
inline constexpr const char* kValidateFunction = "vkgraft_validate";

// On false, `fault` holds a terminated message.
using ValidateFunction = bool (*)(const uint32_t* words, size_t count, char* fault, size_t fault_size);

}  // namespace vkgraft::store
