#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace vkgraft::tools {

// A bar on the standard error stream, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(size_t total);
  ~ProgressBar() { clear(); }

  void advance(std::string_view label);
  // Frees the line for other output. The next step draws the bar again.
  void clear();

 private:
  size_t total_;
  size_t done_ = 0;
  bool on_terminal_;
  uint64_t drawn_at_ns_ = 0;  // Zero while the line is free.
};

}  // namespace vkgraft::tools
