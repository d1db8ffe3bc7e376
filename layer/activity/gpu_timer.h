#pragma once

#include <vulkan/vk_layer.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "layer/activity/experiment.h"
#include "layer/activity/functions.h"

namespace vkgraft::layer {

// Two command buffers of the layer's own, which write a timestamp before and after the program's.
struct Stamps {
  VkQueryPool pool;
  uint32_t first_query;
  VkCommandBuffer before;
  VkCommandBuffer after;
};

// The layer's share of one call that submits. Its objects are in use until the fence is signalled.
struct Submission {
  uint32_t family = 0;
  VkFence fence = VK_NULL_HANDLE;
  std::optional<uint64_t> frame;  // If it is measured.
  std::vector<Stamps> stamps;
  std::vector<VkCommandBuffer> resets;
  // Each with its count of submissions, since the next one overwrites its timestamps.
  std::vector<std::pair<std::shared_ptr<Recording>, uint64_t>> timed;
};

// Owns the Vulkan objects that timing needs, and reuses them. It never waits for the GPU before its end.
// Functions that make objects throw std::bad_alloc when they cannot.
class GpuTimer {
 public:
  GpuTimer(VkDevice device, const ActivityFunctions& next, PFN_vkSetDeviceLoaderData set_loader_data,
           double ns_per_tick)
      : device_(device), next_(next), set_loader_data_(set_loader_data), ns_per_tick_(ns_per_tick) {}
  ~GpuTimer();
  GpuTimer(const GpuTimer&) = delete;
  GpuTimer& operator=(const GpuTimer&) = delete;

  // These may be called from any thread that records. They time one draw or dispatch.
  void begin_call(VkCommandBuffer commands, Recording& recording, Usage* usage);
  void end_call(VkCommandBuffer commands, const Recording& recording) const;

  // The caller keeps calls of the rest apart.
  void add_fence(Submission& submission);
  const Stamps& add_stamps(Submission& submission);
  // A command buffer that readies the recordings' queries. It must be submitted before them.
  VkCommandBuffer add_reset(Submission& submission, std::span<const std::shared_ptr<Recording>> recordings);

  // Also true on a lost device, where nothing will ever be done.
  bool is_done(const Submission& submission, uint64_t patience_ns) const;
  std::vector<Busy> read_stamps(const Submission& submission) const;  // Empty on failure.
  void read_calls(const Recording& recording, const std::function<void(Usage&, uint64_t ns)>& add) const;
  void recycle(Submission& submission);

 private:
  struct Family {
    VkCommandPool pool = VK_NULL_HANDLE;
    std::vector<Stamps> stamps;
    std::vector<VkCommandBuffer> resets;
  };

  VkQueryPool make_pool(uint32_t queries);
  VkCommandBuffer make_commands(uint32_t family);
  template <typename Record>
  void record(VkCommandBuffer commands, Record body) const;
  Stamps make_stamps(uint32_t family);
  std::shared_ptr<const VkQueryPool> take_call_pool();

  VkDevice device_;
  const ActivityFunctions& next_;
  PFN_vkSetDeviceLoaderData set_loader_data_;
  double ns_per_tick_;

  std::map<uint32_t, Family> families_;
  std::vector<VkFence> all_fences_;
  std::vector<VkFence> free_fences_;
  VkQueryPool stamp_pool_ = VK_NULL_HANDLE;
  uint32_t stamps_made_ = 0;

  std::mutex pools_mutex_;
  std::vector<VkQueryPool> all_pools_;
  std::vector<VkQueryPool> free_call_pools_;
};

}  // namespace vkgraft::layer
