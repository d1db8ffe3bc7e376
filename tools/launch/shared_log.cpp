#include "tools/launch/shared_log.h"

#include <cstdlib>

#include "store/log_writer.h"

namespace vkgraft::tools {

std::string choose_shared_log(std::string_view name) {
  const store::Settings settings = store::read_settings();
  if (settings.log == store::LogChoice::off) return "";
  const bool is_named = settings.log == store::LogChoice::path;
  if (!is_named && settings.log_folder.empty()) return "";
  std::string path = is_named ? settings.log_path : store::per_run_log_path(settings.log_folder, name);
  setenv(store::kLogVariable, path.c_str(), 1);
  return path;
}

}  // namespace vkgraft::tools
