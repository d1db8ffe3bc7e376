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

// The folder of real programs' archives: $VKGRAFT_CORPUS, or else ../shared/corpus beside the source tree.
// It need not exist, so a test uses it only in addition to inputs of its own.
std::string corpus_dir();

// Every archive of the corpus; none if it is absent.
std::vector<std::string> corpus_archives();

}  // namespace vkgraft::test
