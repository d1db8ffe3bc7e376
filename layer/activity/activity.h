#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "layer/activity/gpu_timer.h"
#include "layer/activity/quick_map.h"
#include "store/background.h"
#include "store/hash.h"

namespace vkgraft::layer {

struct Device;
struct Request;

// What binding one of the program's pipelines means.
struct WatchedPipeline {
  VkPipeline twin = VK_NULL_HANDLE;  // Side B's, if the side matters.
  bool differs = false;              // In its code.
  Usage* usage = nullptr;            // Only when use is counted.
};

// One VkSubmitInfo of the program's.
struct Batch {
  std::vector<std::shared_ptr<Recording>> recordings;
  bool is_closed = false;  // No command buffers can be added to it.

  // What the layer adds. Each may be null. `reset` goes into a batch of its own, before this one.
  VkCommandBuffer reset = VK_NULL_HANDLE;
  VkCommandBuffer before = VK_NULL_HANDLE;
  VkCommandBuffer after = VK_NULL_HANDLE;
};

// What the program does with its pipelines on one device: the counts, and the A/B test. Safe for any thread.
class Activity {
 public:
  using Pipelines = QuickMap<VkPipeline, WatchedPipeline, 15>;

  Activity(const Device& device, PFN_vkSetDeviceLoaderData set_loader_data, store::RunRecord run);
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

  const ActivityFunctions next;

  void add_pipeline(VkPipeline handle, const Request& request, VkPipeline twin, bool differs);
  Pipelines& pipelines() { return pipelines_; }
  VkPipeline twin_of(VkPipeline handle);
  VkPipeline remove_pipeline(VkPipeline handle);  // Gives its twin.

  // A name may be null.
  void name_pipeline(VkPipeline handle, const char* name);
  void name_module(const store::Digest& digest, const char* name);

  Turn turn() const { return experiment_ ? experiment_->turn() : Turn{}; }
  // Null unless each draw and dispatch is to be timed.
  GpuTimer* call_timer() { return times_calls_ ? &timer_ : nullptr; }

  void add_queue(VkQueue queue, uint32_t family);

  // A call that submits goes between these two. If the submission has a fence, it must be submitted too.
  Submission begin_submission(VkQueue queue, std::span<Batch> batches);
  void end_submission(Submission submission, bool succeeded);

  void note_swapchain();
  void note_present();

 private:
  void start_experiment();
  void add_recording(const std::shared_ptr<Recording>& recording, std::vector<std::shared_ptr<Recording>>& timed);
  void prepare_batch(Batch& batch, bool measured, Submission& submission);
  store::UseRecord& touch(Usage& usage);
  void collect(uint64_t patience_ns);
  void keep_up();
  void write_uses();
  void show_progress();
  void conclude();

  const Device& device_;
  const store::RunRecord run_;
  const bool counts_;
  std::atomic<bool> times_calls_ = false;
  Pipelines::Rest pipeline_entries_;
  Pipelines pipelines_;

  std::mutex mutex_;  // For all that follows.
  std::unordered_map<uint64_t, Usage> usages_;
  std::vector<Usage*> unwritten_;
  std::vector<store::UseRecord> timed_uses_;  // For the summary.
  uint64_t next_write_ns_;
  uint64_t write_interval_ns_;
  std::unordered_map<store::Digest, std::string, store::DigestHasher> module_names_;

  std::vector<VkQueueFamilyProperties> families_;
  std::unordered_map<VkQueue, uint32_t> queues_;  // The families of those that can run shaders.
  GpuTimer timer_;
  std::deque<Submission> in_flight_;
  std::optional<Experiment> experiment_;
  std::string shown_progress_;
  bool told_of_repeats_ = false;
  std::optional<store::ExitAction> at_exit_;
};

}  // namespace vkgraft::layer
