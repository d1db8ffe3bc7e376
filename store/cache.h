#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "store/hash.h"

namespace vkgraft::store {

// Checksummed values by key, on disk, shared between threads and processes. No failure reaches the caller: damage is
// a miss, and a cache that cannot be used warns once and then always misses. The child of a fork runs uncached.
class Cache {
 public:
  // Beyond `size_limit` bytes, the least recently used entries go.
  Cache(const std::string& folder, uint64_t size_limit);
  ~Cache();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  std::optional<std::string> find(const Digest& key);

  // Returns at once, and `find` sees the value at once. A thread writes it to disk a moment later.
  void insert(const Digest& key, std::string value);

  // Waits until what was inserted is on disk. The destructor and the exit of the process do this too.
  void flush();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace vkgraft::store
