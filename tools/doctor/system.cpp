#include "tools/doctor/system.h"

#include <fmt/core.h>
#include <sys/statvfs.h>
#include <volk.h>

#include <cstdlib>

#include "store/files.h"
#include "store/settings.h"
#include "tools/launch/compiler_check.h"
#include "tools/launch/installation.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/outputs.h"

namespace vkgraft::tools::doctor {
namespace {

constexpr uint64_t kMebibyte = uint64_t{1} << 20;

void check_folder(const char* topic, const std::string& folder, const char* variable, Findings& findings) {
  constexpr uint64_t kLittleRoom = 64 * kMebibyte;
  const std::string remedy = fmt::format("Set {} to another place, or to off.", variable);
  if (const std::string cause = why_unwritable(folder); !cause.empty()) return findings.fault(topic, cause, remedy);
  struct statvfs disk {};
  const bool is_known = statvfs(existing_part(folder).c_str(), &disk) == 0;
  const uint64_t room = is_known ? uint64_t{disk.f_bavail} * disk.f_frsize : kLittleRoom;
  if (room >= kLittleRoom) return findings.fine(topic, folder);
  findings.note(topic, fmt::format("{}: its disk has only {} MiB free", folder, room / kMebibyte), remedy);
}

}  // namespace

void check_loader(Findings& findings) {
  const char* const remedy = "Install the Vulkan loader: libvulkan1 on Debian and Ubuntu, vulkan-icd-loader on Arch.";
  if (volkInitialize() != VK_SUCCESS) return findings.fault("loader", "libvulkan.so.1 cannot be loaded", remedy);
  const uint32_t version = volkGetInstanceVersion();
  const std::string text = fmt::format("Vulkan {}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                                       VK_API_VERSION_PATCH(version));
  if (version < VK_API_VERSION_1_1) return findings.fault("loader", text + ", but vkgraft needs 1.1", remedy);
  findings.fine("loader", text);
}

void check_installation(Findings& findings) {
  const std::string prefix = installation_prefix();
  const std::string own = own_manifest();
  for (const std::string& path : {own, prefix + "/lib/libVkLayer_vkgraft.so"}) {
    if (!exists(path)) return findings.fault("manifest", path + " is missing", "Build or install vkgraft again.");
  }
  const FoundManifests found = find_manifests();
  if (!found.other.empty()) {
    findings.note("manifest", "VKGRAFT=1 alone may turn on another installation: " + found.other,
                  "`vkgraft run` and the checks below use this one.");
  } else if (found.own.empty()) {
    findings.note("manifest", own + " is not where the loader looks",
                  "`vkgraft run` works. For VKGRAFT=1 alone, install vkgraft: see docs/install.md.");
  } else {
    findings.fine("manifest", found.own + ": VKGRAFT=1 turns the layer on");
  }
  if (std::getenv(store::kDisableVariable)) {
    findings.fault("manifest", fmt::format("{} keeps the layer out", store::kDisableVariable), "Unset it.");
  }
  findings.note("32-bit", "32-bit games are not covered: they run as if vkgraft were not there");
}

void check_settings(const LaunchOptions& options, Findings& findings) {
  try {
    export_environment(options);
    const store::Settings settings = store::read_settings();
    if (!store::Side{settings.compiler}.uses_library()) {
      return findings.note("compiler", "the settings choose none of vkgraft's compilers");
    }
    check_compiler(settings.compiler_path, settings.options);
    findings.fine("compiler", settings.compiler_path.empty() ? "vkgraft's own" : settings.compiler_path);
  } catch (const Error& error) {
    findings.fault("settings", error.what(), "");
  }
}

void check_folders(Findings& findings) {
  const store::Settings settings = store::read_settings();
  if (settings.cache_folder.empty()) {
    findings.note("cache", "there is none, so each run compiles afresh", "Set VKGRAFT_CACHE to a folder.");
  } else {
    check_folder("cache", settings.cache_folder, store::kCacheVariable, findings);
  }
  if (settings.log == store::LogChoice::path) {
    check_folder("log", parent_path(settings.log_path), store::kLogVariable, findings);
  } else if (settings.log == store::LogChoice::per_run && !settings.log_folder.empty()) {
    check_folder("log", settings.log_folder, store::kLogVariable, findings);
  }
}

}  // namespace vkgraft::tools::doctor
