#pragma once

#include <string>

// The profiles that `vkgraft doctor --self-test` has seen work on a Mesa release that they were not made for.
namespace vkgraft::store {

// The self-test sets this, so that the layer uses such a profile without a confirmation.
inline constexpr const char* kTrialVariable = "_VKGRAFT_TRY_PROFILE";

// The three as the log's run record names them. A change of any needs a new confirmation.
struct Pairing {
  std::string driver;
  std::string gpu;
  std::string profile;
};

bool is_confirmed(const std::string& state_folder, const Pairing& pairing);

// On failure they leave the cause in errno.
bool confirm(const std::string& state_folder, const Pairing& pairing);
bool withdraw_confirmation(const std::string& state_folder, const Pairing& pairing);

}  // namespace vkgraft::store
