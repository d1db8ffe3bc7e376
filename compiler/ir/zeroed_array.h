#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

namespace vkgraft::ir {

// A table of a pass, whose elements start with all bits zero. A std::vector would store each of them singly.
template <typename T>
class ZeroedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit ZeroedArray(size_t size = 0)
      : elements_(static_cast<T*>(std::memset(::operator new(size * sizeof(T)), 0, size * sizeof(T)))), size_(size) {}

  size_t size() const { return size_; }
  T* data() { return elements_.get(); }
  const T* data() const { return elements_.get(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t position) { return data()[position]; }
  const T& operator[](size_t position) const { return data()[position]; }

 private:
  struct Release {
    void operator()(T* elements) const { ::operator delete(elements); }
  };

  std::unique_ptr<T, Release> elements_;
  size_t size_;
};

}  // namespace vkgraft::ir
