#include "tools/launch/installation.h"

#include <cstdlib>
#include <memory>

#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

constexpr const char* kManifest = "/vulkan/implicit_layer.d/vkgraft.json";

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> resolved(realpath(path.c_str(), nullptr), &std::free);
  return resolved ? resolved.get() : "";
}

}  // namespace

std::string installation_prefix() { return parent_path(parent_path(own_executable())); }

std::string own_manifest() { return installation_prefix() + "/share" + kManifest; }

FoundManifests find_manifests() {
  const std::string own_share = real_path(installation_prefix() + "/share") + "/";
  const std::string home = variable_or("HOME", "");
  const std::string folders =
      join({variable_or("XDG_CONFIG_HOME", home + "/.config"), variable_or("XDG_CONFIG_DIRS", "/etc/xdg"), "/etc",
            variable_or("XDG_DATA_HOME", home + "/.local/share"),
            variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share")},
           ":");
  FoundManifests found;
  for (const std::string_view folder : split(folders, ':')) {
    const std::string path = real_path(std::string(folder).append(kManifest));
    if (!path.empty()) (path.starts_with(own_share) ? found.own : found.other) = path;
  }
  return found;
}

std::string unpacked_mesa(const std::string& release, const std::string& driver_manifest) {
  const std::string folder = "/mesa-" + release + "/usr";
  const std::string driver = "/share/vulkan/icd.d/" + driver_manifest;
  for (std::string root : {installation_prefix() + "/lib/vkgraft" + folder, VKGRAFT_DEPS_DIR + folder}) {
    if (exists(root + driver)) return root;
  }
  throw Error("this driver of Mesa " + release + " is not unpacked under " VKGRAFT_DEPS_DIR ": run scripts/setup");
}

}  // namespace vkgraft::tools
