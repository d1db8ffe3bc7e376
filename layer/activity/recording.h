#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <vector>

#include "store/activity_records.h"

namespace vkgraft::layer {

// What was submitted with one pipeline hash and is not in the log yet. It lasts as long as its device.
struct Usage {
  store::UseRecord record;
  bool is_listed = false;  // Among those that have something to write.
  bool has_own_name = false;
};

// Which block of an A/B test it is.
struct Turn {
  uint64_t block = 0;
  store::AbSide side = store::AbSide::a;
};

// What one command buffer holds. Once it has ended, only `submissions` changes.
struct Recording {
  // One binding of a pipeline.
  struct Use {
    Usage* usage;
    bool is_graphics;
    uint32_t calls = 0;
  };

  Turn turn;
  uint64_t calls = 0;  // Draws and dispatches.
  uint64_t differing_calls = 0;
  std::vector<Use> uses;  // Only when use is counted.
  std::vector<std::shared_ptr<Recording>> secondaries;

  // Only when pipelines are timed: the pipeline of each timed call, and the pools that hold the calls' timestamps.
  std::vector<Usage*> timed;
  std::vector<std::shared_ptr<const VkQueryPool>> pools;

  uint64_t submissions = 0;
};

}  // namespace vkgraft::layer
