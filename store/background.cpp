#include "store/background.h"

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "store/attempt.h"

namespace vkgraft::store {
namespace {

// Never destroyed, since a game's threads can outlive static objects.
struct ForkRegistry {
  static ForkRegistry& get() {
    static ForkRegistry& registry = *new ForkRegistry;
    return registry;
  }

  ForkRegistry() {
    pthread_atfork([] { get().mutex.lock(); }, [] { get().mutex.unlock(); },
                   [] {
                     ++get().forks;
                     get().mutex.unlock();
                   });
    std::atexit(ExitAction::run_all);
  }

  std::mutex mutex;
  std::vector<ExitAction*> actions;
  std::atomic<unsigned> forks = 0;
};

sigset_t pipe_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  return signals;
}

}  // namespace

std::thread start_without_signals(std::function<void()> function) {
  sigset_t all;
  struct Restore {
    sigset_t before;
    ~Restore() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  } restore{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &restore.before);
  return std::thread(std::move(function));
}

WithoutPipeSignal::WithoutPipeSignal() {
  const sigset_t signals = pipe_signal();
  pthread_sigmask(SIG_BLOCK, &signals, &before_);
}

// Where the program blocks the signal itself, one that is pending may be its own.
WithoutPipeSignal::~WithoutPipeSignal() {
  if (sigismember(&before_, SIGPIPE)) return;
  const int error = errno;
  const sigset_t signals = pipe_signal();
  const timespec at_once{};
  sigtimedwait(&signals, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  errno = error;
}

unsigned forks_so_far() { return ForkRegistry::get().forks.load(std::memory_order_relaxed); }

ExitAction::ExitAction(std::function<void()> action) : action_(std::move(action)), forks_(forks_so_far()) {
  ForkRegistry& registry = ForkRegistry::get();
  const std::lock_guard lock(registry.mutex);
  registry.actions.push_back(this);
}

ExitAction::~ExitAction() {
  ForkRegistry& registry = ForkRegistry::get();
  const std::lock_guard lock(registry.mutex);
  std::erase(registry.actions, this);
}

void ExitAction::run_all() {
  ForkRegistry& registry = ForkRegistry::get();
  const std::lock_guard lock(registry.mutex);
  for (; !registry.actions.empty(); registry.actions.pop_back()) {
    if (const ExitAction& last = *registry.actions.back(); last.forks_ == registry.forks)
      attempt(std::cref(last.action_));
  }
}

}  // namespace vkgraft::store
