// The layer tells builds of the compiler apart by kInterfaceVersion alone, so no struct may change without it.
#include "compiler/pipeline/interface.h"

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <sstream>

#include "store/hash.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

namespace vkgraft::test {
namespace {

// The header and those that it includes, without comments and spaces.
// NOLINTNEXTLINE(misc-no-recursion)
std::string declarations(const std::string& header, std::set<std::string>& seen) {
  if (!seen.insert(header).second) return "";
  constexpr std::string_view kInclude = "#include \"";
  std::istringstream lines(read_file(source_dir() + "/" + header));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kInclude)) {
      text += declarations(line.substr(kInclude.size(), line.rfind('"') - kInclude.size()), seen);
    } else if (!line.starts_with('#')) {
      text += line.substr(0, line.find("//"));
    }
  }
  std::erase(text, ' ');
  return text;
}

TEST(Interface, ItsVersionRisesWhenItsHeadersChange) {
  // The digest of each version's declarations. Add a line with each; never change one.
  const std::map<uint32_t, std::string> versions = {
      {3, "debd37b0cfe3362b"},
  };
  std::set<std::string> seen;
  const std::string text = declarations("compiler/pipeline/interface.h", seen);
  const std::string digest = store::to_hex(store::hash_of(text.data(), text.size()));
  EXPECT_EQ(versions.rbegin()->first, pipeline::kInterfaceVersion) << "list the new version, with " << digest;
  EXPECT_EQ(versions.rbegin()->second, digest) << "the compiler's interface has changed: raise kInterfaceVersion";
}

}  // namespace
}  // namespace vkgraft::test
