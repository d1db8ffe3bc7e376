#include "store/validator.h"

#include <cstdio>
#include <type_traits>

#include "tools/reflect/validate.h"

extern "C" __attribute__((visibility("default"))) bool vkgraft_validate(const uint32_t* words, size_t count,
                                                                        char* fault, size_t fault_size) {
  try {
    std::snprintf(fault, fault_size, "%s", vkgraft::tools::validate_spirv({words, count}).c_str());
  } catch (const std::exception& error) {
    std::snprintf(fault, fault_size, "%s", error.what());
  }
  return *fault == '\0';
}

static_assert(std::is_same_v<decltype(&vkgraft_validate), vkgraft::store::ValidateFunction>);
