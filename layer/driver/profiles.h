#pragma once

#include <memory>
#include <string>

#include "compiler/radv/profile/profile.h"
#include "store/settings.h"

namespace vkgraft::layer {

struct ProfileChoice {
  std::shared_ptr<const radv::Profile> profile;  // The name of one from a file has its path and a hash of its text.
  bool is_built_in = false;
  std::string error;  // Why there is none.
};

// The file that the user named, or else the nearest among the user's, the installed and the built-in profiles.
ProfileChoice choose_profile(const store::Settings& settings, const radv::MesaVersion& version);

}  // namespace vkgraft::layer
