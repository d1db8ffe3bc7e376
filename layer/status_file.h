#pragma once

#include <mutex>
#include <string>

#include "store/background.h"
#include "store/records.h"

namespace vkgraft::layer {

// One line that says what the layer is doing, for an overlay to show.
class StatusFile {
 public:
  explicit StatusFile(const std::string& path);
  ~StatusFile();
  StatusFile(const StatusFile&) = delete;
  StatusFile& operator=(const StatusFile&) = delete;

  void set_inactive(const std::string& reason);  // Empty for a device where the layer is active.
  void count_pipeline(store::Compiler compiler);
  void set_ab(std::string text);

 private:
  void show_state();
  void show(const std::string& line);
  void turn_off();

  std::mutex mutex_;
  int descriptor_ = -1;
  size_t length_ = SIZE_MAX;
  bool active_ = false;
  bool off_ = false;
  uint64_t ours_ = 0;
  uint64_t all_ = 0;
  std::string ab_;
  const unsigned forks_ = store::forks_so_far();
  store::ExitAction at_exit_{[this] { turn_off(); }};
};

}  // namespace vkgraft::layer
