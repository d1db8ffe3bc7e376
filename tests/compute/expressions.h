#pragma once

#include <string>
#include <vector>

namespace vkgraft::test {

// GLSL expressions that share one shader. Each is evaluated with divergent, uniform and constant operands.
struct ExpressionGroup {
  std::string name;
  std::string setup;  // Statements that make the operands from the arbitrary uints a, b and c.
  std::vector<std::string> expressions;
  float tolerance = 0;       // Relative to the larger of 1 and the result. With 0, all bits must agree.
  std::string declarations;  // REFERENCE is defined for lavapipe.
};

// A line for each expression in which ACO's code or ours differs from lavapipe's.
std::string compare_expressions(const std::vector<ExpressionGroup>& groups);

}  // namespace vkgraft::test
