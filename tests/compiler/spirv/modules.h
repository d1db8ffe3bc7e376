#pragma once

#include <string>
#include <vector>

#include "compiler/spirv/spirv.h"
#include "tests/harness/job.h"

namespace vkgraft::test {

// A compute shader of 64 invocations with the harness's standard bindings, in assembly. `body` starts in the block
// %start, where %id is the invocation's number and %a and %b are arbitrary. It has to end that block and the function,
// and may store through %out. The types %void, %bool, %uint and %float and the constants %c0 to %c9 exist.
struct Snippet {
  std::string name;
  std::string body;
  std::string declarations;
  std::string annotations;
  std::string capabilities;
};

Words assemble(const Snippet& snippet);

// The valid modules of the executed tests, which are also what the mutation test starts from.
std::vector<Snippet> control_flow_snippets();
std::vector<Snippet> pointer_snippets();

// Takes the stage and the name from the module's first entry point.
spirv::Source source_of(const Words& words);

// Reads and validates; gives "invalid: ...", "unsupported: ..." or "accepted".
std::string verdict(const spirv::Source& source);

}  // namespace vkgraft::test
