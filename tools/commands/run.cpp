#include "tools/commands/commands.h"

namespace vkgraft::tools {

// The program takes this process's place, so its streams, signals and exit status need no forwarding.
int run(const RunOptions& options) {
  export_environment(options.launch);
  return execute(options.command);
}

}  // namespace vkgraft::tools
