#include "layer/driver/options.h"

#include <cstdlib>

namespace vkgraft::layer {
namespace {

// Whether a list such as RADV_DEBUG holds the word.
bool lists(const char* variable, std::string_view word) {
  const char* value = std::getenv(variable);
  for (std::string_view rest = value ? value : ""; !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find_first_of(", \n"));
    if (item == word || item == "all") return true;
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
  }
  return false;
}

// A variable of an option's name overrides the files.
bool is_on(const OptionSet& files, const char* option) {
  const char* variable = std::getenv(option);
  const std::string_view value = variable ? variable : "";
  return value == "true" || (value != "false" && files.contains(option));
}

radv::Workarounds workarounds(const OptionSet& files) {
  // Each release knows only some of these names. A workaround too many is harmless.
  // radv_disable_aniso_single_level changes code only before GFX8. The probes see what radv_disable_trunc_coord does.
  return {.invariant_geometry = is_on(files, "radv_invariant_geom") || lists("RADV_DEBUG", "invariantgeom"),
          .split_fma = is_on(files, "radv_split_fma") || lists("RADV_DEBUG", "splitfma"),
          .non_uniform_textures = is_on(files, "radv_tex_non_uniform"),
          .non_uniform_buffers = is_on(files, "radv_ssbo_non_uniform"),
          .terminate_as_demote =
              is_on(files, "radv_lower_terminate_to_discard") || is_on(files, "vk_lower_terminate_to_discard"),
          .zero_nan_colours = is_on(files, "radv_enable_mrt_output_nan_fixup"),
          .zero_shared_memory = is_on(files, "radv_clear_lds")};
}

std::string needs_driver(std::string_view option) { return std::string(option) + " needs the driver's compiler"; }

std::string compiling_bar(const OptionSet& files) {
  // These want the driver's own dumps and debugging data.
  for (const char* word : {"hang", "shaders", "spirv", "nir", "ir", "asm", "preoptir", "shaderstats", "validatevas"}) {
    if (lists("RADV_DEBUG", word)) return needs_driver(std::string("RADV_DEBUG=") + word);
  }
  for (const char* variable : {"RADV_PRINTF_BUFFER_SIZE", "MESA_SPIRV_READ_PATH"}) {
    if (std::getenv(variable)) return needs_driver(variable);
  }
  // The game relies on the absence of one of the driver's optimisations, and so on undefined behaviour.
  for (const char* option : {"radv_disable_shrink_image_store", "radv_force_nan_preserve_min_max",
                             "radv_no_implicit_varying_subgroup_size"}) {
    if (is_on(files, option)) return needs_driver(option);
  }
  return "";
}

std::string graphics_bar(const OptionSet& files) {
  if (lists("RADV_DEBUG", "nongg")) return needs_driver("RADV_DEBUG=nongg");
  if (std::getenv("RADV_FORCE_VRS_CONFIG_FILE")) return needs_driver("RADV_FORCE_VRS_CONFIG_FILE");
  const char* rate = std::getenv("RADV_FORCE_VRS");
  if (rate && std::string_view(rate) != "1x1") return needs_driver("RADV_FORCE_VRS");
  const char* const unsunk_inputs = "radv_disable_sinking_load_input_fs";
  return is_on(files, unsunk_inputs) ? needs_driver(unsunk_inputs) : "";
}

}  // namespace

DriverOptions read_driver_options(Application application) {
  for (const char* variable : {"MESA_PROCESS_NAME", "MESA_DRICONF_EXECUTABLE_OVERRIDE"}) {
    if (const char* name = std::getenv(variable)) application.executable = name;
  }
  const OptionSet files = read_driconf(application);
  return {.workarounds = workarounds(files),
          .has_fmask = !lists("RADV_DEBUG", "nofmask"),
          .compute_wave32 = lists("RADV_PERFTEST", "cswave32"),
          .units_are_masked = std::getenv("AMD_CU_MASK") != nullptr,
          .bars_everything = lists("RADV_DEBUG", "llvm")        ? needs_driver("RADV_DEBUG=llvm")
                             : std::getenv("RADV_TRAP_HANDLER") ? needs_driver("RADV_TRAP_HANDLER")
                                                                : "",
          .bars_compiling = compiling_bar(files),
          .bars_graphics = graphics_bar(files)};
}

}  // namespace vkgraft::layer
