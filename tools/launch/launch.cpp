#include "tools/launch/launch.h"

#include <glob.h>

#include <cstdlib>

#include "simulator/control.h"
#include "store/files.h"
#include "store/settings.h"
#include "tools/launch/compiler_check.h"
#include "tools/launch/installation.h"
#include "tools/system/child.h"
#include "tools/system/error.h"
#include "tools/system/files.h"

namespace vkgraft::tools {
namespace {

constexpr const char* kRestartedVariable = "_VKGRAFT_RESTARTED";

void set(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }
void set_default(const char* name, const std::string& value) { setenv(name, value.c_str(), 0); }

// Paths are made absolute, since a game's launcher often changes folder.
void set_path(const char* name, const std::string& path) {
  if (!path.empty()) set(name, absolute_path(path));
}

void set_path_or_off(const char* name, const std::string& path) {
  path == "off" ? set(name, path) : set_path(name, path);
}

void require(const std::string& path, const char* remedy) {
  if (!exists(path)) throw Error(path + " is missing: " + remedy);
}

void require_folder(const std::string& path, const char* remedy) {
  require(path, remedy);
  if (!is_directory(path)) throw Error(path + " is not a folder: " + remedy);
}

void add_search_folder(const char* name, const char* by_default, const std::string& folder) {
  const char* folders = std::getenv(name);
  if (!folders || !*folders) set(name, by_default);
  prepend_to_variable(name, folder, ':');
}

void export_layer(const LaunchOptions& options) {
  if (options.no_layer) return set(store::kDisableVariable, "1");
  const std::string share = installation_prefix() + "/share";
  require(installation_prefix() + "/lib/libVkLayer_vkgraft.so", "build the layer");
  require(share + "/vulkan/implicit_layer.d", "build the layer's manifest");
  add_search_folder("XDG_DATA_DIRS", "/usr/local/share:/usr/share", share);
  if (!find_manifests().other.empty()) {
    // Of two layers with one name, newer loaders take the first and older ones the last. They visit a path only once.
    add_search_folder("XDG_CONFIG_DIRS", "/etc/xdg", share);
    set("XDG_DATA_DIRS", std::getenv("XDG_DATA_DIRS") + (":" + share + "/."));
  }
  set(store::kEnableVariable, "1");

  if (!options.compiler.empty()) export_side(store::kCompilerVariable, options.compiler);
  if (!options.options.empty()) set(store::kOptionsVariable, options.options);
  set_path_or_off(store::kLogVariable, options.log);
  set_path(store::kDumpVariable, options.dump);
  set_path_or_off(store::kCacheVariable, options.no_cache ? "off" : options.cache);
}

void export_screenshot(const std::string& path) {
  require_folder(parent_path(absolute_path(path)), "--screenshot needs a folder that exists");
  if (is_directory(path)) throw Error(path + " is a folder: --screenshot needs the name of a file");
  set_path("VKGRAFT_SCREENSHOT", path);
  prepend_to_variable("VK_ADD_LAYER_PATH", installation_prefix() + "/share/vkgraft/screenshot", ':');
  prepend_to_variable("VK_INSTANCE_LAYERS", "VK_LAYER_VKGRAFT_screenshot", ':');
}

void check_side(const store::Side& side) {
  if (side.compiler == store::CompilerChoice::binaries)
    require_folder(side.path, "`vkgraft replay --export DIR` makes it");
  if (!side.uses_library() || (side.path.empty() && side.options.empty())) return;
  check_compiler(side.path, side.options);
}

// In a game, the layer can only leave everything to the driver over a wrong setting. Here the user can still fix it.
void check_settings() {
  const store::Settings settings = store::read_settings();
  if (!settings.problems.empty()) throw Error(settings.problems.front());
  for (const std::string& warning : settings.warnings) store::warn(warning);
  set(store::kWarnedVariable, "1");
  if (!settings.replace_folder.empty()) require_folder(settings.replace_folder, "replacements come from a folder");
  for (const store::Side& side : settings.sides()) {
    check_side(side);
    for (const store::Side& rule : settings.rules.sides()) check_side(settings.under_rule(side, rule));
  }
}

// Makes the unpacked Mesa the only Vulkan driver, and Zink on top of it the OpenGL driver.
void export_mesa(const std::string& release, const char* driver_manifest) {
  const std::string root = unpacked_mesa(release, driver_manifest);
  const std::string libraries = root + "/lib/x86_64-linux-gnu";
  prepend_to_variable("LD_LIBRARY_PATH", libraries, ':');
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) {
    set(name, root + "/share/vulkan/icd.d/" + driver_manifest);
  }
  set_default("DRIRC_CONFIGDIR", root + "/share/drirc.d");
  set("NODEVICE_SELECT", "1");

