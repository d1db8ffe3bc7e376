#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace vkgraft::spirv {

// Memory that stays in place until the module has been read.
class Arena {
 public:
  // Not initialised.
  template <typename T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    const size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - next_)) add_chunk(bytes);
    T* result = reinterpret_cast<T*>(next_);
    next_ += bytes;
    return result;
  }

  template <typename T>
  T* make(const T& value) {
    return new (allocate<T>(1)) T(value);
  }

  template <typename T>
  T* make_array(size_t count) {
    T* result = allocate<T>(count);
    std::uninitialized_value_construct_n(result, count);
    return result;
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kChunkBytes = 32 << 10;

  [[gnu::noinline]] void add_chunk(size_t bytes) {
    bytes = std::max(bytes, kChunkBytes);
    next_ = chunks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(bytes)).get();
    end_ = next_ + bytes;
  }

  std::vector<std::unique_ptr<std::byte[]>> chunks_;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
};

}  // namespace vkgraft::spirv
