#pragma once

#include <string>
#include <string_view>

namespace vkgraft::store {

// Without control characters, so that a game's text cannot steer the terminal.
inline std::string printable(std::string_view text) {
  std::string plain(text);
  for (char& c : plain) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = '?';
  }
  return plain;
}

}  // namespace vkgraft::store
