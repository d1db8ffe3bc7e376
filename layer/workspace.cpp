#include "layer/workspace.h"

#include <sys/mman.h>

#include <atomic>

namespace vkgraft::layer {
namespace {

constexpr size_t kMostWorkspaces = 32;
// Only the pages that a compilation has used take memory.
constexpr size_t kWorkspaceBytes = size_t{512} << 10;
constexpr size_t kSmallPipelineBytes = size_t{128} << 10;
constexpr size_t kCacheLineBytes = 64;

}  // namespace

struct alignas(kCacheLineBytes) WorkspaceLoan::Slot {
  std::atomic<bool> is_lent = false;
  void* memory = nullptr;
};

// Without a lock, which a fork could leave held. A thread first asks for the memory that its core's caches still hold.
WorkspaceLoan::Slot* WorkspaceLoan::take_slot() {
  static constinit Slot slots[kMostWorkspaces];
  static constinit thread_local Slot* last = slots;
  const auto take = [](Slot& slot) { return !slot.is_lent.exchange(true, std::memory_order_acquire); };
  if (take(*last)) return last;
  for (Slot& slot : slots) {
    if (take(slot)) return last = &slot;
  }
  return nullptr;
}

WorkspaceLoan::WorkspaceLoan() : slot_(take_slot()) {
  if (!slot_ || slot_->memory) return;
  void* memory = mmap(nullptr, kWorkspaceBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  madvise(memory, kSmallPipelineBytes, MADV_POPULATE_WRITE);
  slot_->memory = memory;
}

WorkspaceLoan::~WorkspaceLoan() {
  if (slot_) slot_->is_lent.store(false, std::memory_order_release);
}

void WorkspaceLoan::prepare() { const WorkspaceLoan first; }

pipeline::Workspace WorkspaceLoan::workspace() const {
  return slot_ && slot_->memory ? pipeline::Workspace{slot_->memory, kWorkspaceBytes} : pipeline::Workspace{};
}

}  // namespace vkgraft::layer
