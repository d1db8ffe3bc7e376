#include "layer/activity/gpu_timer.h"

#include <algorithm>
#include <cmath>

namespace vkgraft::layer {
namespace {

constexpr uint32_t kStampsPerPool = 64;
constexpr uint32_t kCallsPerPool = 256;
// In a render pass with several views, a timestamp takes a query for each. RADV has at most eight.
constexpr uint32_t kQueriesPerTimestamp = 8;
constexpr uint32_t kQueriesPerCall = 2 * kQueriesPerTimestamp;

// With valid arguments, the calls here fail only for want of memory.
void check(VkResult result) {
  if (result != VK_SUCCESS) throw std::bad_alloc();
}

uint32_t calls_in_pool(const Recording& recording, size_t pool) {
  return std::min<size_t>(kCallsPerPool, recording.timed.size() - pool * kCallsPerPool);
}

uint32_t first_query_of_last_call(const Recording& recording) {
  return (recording.timed.size() - 1) % kCallsPerPool * kQueriesPerCall;
}

template <typename Value>
Value take_last(std::vector<Value>& values) {
  const Value last = values.back();
  values.pop_back();
  return last;
}

}  // namespace

GpuTimer::~GpuTimer() {
  for (const auto& [index, family] : families_) next_.DestroyCommandPool(device_, family.pool, nullptr);
  for (VkQueryPool pool : all_pools_) next_.DestroyQueryPool(device_, pool, nullptr);
  for (VkFence fence : all_fences_) next_.DestroyFence(device_, fence, nullptr);
}

VkQueryPool GpuTimer::make_pool(uint32_t queries) {
  const VkQueryPoolCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = queries};
  const std::lock_guard lock(pools_mutex_);
  check(next_.CreateQueryPool(device_, &info, nullptr, &all_pools_.emplace_back()));
  free_call_pools_.reserve(all_pools_.capacity());  // So that giving one back cannot fail.
  return all_pools_.back();
}

VkCommandBuffer GpuTimer::make_commands(uint32_t family) {
  VkCommandPool& pool = families_[family].pool;
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
  if (!pool) check(next_.CreateCommandPool(device_, &pool_info, nullptr, &pool));
  const VkCommandBufferAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(next_.AllocateCommandBuffers(device_, &info, &commands));
  check(set_loader_data_(device_, commands));
  return commands;
}

template <typename Record>
void GpuTimer::record(VkCommandBuffer commands, Record body) const {
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(next_.BeginCommandBuffer(commands, &info));
  body();
  check(next_.EndCommandBuffer(commands));
}

Stamps GpuTimer::make_stamps(uint32_t family) {
  if (stamps_made_ % kStampsPerPool == 0) stamp_pool_ = make_pool(2 * kStampsPerPool);
  const Stamps stamps{stamp_pool_, stamps_made_++ % kStampsPerPool * 2, make_commands(family), make_commands(family)};
  record(stamps.before, [&] {
    next_.CmdResetQueryPool(stamps.before, stamps.pool, stamps.first_query, 2);
    next_.CmdWriteTimestamp(stamps.before, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stamps.pool, stamps.first_query);
  });
  record(stamps.after, [&] {
    next_.CmdWriteTimestamp(stamps.after, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps.pool, stamps.first_query + 1);
  });
  return stamps;
}

std::shared_ptr<const VkQueryPool> GpuTimer::take_call_pool() {
  std::unique_lock lock(pools_mutex_);
  VkQueryPool pool = free_call_pools_.empty() ? VK_NULL_HANDLE : take_last(free_call_pools_);
  lock.unlock();
  if (!pool) pool = make_pool(kCallsPerPool * kQueriesPerCall);
  return {new VkQueryPool(pool), [this](const VkQueryPool* unused) {
            const std::lock_guard giving_back(pools_mutex_);
            free_call_pools_.push_back(*std::unique_ptr<const VkQueryPool>(unused));
          }};
}

// Both are written when all earlier work has ended, so the time between them is what the call added.
void GpuTimer::begin_call(VkCommandBuffer commands, Recording& recording, Usage* usage) {
  if (recording.timed.size() == recording.pools.size() * kCallsPerPool) recording.pools.push_back(take_call_pool());
  recording.timed.push_back(usage);
  next_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *recording.pools.back(),
                          first_query_of_last_call(recording));
}

