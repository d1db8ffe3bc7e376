#pragma once

#include <vector>

#include "simulator/control.h"
#include "tools/verify/compare.h"
#include "tools/verify/inputs.h"
#include "tools/verify/program.h"

namespace vkgraft::tools::verify {

// What a pipeline did with one set of inputs.
struct Execution {
  simulator::Report report;     // Of the pipeline's own draw or dispatch.
  std::vector<Output> outputs;  // Empty after a fault.
  bool wrote_something = false;

  bool completed() const { return report.outcome == simulator::Outcome::ok; }
};

// Runs the pipeline once on the simulator, which must be preloaded and set to continue after a fault.
Execution execute(const Device& device, const Program& program, const InputSet& inputs);

}  // namespace vkgraft::tools::verify
