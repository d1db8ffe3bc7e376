#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "store/background.h"

namespace vkgraft::layer {

// Lets the next run of a program find out how this one ended, with no signal handler in the program. What is under way
// stands in a mapped file, which outlives a crash and costs no system call.
class Journal {
  struct Slot;

 public:
  Journal(const std::string& state_folder, const std::string& program);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // How the program's last run ended, if badly.
  const std::string& note() const { return note_; }

  // Whether any run has ended while that build of the compiler was at work on that pipeline.
  bool ended_a_run(uint64_t build, uint64_t hash) const { return crashes_.contains({build, hash}); }

  void note_lost_device();

  // Marks a compilation for the length of a scope. The journal may be null.
  class Compiling {
   public:
    Compiling(Journal* journal, uint64_t build, uint64_t hash);
    ~Compiling();
    Compiling(const Compiling&) = delete;
    Compiling& operator=(const Compiling&) = delete;

   private:
    Slot* slot_ = nullptr;
  };

 private:
  struct Page;

  void read_ended_run(const std::string& path);
  Page* page();
  void open_page();
  void end_well();

  std::string folder_;
  std::string prefix_;  // Of the names of this program's files.
  std::string note_;
  std::set<std::pair<uint64_t, uint64_t>> crashes_;

  std::once_flag opened_;
  std::string path_;
  int descriptor_ = -1;
  Page* page_ = nullptr;
  const unsigned forks_ = store::forks_so_far();
  std::optional<store::ExitAction> at_exit_{[this] { end_well(); }};
};

}  // namespace vkgraft::layer
