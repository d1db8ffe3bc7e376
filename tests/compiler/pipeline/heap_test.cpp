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

}  // namespace
}  // namespace vkgraft::test
