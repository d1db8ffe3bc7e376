#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace vkgraft::ir {

// For the innermost loops of a pass that knows how long its list can get: appending is a store, with no check.
template <typename T>
class BoundedList {
  static_assert(std::is_trivial_v<T>);

 public:
  explicit BoundedList(size_t longest) : begin_(std::make_unique_for_overwrite<T[]>(longest)), end_(begin_.get()) {}

  void push_back(const T& element) { *end_++ = element; }
  T pop_back() { return *--end_; }
  void clear() { end_ = begin_.get(); }

  bool empty() const { return end_ == begin_.get(); }
  uint32_t size() const { return end_ - begin_.get(); }
  T* begin() const { return begin_.get(); }
  T* end() const { return end_; }
  T& back() const { return end_[-1]; }
  T& operator[](size_t position) const { return begin_[position]; }

 private:
  std::unique_ptr<T[]> begin_;
  T* end_;
};

}  // namespace vkgraft::ir
