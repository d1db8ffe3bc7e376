#pragma once

#include <drm.h>

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "simulator/kernel/shared_objects.h"

namespace vkgraft::simulator {

// A new sync file, or a negative error.
int make_signalled_sync_file();

// Binary and timeline sync objects. A submission is complete when its call returns, so every fence that exists
// is signalled, and to wait is to wait for another thread. Functions return 0 or a negative error.
class SyncObjects {
 public:
  int create(drm_syncobj_create& request);
  int destroy(const drm_syncobj_destroy& request);
  int export_file(drm_syncobj_handle& request);
  int import_file(drm_syncobj_handle& request);
  int reset(const drm_syncobj_array& request);
  int signal(const drm_syncobj_array& request);
  int signal(const drm_syncobj_timeline_array& request);
  int query(const drm_syncobj_timeline_array& request);
  int transfer(const drm_syncobj_transfer& request);
  int wait(drm_syncobj_wait& request);
  int wait(drm_syncobj_timeline_wait& request);

  // Point 0 stands for the binary state.
  int signal(uint32_t handle, uint64_t point);
  // Of a submission. `flags` are those of a wait.
  int await(uint32_t handle, uint64_t point, uint32_t flags);

 private:
  struct Object {
    std::optional<uint64_t> point;  // Empty while it holds no fence.
  };

  int wait(std::span<const uint32_t> handles, const uint64_t* points, uint32_t flags, int64_t deadline_ns,
           uint32_t& first_signalled);

  std::mutex mutex_;
  std::condition_variable changed_;
  SharedObjects<Object> objects_;
};

}  // namespace vkgraft::simulator