void GpuTimer::end_call(VkCommandBuffer commands, const Recording& recording) const {
  next_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *recording.pools.back(),
                          first_query_of_last_call(recording) + kQueriesPerTimestamp);
}

void GpuTimer::add_fence(Submission& submission) {
  if (free_fences_.empty()) {
    const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(next_.CreateFence(device_, &info, nullptr, &all_fences_.emplace_back()));
    free_fences_.push_back(all_fences_.back());
  }
  submission.fence = take_last(free_fences_);
}

const Stamps& GpuTimer::add_stamps(Submission& submission) {
  std::vector<Stamps>& unused = families_[submission.family].stamps;
  return submission.stamps.emplace_back(unused.empty() ? make_stamps(submission.family) : take_last(unused));
}

VkCommandBuffer GpuTimer::add_reset(Submission& submission, std::span<const std::shared_ptr<Recording>> recordings) {
  std::vector<VkCommandBuffer>& unused = families_[submission.family].resets;
  VkCommandBuffer commands =
      submission.resets.emplace_back(unused.empty() ? make_commands(submission.family) : take_last(unused));
  record(commands, [&] {
    for (const auto& recording : recordings) {
      for (size_t i = 0; i * kCallsPerPool < recording->timed.size(); ++i) {
        next_.CmdResetQueryPool(commands, *recording->pools[i], 0, calls_in_pool(*recording, i) * kQueriesPerCall);
      }
    }
  });
  for (const auto& recording : recordings) submission.timed.emplace_back(recording, recording->submissions);
  return commands;
}

bool GpuTimer::is_done(const Submission& submission, uint64_t patience_ns) const {
  if (patience_ns == 0) return next_.GetFenceStatus(device_, submission.fence) != VK_NOT_READY;
  return next_.WaitForFences(device_, 1, &submission.fence, VK_TRUE, patience_ns) != VK_TIMEOUT;
}

std::vector<Busy> GpuTimer::read_stamps(const Submission& submission) const {
  std::vector<Busy> times;
  for (const Stamps& stamps : submission.stamps) {
    uint64_t ticks[2] = {};
    const VkResult result = next_.GetQueryPoolResults(device_, stamps.pool, stamps.first_query, 2, sizeof ticks, ticks,
                                                      sizeof ticks[0], VK_QUERY_RESULT_64_BIT);
    if (result != VK_SUCCESS || ticks[1] < ticks[0]) return {};
    const auto begin = static_cast<uint64_t>(ticks[0] * ns_per_tick_);
    times.push_back({begin, begin + std::llround((ticks[1] - ticks[0]) * ns_per_tick_)});
  }
  return times;
}

// The queries of views that a pass did not have stay unavailable, and their places stay zero.
void GpuTimer::read_calls(const Recording& recording, const std::function<void(Usage&, uint64_t ns)>& add) const {
  std::vector<uint64_t> ticks;
  for (size_t pool = 0; pool * kCallsPerPool < recording.timed.size(); ++pool) {
    const uint32_t calls = calls_in_pool(recording, pool);
    ticks.assign(calls * kQueriesPerCall, 0);
    if (next_.GetQueryPoolResults(device_, *recording.pools[pool], 0, ticks.size(), ticks.size() * sizeof ticks[0],
                                  ticks.data(), sizeof ticks[0], VK_QUERY_RESULT_64_BIT) < VK_SUCCESS) {
      return;
    }
    for (uint32_t call = 0; call < calls; ++call) {
      const uint64_t begin = ticks[call * kQueriesPerCall];
      const uint64_t end = ticks[call * kQueriesPerCall + kQueriesPerTimestamp];
      if (begin == 0 || end < begin) continue;
      add(*recording.timed[pool * kCallsPerPool + call], std::llround((end - begin) * ns_per_tick_));
    }
  }
}

void GpuTimer::recycle(Submission& submission) {
  Family& family = families_[submission.family];
  family.stamps.insert(family.stamps.end(), submission.stamps.begin(), submission.stamps.end());
  family.resets.insert(family.resets.end(), submission.resets.begin(), submission.resets.end());
  if (submission.fence && next_.ResetFences(device_, 1, &submission.fence) == VK_SUCCESS) {
    free_fences_.push_back(submission.fence);
  }
  submission = {};
}

}  // namespace vkgraft::layer
