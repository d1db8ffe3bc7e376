#pragma once

#include <string>
#include <string_view>

#include "tests/harness/harness.h"

namespace vkgraft::test {

// The listing of a compute shader whose results have been found equal to another compiler's.
class CheckedCode {
 public:
  // `body` is that of main(), with `uint id` and `result`, this invocation's word, at hand.
  explicit CheckedCode(std::string_view body, const std::string& options = "", uint32_t wave_size = 64,
                       Way reference = Way::lavapipe);
  // For a body whose results Vulkan leaves open: they must be lavapipe's for another body.
  static CheckedCode equal_to(std::string_view body, std::string_view reference_body);

  // The lines that hold the text.
  int count(std::string_view text) const;
  // The lines from the first label that a later branch goes back to, up to that branch.
  CheckedCode first_loop() const;
  // What comes before the first place that holds the text.
  CheckedCode up_to(std::string_view text) const;
  const std::string& text() const { return text_; }

 private:
  CheckedCode() = default;
  CheckedCode(const Job& job, const std::string& options, const Job& reference_job, Way reference);

  std::string text_;
};

}  // namespace vkgraft::test
