#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace vkgraft::layer {

// What the layer knows about the live objects of one type. A value outlives its handle while anything shares it.
// An entry must go before the driver frees its handle, which another thread may be given at once.
template <typename Handle, typename Value>
class HandleMap {
 public:
  void insert(Handle handle, std::shared_ptr<Value> value) {
    const std::unique_lock lock(mutex_);
    values_.insert_or_assign(handle, std::move(value));
  }

  std::shared_ptr<Value> find(Handle handle) const {
    const std::shared_lock lock(mutex_);
    const auto entry = values_.find(handle);
    return entry == values_.end() ? nullptr : entry->second;
  }

  std::shared_ptr<Value> take(Handle handle) {
    const std::unique_lock lock(mutex_);
    auto node = values_.extract(handle);
    return node ? std::move(node.mapped()) : nullptr;
  }

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<Value>> values_;
};

}  // namespace vkgraft::layer
