#pragma once

#include <string>
#include <string_view>

namespace vkgraft::tools::doctor {

// Prints each finding as it is made: a mark, a topic, what was found and what to do about it.
class Findings {
 public:
  void fine(std::string_view topic, std::string_view text) const;
  // Worth knowing, though vkgraft works in spite of it.
  void note(std::string_view topic, std::string_view text, std::string_view remedy = "") const;
  void fault(std::string_view topic, std::string_view text, std::string_view remedy);

  bool has_fault() const { return has_fault_; }

 private:
  bool has_fault_ = false;
};

}  // namespace vkgraft::tools::doctor
