#pragma once

#include <string>

#include "tools/report/study.h"

namespace vkgraft::tools {

// The sides, their pipelines and the time that those took, and the answer of an A/B test.
void print_overview(const Study& study);

// With one side: totals, and the `top` costliest shaders.
void print_shaders(const Study& study, size_t top);

// With two: totals in the form of Mesa's reports, and the `top` most helped and hurt shaders.
void print_changes(const Study& study, size_t top, bool by_program);

}  // namespace vkgraft::tools
