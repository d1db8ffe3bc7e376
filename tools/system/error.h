#pragma once

#include <stdexcept>

namespace vkgraft::tools {

// Trouble that the user can act on. The message names the file or option and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A pipeline needs something that its archive or this device does not have. Sound archives hold such pipelines too.
class Unavailable : public Error {
 public:
  using Error::Error;
};

}  // namespace vkgraft::tools
