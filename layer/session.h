#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "layer/compiler_library.h"
#include "store/cache.h"
#include "store/log_writer.h"
#include "store/settings.h"

namespace vkgraft::layer {

// The settings of one Vulkan instance, and the files that they name. Each is opened at its first use, so that a program
// that only lists the GPUs leaves no trace.
class Session {
 public:
  Session();

  const store::Settings& settings() const { return settings_; }
  const std::string& program() const { return program_; }
  bool wants_driver() const { return settings_.compiler == store::CompilerChoice::driver; }

  const CompilerLibrary& compiler();
  store::LogWriter& log();
  store::Cache* cache();  // Null when it is off.

 private:
  const store::Settings settings_;
  const std::string program_;

  std::once_flag compiler_loaded_;
  std::once_flag log_opened_;
  std::once_flag cache_opened_;
  CompilerLibrary compiler_;
  std::optional<store::LogWriter> log_;
  std::optional<store::Cache> cache_;
};

// Says it on the standard error stream, unless this process has said it before.
void warn_once(const std::string& message);

}  // namespace vkgraft::layer
