#pragma once

#include <string>
#include <vector>

#include "tools/system/files.h"

namespace vkgraft::test {

using tools::exists;
using tools::find_files;
using tools::read_file;
using tools::TempDir;
using tools::write_file;

// Real programs' archives, from $VKGRAFT_CORPUS or else ../shared/corpus beside the source tree. There may be none, so
// a test uses them only in addition to inputs of its own.
std::vector<std::string> corpus_archives();

}  // namespace vkgraft::test
