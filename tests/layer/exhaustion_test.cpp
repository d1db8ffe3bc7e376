// Memory runs out, in the program's allocation callbacks or in the layer's own heap.
#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>

#include "tests/layer/pipelines.h"

namespace vkgraft::test {
namespace {

constexpr int64_t kPlenty = INT64_MAX;

// Callbacks that count what is alive, and fail once `left` is used up.
struct Allocator {
  int64_t left = kPlenty;
  int64_t alive = 0;
  const VkAllocationCallbacks callbacks{
      .pUserData = this,
      .pfnAllocation = [](void* context, size_t size, size_t alignment, VkSystemAllocationScope) -> void* {
        Allocator& self = *static_cast<Allocator*>(context);
        if (--self.left < 0) return nullptr;
        ++self.alive;
        return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
      },
      .pfnReallocation =
          [](void* context, void* memory, size_t size, size_t, VkSystemAllocationScope) {
            static_cast<Allocator*>(context)->alive += !memory;
            return std::realloc(memory, size);
          },
      .pfnFree =
          [](void* context, void* memory) {
            static_cast<Allocator*>(context)->alive -= memory != nullptr;
            std::free(memory);
          }};
};

// Every way to make a pipeline.
std::vector<VkPipeline> make_pipelines(Context& context) {
  context.pipeline(Compute(context, 1).info);
  Graphics graphics(context, 1, 2);
  const std::vector<VkPipeline> libraries = graphics.four_libraries();
  return {context.pipeline(graphics.info), graphics.link(libraries), graphics.link(libraries, kOptimise),
          graphics.create(kVertex, 0, {libraries[0], libraries[2], libraries[3]})};
}

// Gives the pipelines a little more room each time, until they have enough. Every call must either work or say that
// memory ran out, and none may leave an object of the driver's behind.
template <typename Counter>
void expect_orderly_failures(Context& context, const Allocator& device_allocator, Counter& left, int64_t step) {
  const size_t owned = context.owned();
  const auto cycle = [&](int64_t room) {
    left = room;
    std::vector<VkPipeline> pipelines;
    try {
      pipelines = make_pipelines(context);
    } catch (const std::runtime_error& error) {
      EXPECT_EQ(error.what(), "VkResult " + std::to_string(VK_ERROR_OUT_OF_HOST_MEMORY)) << room;
    }
    const bool was_enough = left >= 0;
    left = kPlenty;
    for (VkPipeline pipeline : pipelines) EXPECT_EQ(draw(context, pipeline), colour(1, 2)) << room;
    left = 0;
    context.destroy_last(context.owned() - owned);
    left = kPlenty;
    return was_enough;
  };
  cycle(kPlenty);
  const int64_t alive = device_allocator.alive;
  int64_t room = 0;
  for (; !cycle(room); room += step) ASSERT_EQ(device_allocator.alive, alive) << room;
  EXPECT_GT(room, 10);
}

TEST(Exhaustion, TheDevicesCallbacksFailAtEachAllocation) {
  Allocator allocator;
  Context context({.device_allocator = &allocator.callbacks});
  expect_orderly_failures(context, allocator, allocator.left, 1);
}

TEST(Exhaustion, APipelinesCallbacksServeBothSidesAndOneFailureSparesTheRestOfABatch) {
  Context context({.variables = {{"VKGRAFT_B", "default:no-all"}, {"_VKGRAFT_AB_WATCHED", "1"}}});
  const Compute compute(context, 1);
  const std::vector infos = {compute.info, compute.info};
  for (const int64_t room : {0, 1, 2, 3, 4}) {
    Allocator allocator{room};
    VkPipeline made[2];
    EXPECT_EQ(vkCreateComputePipelines(context.device, nullptr, 2, infos.data(), &allocator.callbacks, made),
              room < 4 ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS);
    EXPECT_EQ((made[0] != nullptr) + (made[1] != nullptr), room / 2);
    for (VkPipeline pipeline : made) vkDestroyPipeline(context.device, pipeline, &allocator.callbacks);
    EXPECT_EQ(allocator.alive, 0);
  }
}

std::atomic<int64_t> layer_allocations_left = kPlenty;
std::atomic<uintptr_t> layer_begin = 0;
std::atomic<uintptr_t> layer_end = 0;

void find_layer_code() {
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void*) {
        for (int i = 0; i < library->dlpi_phnum && std::strstr(library->dlpi_name, "libVkLayer_vkgraft"); ++i) {
          if (!(library->dlpi_phdr[i].p_flags & PF_X)) continue;
          layer_begin = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
          layer_end = layer_begin + library->dlpi_phdr[i].p_memsz;
        }
        return 0;
      },
      nullptr);
}

// The C library's, or that of a preloaded sanitizer.
void* next_malloc(size_t size) {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "malloc");
  return reinterpret_cast<void* (*)(size_t)>(next.load())(size);
}

extern "C" __attribute__((visibility("default"))) void* malloc(size_t size) noexcept {
  const auto caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  return caller >= layer_begin && caller < layer_end && --layer_allocations_left < 0 ? nullptr : next_malloc(size);
}

TEST(Exhaustion, TheLayersHeapFailsWhilePipelinesAreMade) {
  const TempDir folder;
  Allocator allocator;
  Context context({.variables = {{"VKGRAFT_LOG", folder.file("log")}, {"VKGRAFT_CACHE", folder.path()}},
                   .device_allocator = &allocator.callbacks});
  find_layer_code();
  expect_orderly_failures(context, allocator, layer_allocations_left, 1);
}

TEST(Exhaustion, TheLayersHeapFailsWhileADeviceIsMadeAndWhileEverythingEnds) {
  const TempDir folder;
  Allocator allocator;
  {
    Context context({.variables = {{"VKGRAFT_LOG", folder.file("log")},
                                   {"VKGRAFT_CACHE", folder.path()},
                                   {"VKGRAFT_STATUS", folder.file("status")},
                                   {"VKGRAFT_B", "default:no-all"}},
                     .device_allocator = &allocator.callbacks});
    find_layer_code();
    EXPECT_EQ(dispatch(context, context.pipeline(Compute(context, 1).info)), 2);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    for (int64_t room = 0; result == VK_ERROR_OUT_OF_HOST_MEMORY; room += 1 + room / 2) {
      layer_allocations_left = room;
      result = context.try_another_device();
    }
    EXPECT_EQ(result, VK_SUCCESS);
    layer_allocations_left = 0;
  }
  layer_allocations_left = kPlenty;
  EXPECT_EQ(allocator.alive, 0);
}

TEST(Exhaustion, WorkIsSubmittedOnceWithoutMemoryToTimeIt) {
  Context context({.variables = {{"VKGRAFT_B", "driver"}, {"_VKGRAFT_AB_WATCHED", "1"}}});
  find_layer_code();
  const Buffer buffer = context.buffer();
  for (uint32_t room = 0; room < 30; ++room) {
    // The allowance starts after the recording.
    context.submit([&](VkCommandBuffer commands) {
      vkCmdFillBuffer(commands, buffer.handle, 0, 4, room + 1);
      layer_allocations_left = room;
    });
    layer_allocations_left = kPlenty;
    EXPECT_EQ(buffer.words[0], room + 1);
  }
}

}  // namespace
}  // namespace vkgraft::test
