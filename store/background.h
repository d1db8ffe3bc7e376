#pragma once

#include <csignal>
#include <functional>
#include <thread>

// Work that the layer does inside a program, but outside the program's calls.
namespace vkgraft::store {

// The program's signal handlers must not run on a thread that it does not know.
std::thread start_without_signals(std::function<void()> function);

// For the length of a scope, a write to a pipe that nobody reads fails instead of ending the program.
class WithoutPipeSignal {
 public:
  WithoutPipeSignal();
  ~WithoutPipeSignal();
  WithoutPipeSignal(const WithoutPipeSignal&) = delete;
  WithoutPipeSignal& operator=(const WithoutPipeSignal&) = delete;

 private:
  sigset_t before_{};
};

// Goes up in the child of a fork, which has its parent's objects but not its threads.
unsigned forks_so_far();

// Runs if the process exits while this object lives: the latest first, and none that a fork's child inherited.
// Many programs exit without destroying their Vulkan objects.
class ExitAction {
 public:
  explicit ExitAction(std::function<void()> action);
  ~ExitAction();
  ExitAction(const ExitAction&) = delete;
  ExitAction& operator=(const ExitAction&) = delete;

  static void run_all();

 private:
  std::function<void()> action_;
  unsigned forks_;
};

}  // namespace vkgraft::store
