#include "compiler/pipeline/heap.h"

#include <cstdlib>
#include <new>
#include <utility>

namespace vkgraft::pipeline {
namespace {

// Under the size from which malloc maps fresh pages each time.
constexpr size_t kChunkBytes = 100 << 10;

void* checked_malloc(size_t bytes) {
  void* const memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

Heap::Scope::Scope(std::span<std::byte> lent)
    : outer_(std::exchange(current_, new (checked_malloc(sizeof(Heap))) Heap)) {
  current_->unused_ = lent.data();
  current_->end_ = lent.data() + lent.size();
}

Heap::Scope::~Scope() { std::exchange(current_, outer_)->drop_reference(); }

void* Heap::allocate_apart(size_t bytes) {
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  return new (checked_malloc(sizeof(Header) + bytes)) Header{} + 1;
}

void Heap::release_apart(Header* block) noexcept { std::free(block); }

Heap::Header* Heap::carve(unsigned size_class) {
  const size_t bytes = sizeof(Header) + (size_t{1} << size_class);
  if (bytes > static_cast<size_t>(end_ - unused_)) {
    chunk_ = new (checked_malloc(kChunkBytes)) Chunk{chunk_};
    unused_ = reinterpret_cast<std::byte*>(chunk_ + 1);
    end_ = reinterpret_cast<std::byte*>(chunk_) + kChunkBytes;
  }
  return new (std::exchange(unused_, unused_ + bytes)) Header{{.next_free = nullptr}, size_class};
}

void Heap::destroy() noexcept {
  while (chunk_ != nullptr) std::free(std::exchange(chunk_, chunk_->previous));
  std::free(this);
}

}  // namespace vkgraft::pipeline
