#include "layer/status_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "layer/session.h"
#include "store/files.h"

namespace vkgraft::layer {

StatusFile::StatusFile(const std::string& path) {
  store::make_folders(store::parent_folder(path));
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  if (descriptor_ < 0) warn_once("cannot write the status file " + path + ": " + store::last_error());
  if (descriptor_ >= 0) flock(descriptor_, LOCK_SH | LOCK_NB);
}

StatusFile::~StatusFile() {
  if (forks_ == store::forks_so_far()) turn_off();
  if (descriptor_ >= 0) close(descriptor_);
}

void StatusFile::set_inactive(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  active_ |= reason.empty();
  if (active_) return show_state();
  show("vkgraft inactive: " + reason.substr(0, reason.find('\n')));
}

void StatusFile::count_pipeline(store::Compiler compiler) {
  const std::lock_guard lock(mutex_);
  ++all_;
  ours_ += compiler == store::Compiler::vkgraft;
  show_state();
}

void StatusFile::set_ab(std::string text) {
  const std::lock_guard lock(mutex_);
  ab_ = std::move(text);
  show_state();
}

// A launcher that ends must not speak for its game, which holds a lock too.
void StatusFile::turn_off() {
  const std::lock_guard lock(mutex_);
  length_ = SIZE_MAX;
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) show("vkgraft off");
  off_ = true;
}

void StatusFile::show_state() {
  const std::string count = std::to_string(ours_) + " of " + std::to_string(all_) + " pipelines";
  show("vkgraft on: " + (ab_.empty() ? count : "A/B " + ab_));
}

// In place, so that a reader never finds the file empty, and mostly with one system call.
void StatusFile::show(const std::string& line) {
  const std::string text = line + "\n";
  if (off_ || descriptor_ < 0 || pwrite(descriptor_, text.data(), text.size(), 0) < 0) return;
  if (text.size() < std::exchange(length_, text.size())) off_ = ftruncate(descriptor_, text.size()) != 0;
}

}  // namespace vkgraft::layer
