#include "compiler/pipeline/heap.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <random>
#include <span>

namespace vkgraft::test {
namespace {

using pipeline::Heap;

TEST(Heap, BlocksOfEverySizeAreAlignedAndKeepTheirContents) {
  std::mt19937 random(1);
  const Heap::Scope scope;
  std::vector<std::span<uint8_t>> blocks(64);
  for (int round = 0; round < 4000; ++round) {
    const size_t place = random() % blocks.size();
    ASSERT_EQ(std::ranges::count(blocks[place], place), std::ssize(blocks[place]));
    Heap::release(blocks[place].data());
    const size_t bytes = (size_t{1} << random() % 18) + random() % 3 - 1;  // At the edges of the size classes.
    blocks[place] = {static_cast<uint8_t*>(Heap::allocate(bytes)), bytes};
    ASSERT_EQ(reinterpret_cast<uintptr_t>(blocks[place].data()) % alignof(std::max_align_t), 0U);
    std::ranges::fill(blocks[place], place);
  }
  for (const auto block : blocks) Heap::release(block.data());
}

TEST(Heap, ABlockOutlivesItsScopeAndTheMemoryGoesWithTheLastBlock) {
  constexpr size_t kBytes = 20'000;
  const size_t before = mallinfo2().uordblks;
  void* block = nullptr;
  {
    const Heap::Scope scope;
    block = Heap::allocate(kBytes);
  }
  EXPECT_GE(mallinfo2().uordblks, before + kBytes);
  Heap::release(block);
  EXPECT_LT(mallinfo2().uordblks, before + kBytes);
}

TEST(Heap, LentMemoryIsUsedFirstAndNeverOverrun) {
  constexpr size_t kBlockBytes = 1000;
  alignas(std::max_align_t) std::byte memory[8 * kBlockBytes] = {};
  const std::span lent = std::span(memory).first(5 * kBlockBytes);
  const Heap::Scope scope(lent);
  std::vector<std::byte*> blocks(8);
  for (std::byte*& block : blocks) {
    block = static_cast<std::byte*>(Heap::allocate(kBlockBytes));
    std::fill_n(block, kBlockBytes, std::byte{1});
  }
  const auto is_lent = [&](const std::byte* block) {
    return block >= lent.data() && block < lent.data() + lent.size();
  };
  EXPECT_EQ(std::ranges::count_if(blocks, is_lent), 4);
  EXPECT_EQ(std::ranges::count(std::span(memory).subspan(lent.size()), std::byte{1}), 0);
  for (std::byte* block : blocks) Heap::release(block);
}

}  // namespace
}  // namespace vkgraft::test