  if (!exists(libraries + "/dri")) return;  // An installed copy has RADV alone.
  set("LIBGL_DRIVERS_PATH", libraries + "/dri");
  set("GBM_BACKENDS_PATH", libraries + "/gbm");
  set("__EGL_VENDOR_LIBRARY_FILENAMES", root + "/share/glvnd/egl_vendor.d/50_mesa.json");
  set("__GLX_VENDOR_LIBRARY_NAME", "mesa");
  set_default("MESA_LOADER_DRIVER_OVERRIDE", "zink");
  set_default("LIBGL_KOPPER_DRI2", "1");
}

void export_simulator(const LaunchOptions& options) {
  if (options.mesa == "25.0" && (options.gpu == "navi33" || options.gpu == "phoenix")) {
    throw Error("Mesa 25.0 cannot simulate " + options.gpu + ": add --mesa 26.1");
  }
  // LD_PRELOAD cannot hold a path with a space, so the libraries go by name and their folder in the search path.
  constexpr const char* kSimulator = "libvkgraft_simulator.so";
  const std::string libraries = installation_prefix() + "/lib";
  prepend_to_variable("LD_LIBRARY_PATH", libraries, ':');
  prepend_to_variable("LD_PRELOAD", "libamdgpu_noop_drm_shim.so", ':');
  require(libraries + "/" + kSimulator, "build the simulator");
  prepend_to_variable("LD_PRELOAD", kSimulator, ':');
  set("AMDGPU_GPU_ID", options.gpu);
  set("MESA_VK_WSI_DEBUG", "sw,linear");
  if (options.no_execute) {
    set(simulator::kNoExecuteVariable, "1");
  } else {
    prepend_to_variable("RADV_DEBUG", "nodcc,nohiz,nofastclears", ',');
  }
}

std::vector<std::string> own_arguments() {
  const std::string packed = read_file("/proc/self/cmdline");
  std::vector<std::string> arguments;
  for (size_t start = 0; start < packed.size(); start += arguments.back().size() + 1) {
    arguments.emplace_back(packed.c_str() + start);
  }
  return arguments;
}

}  // namespace

bool has_amd_gpu() {
  glob_t cards{};
  const bool found = glob("/sys/bus/pci/drivers/amdgpu/*:*", 0, nullptr, &cards) == 0;
  globfree(&cards);
  return found && exists("/dev/dri");
}

void export_side(const char* name, const std::string& text) {
  std::string error;
  const std::optional<store::Side> side = store::parse_side(text, parent_path(store::absolute_path(".")), error);
  if (!side) throw Error(error);
  if (side->compiler == store::CompilerChoice::path)
    require(side->path, "a compiler is default, driver or a library's path");
  set(name, side->text());
}

void prepend_to_variable(const char* name, const std::string& item, char separator) {
  const char* old = std::getenv(name);
  set(name, old && *old ? item + separator + old : item);
}

void export_environment(const LaunchOptions& options) {
  export_layer(options);
  if (!options.no_layer) check_settings();
  if (!options.screenshot.empty()) export_screenshot(options.screenshot);
  if (options.simulated()) {
    export_simulator(options);
    export_mesa(options.mesa, "radeon_icd.json");  // Last, so that it comes before a Mesa in the prefix.
  } else if (!options.gpu.empty()) {
    export_mesa(options.mesa, "lvp_icd.json");
    set_default("LIBGL_ALWAYS_SOFTWARE", "1");  // Zink refuses a CPU device without it.
  }
}

void enter_environment(const LaunchOptions& options) {
  if (std::getenv(kRestartedVariable)) return;
  export_environment(options);
  if (options.gpu.empty()) return;
  set(kRestartedVariable, "1");
  std::vector<std::string> command = own_arguments();
  command.front() = own_executable();
  std::exit(execute(command));
}

}  // namespace vkgraft::tools
