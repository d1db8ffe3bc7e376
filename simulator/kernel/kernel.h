#pragma once

#include <mutex>
#include <optional>

#include "simulator/kernel/buffers.h"
#include "simulator/kernel/queues.h"
#include "simulator/kernel/sync_objects.h"

namespace vkgraft::simulator {

// The part of the amdgpu kernel driver that has state. Mesa's no-op device describes the GPU.
class Kernel {
 public:
  // 0 or a negative error; empty for a request that is left to the no-op device.
  std::optional<int> handle(unsigned long request, void* argument);
  // Sees what the no-op device answered.
  void observe(unsigned long request, const void* argument);
  void* map_for_host(void* address, size_t length, int flags, off64_t offset);

 private:
  std::optional<int> handle_sync(unsigned number, void* argument);
  std::optional<int> handle_device(unsigned number, void* argument);
  int submit(drm_amdgpu_cs& request);

  SyncObjects sync_;
  std::mutex mutex_;  // Guards all that follows.
  Gpu gpu_;
  Buffers buffers_{gpu_.memory};
  Queues queues_{gpu_};
  uint64_t submissions_ = 0;
};

}  // namespace vkgraft::simulator
