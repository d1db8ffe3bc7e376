#pragma once

#include <stdexcept>

namespace vkgraft::tools {

// Trouble that the user can act on. The message names the file or option and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace vkgraft::tools
