#pragma once

#include <stdexcept>

namespace vkgraft::ir {

// Any pass gives up on a shader by throwing one of these; the text is the reason in the log.
// They never leave the compiler's C interface.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class InvalidInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A validator found the compiler's own work wrong.
class InternalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace vkgraft::ir
