#include "layer/session.h"

#include <unordered_set>

#include "layer/process.h"
#include "store/files.h"

namespace vkgraft::layer {

Session::Session() : settings_(store::read_settings()), program_(program_name()) {
  for (const std::string& problem : settings_.problems) warn_once(problem);
}

const CompilerLibrary& Session::compiler() {
  std::call_once(compiler_loaded_, [&] { compiler_ = load_compiler(settings_); });
  return compiler_;
}

store::LogWriter& Session::log() {
  std::call_once(log_opened_, [&] { log_.emplace(settings_, program_); });
  return *log_;  // NOLINT(bugprone-unchecked-optional-access)
}

store::Cache* Session::cache() {
  std::call_once(cache_opened_, [&] {
    if (!settings_.cache_folder.empty()) cache_.emplace(settings_.cache_folder, settings_.cache_limit);
  });
  return cache_ ? &*cache_ : nullptr;
}

void warn_once(const std::string& message) {
  static std::mutex mutex;
  static auto& said = *new std::unordered_set<std::string>;
  const std::lock_guard lock(mutex);
  if (said.insert(message).second) store::warn(message);
}

}  // namespace vkgraft::layer
