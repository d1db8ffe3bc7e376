#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "layer/compiler_library.h"
#include "store/cache.h"
#include "store/log_writer.h"
#include "store/settings.h"

namespace vkgraft::layer {

class Journal;
class ReplacementFolder;
class StatusFile;

// What the runs of one A/B test have in common, and what this one is to do.
struct AbPlan {
  uint64_t experiment = 0;
  bool whole_run = false;
  uint64_t earlier_whole_runs = 0;
};

// The settings of one Vulkan instance, and the files that they name. Each is opened at its first use, so that a program
// that only lists the GPUs leaves no trace.
class Session {
 public:
  Session();
  ~Session();

  const store::Settings& settings() const { return settings_; }
  const std::string& program() const { return program_; }
  const std::vector<store::Side>& sides() const { return sides_; }  // The run's compiler, or A and B.

  // Whether no side and no rule asks for any code but the driver's.
  bool wants_driver() const { return wants_driver_; }
  // Whether the layer takes the calls that record and submit commands.
  bool watches_commands() const { return settings_.counts_use || settings_.ab.is_on(); }

  const CompilerLibrary& library(const store::Side& side);
  // Why that side, or one of sides(), cannot be used. Empty if all is well.
  std::string problem(const store::Side& side);
  std::string problem();

  store::LogWriter& log();
  const AbPlan& ab_plan();

  // These are null when they are off.
  store::Cache* cache();
  Journal* journal();
  StatusFile* status();
  ReplacementFolder* replacements();

 private:
  template <typename Value>
  struct Lazy {
    std::once_flag once;
    std::unique_ptr<Value> value;
  };

  void open_log();

  const std::string program_;
  const store::Settings settings_;
  const std::vector<store::Side> sides_;
  const bool wants_driver_;

  std::mutex libraries_mutex_;
  std::map<std::string, CompilerLibrary> libraries_;
  AbPlan ab_plan_;
  Lazy<store::LogWriter> log_;
  Lazy<store::Cache> cache_;
  Lazy<Journal> journal_;
  Lazy<StatusFile> status_;
  Lazy<ReplacementFolder> replacements_;
};

// Says it on the standard error stream, unless this process has said it before. It throws nothing.
void warn_once(std::string_view message);

}  // namespace vkgraft::layer
