#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace vkgraft::layer {

// Values by handle, for calls that can afford about a nanosecond: a look-up is two loads and no lock.
// An entry's memory is reused but never freed, so a stale place in the table only fails its comparison. Vulkan keeps a
// handle from being used and destroyed at once, so the value that is found stays.
template <typename Handle, typename Value, unsigned kTableBits>
class QuickMap {
 public:
  // Null for a handle that is unknown, or that shares its place with one that was used later.
  Value* find_quickly(Handle handle) const {
    Entry* entry = table_[place(handle)].load(std::memory_order_acquire);
    return entry && entry->handle.load(std::memory_order_relaxed) == handle ? &entry->value : nullptr;
  }

  Value* find(Handle handle) {
    if (!handle) return nullptr;
    Value* value = find_quickly(handle);
    return value ? value : find_slowly(handle);
  }

  void insert(Handle handle, Value value) {
    const std::lock_guard lock(rest_->mutex);
    if (!rest_->unused) rest_->unused = &rest_->entries.emplace_back();
    const auto [known, is_new] = rest_->by_handle.try_emplace(handle, rest_->unused);
    if (is_new) rest_->unused = rest_->unused->next_unused;
    known->second->value = std::move(value);
    known->second->handle.store(handle, std::memory_order_relaxed);
  }

  void erase(Handle handle) {
    const std::lock_guard lock(rest_->mutex);
    if (const auto node = rest_->by_handle.extract(handle)) release(*node.mapped());
  }

  template <typename Predicate>
  void erase_if(Predicate predicate) {
    const std::lock_guard lock(rest_->mutex);
    std::erase_if(rest_->by_handle, [&](const auto& known) {
      const bool goes = predicate(known.second->value);
      if (goes) release(*known.second);
      return goes;
    });
  }

  struct Entry {
    std::atomic<Handle> handle{};
    Value value;
    Entry* next_unused = nullptr;
  };

  // Apart, so that a map that is a global needs no constructor and no destructor.
  struct Rest {
    std::mutex mutex;
    std::unordered_map<Handle, Entry*> by_handle;
    std::deque<Entry> entries;
    Entry* unused = nullptr;  // A list, so that erasing needs no memory.
  };

  // Comes before any other use.
  void attach(Rest& rest) { rest_ = &rest; }

 private:
  static size_t place(Handle handle) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return reinterpret_cast<uint64_t>(handle) * kGoldenRatio >> (64 - kTableBits);
  }

  [[gnu::noinline]] Value* find_slowly(Handle handle) {
    const std::lock_guard lock(rest_->mutex);
    const auto known = rest_->by_handle.find(handle);
    if (known == rest_->by_handle.end()) return nullptr;
    table_[place(handle)].store(known->second, std::memory_order_release);
    return &known->second->value;
  }

  void release(Entry& entry) {
    entry.handle.store(Handle{}, std::memory_order_relaxed);
    entry.value = Value{};
    entry.next_unused = std::exchange(rest_->unused, &entry);
  }

  std::array<std::atomic<Entry*>, size_t{1} << kTableBits> table_{};
  Rest* rest_ = nullptr;
};

}  // namespace vkgraft::layer
