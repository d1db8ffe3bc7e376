#include "tools/replay/steam.h"

#include <climits>
#include <cstdlib>
#include <set>

#include "store/files.h"
#include "tools/system/error.h"
#include "tools/system/files.h"

namespace vkgraft::tools {
namespace {

// Under the home folder: Valve's package and Debian's, Flatpak, and Snap.
constexpr const char* kInstallations[] = {"/.steam/root", "/.steam/steam", "/.local/share/Steam",
                                          "/.var/app/com.valvesoftware.Steam/.local/share/Steam",
                                          "/snap/steam/common/.local/share/Steam"};

// Several of the paths are links to one folder.
void add_library(const std::string& path, std::set<std::string>& libraries) {
  char resolved[PATH_MAX];
  if (realpath(path.c_str(), resolved)) libraries.insert(resolved);
}

// The file is a tree of quoted keys and values, and each library has a "path".
void add_listed_libraries(std::string_view text, std::set<std::string>& libraries) {
  std::string before;
  for (size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) {
    std::string word;
    while (++at < text.size() && text[at] != '"') {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      word += text[at];
    }
    if (before == "path") add_library(word, libraries);
    before = std::move(word);
  }
}

std::set<std::string> steam_libraries() {
  const char* home = std::getenv("HOME");
  std::set<std::string> libraries;
  for (const char* installation : kInstallations) {
    const std::string root = (home ? home : "") + std::string(installation);
    add_library(root, libraries);
    add_listed_libraries(store::read_file(root + "/steamapps/libraryfolders.vdf").value_or(""), libraries);
  }
  return libraries;
}

}  // namespace

std::vector<std::string> steam_archives(uint64_t app_id) {
  const std::set<std::string> libraries = steam_libraries();
  if (libraries.empty()) throw Error("found no Steam installation under the home folder");
  const std::string folder = "/steamapps/shadercache/" + std::to_string(app_id) + "/fozpipelinesv6";
  std::vector<std::string> archives;
  std::string searched;
  for (const std::string& library : libraries) {
    searched.append("\n  ").append(library).append(folder);
    for (std::string& path : find_files(library + folder, ".foz")) {
      // The others are Fossilize's notes on what it has replayed or validated.
      const std::string name = file_name(path);
      const bool is_note = name.find("whitelist") != std::string::npos || name.starts_with("replay_cache");
      if (!is_note) archives.push_back(std::move(path));
    }
  }
  if (archives.empty()) {
    throw Error("Steam has no pipelines for " + std::to_string(app_id) +
                ". Turn on Shader Pre-Caching in its settings. Searched:" + searched);
  }
  return archives;
}

}  // namespace vkgraft::tools
