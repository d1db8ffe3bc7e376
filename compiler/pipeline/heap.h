#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace vkgraft::pipeline {

// The memory of one compilation. A shader's passes make some hundred short-lived arrays, and a list of free blocks for
// each power of two serves those several times as fast as malloc. One thread at a time may use a heap's blocks.
class Heap {
 public:
  // While it lasts, this thread's blocks come from a new heap, which uses up `lent` before it turns to malloc. The heap
  // goes with the scope or its last block.
  class Scope {
   public:
    explicit Scope(std::span<std::byte> lent = {});
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Heap* outer_;
  };

  // Large blocks, and all outside a scope, come from malloc. Throws std::bad_alloc.
  static void* allocate(size_t bytes) {
    Heap* const heap = current_;
    if (heap == nullptr || bytes > kLargestBlock) return allocate_apart(bytes);
    const unsigned size_class = std::bit_width((bytes < kSmallestBlock ? kSmallestBlock : bytes) - 1);
    Header* const block = heap->free_[size_class] != nullptr ? heap->free_[size_class] : heap->carve(size_class);
    heap->free_[size_class] = block->next_free;
    block->heap = heap;
    ++heap->references_;
    return block + 1;
  }

  static void release(void* memory) noexcept {
    if (memory == nullptr) return;
    Header* const block = static_cast<Header*>(memory) - 1;
    Heap* const heap = block->heap;
    if (heap == nullptr) return release_apart(block);
    block->next_free = heap->free_[block->size_class];
    heap->free_[block->size_class] = block;
    heap->drop_reference();
  }

 private:
  static constexpr size_t kSmallestBlock = 32;
  static constexpr size_t kLargestBlock = 32 << 10;

  struct alignas(std::max_align_t) Header {
    union {
      Heap* heap;
      Header* next_free;
    };
    uint32_t size_class;
  };
  struct alignas(std::max_align_t) Chunk {
    Chunk* previous;
  };

  static void* allocate_apart(size_t bytes);
  static void release_apart(Header* block) noexcept;
  Header* carve(unsigned size_class);
  void drop_reference() noexcept {
    if (--references_ == 0) destroy();
  }
  void destroy() noexcept;

  static inline constinit thread_local Heap* current_ = nullptr;

  Header* free_[std::bit_width(kLargestBlock)] = {};
  size_t references_ = 1;  // The scope, and each block in use.
  Chunk* chunk_ = nullptr;
  std::byte* unused_ = nullptr;
  std::byte* end_ = nullptr;
};

}  // namespace vkgraft::pipeline
