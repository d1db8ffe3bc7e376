#include "simulator/kernel/sync_objects.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <chrono>
#include <limits>

namespace vkgraft::simulator {
namespace {

constexpr uint32_t kMayBeUnsubmitted = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;

template <typename Request>
std::span<const uint32_t> handles_of(const Request& request) {
  return {reinterpret_cast<const uint32_t*>(request.handles), request.count_handles};
}

}  // namespace

int make_signalled_sync_file() {
  const int file = eventfd(1, EFD_CLOEXEC);
  return file >= 0 ? file : -errno;
}

int SyncObjects::create(drm_syncobj_create& request) {
  auto object = std::make_shared<Object>();
  if ((request.flags & DRM_SYNCOBJ_CREATE_SIGNALED) != 0) object->point = 0;
  const std::lock_guard lock(mutex_);
  request.handle = objects_.add(std::move(object));
  return 0;
}

int SyncObjects::destroy(const drm_syncobj_destroy& request) {
  const std::lock_guard lock(mutex_);
  return objects_.remove(request.handle) ? 0 : -EINVAL;
}

int SyncObjects::export_file(drm_syncobj_handle& request) {
  const std::lock_guard lock(mutex_);
  const bool as_sync_file = (request.flags & DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE) != 0;
  const std::shared_ptr<Object> object = objects_.find(request.handle);
  if (!object || (as_sync_file && !object->point)) return -EINVAL;
  request.fd = as_sync_file ? make_signalled_sync_file() : objects_.export_file(request.handle);
  return std::min(request.fd, 0);
}

int SyncObjects::import_file(drm_syncobj_handle& request) {
  if ((request.flags & DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE) != 0) return signal(request.handle, 0);
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Object> object = objects_.find_exported(request.fd);
  if (!object) return -EINVAL;
  request.handle = objects_.add(std::move(object));
  return 0;
}

int SyncObjects::reset(const drm_syncobj_array& request) {
  const std::lock_guard lock(mutex_);
  for (const uint32_t handle : handles_of(request)) {
    const std::shared_ptr<Object> object = objects_.find(handle);
    if (!object) return -ENOENT;
    object->point.reset();
  }
  return 0;
}

int SyncObjects::signal(uint32_t handle, uint64_t point) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Object> object = objects_.find(handle);
  if (!object) return -ENOENT;
  object->point = point == 0 ? 0 : std::max(point, object->point.value_or(0));
  changed_.notify_all();
  return 0;
}

int SyncObjects::signal(const drm_syncobj_array& request) {
  return signal(drm_syncobj_timeline_array{.handles = request.handles, .count_handles = request.count_handles});
}

int SyncObjects::signal(const drm_syncobj_timeline_array& request) {
  const auto* points = reinterpret_cast<const uint64_t*>(request.points);
  for (uint32_t i = 0; i < request.count_handles; ++i) {
    if (const int error = signal(handles_of(request)[i], points != nullptr ? points[i] : 0)) return error;
  }
  return 0;
}

int SyncObjects::query(const drm_syncobj_timeline_array& request) {
  const std::lock_guard lock(mutex_);
  for (uint32_t i = 0; i < request.count_handles; ++i) {
    const std::shared_ptr<Object> object = objects_.find(handles_of(request)[i]);
    if (!object) return -ENOENT;
    reinterpret_cast<uint64_t*>(request.points)[i] = object->point.value_or(0);
  }
  return 0;
}

int SyncObjects::transfer(const drm_syncobj_transfer& request) {
  if (const int error = await(request.src_handle, request.src_point, request.flags)) return error;
  return signal(request.dst_handle, request.dst_point);
}

int SyncObjects::await(uint32_t handle, uint64_t point, uint32_t flags) {
  uint32_t first_signalled = 0;
  return wait({&handle, 1}, &point, flags, std::numeric_limits<int64_t>::max(), first_signalled);
}

int SyncObjects::wait(drm_syncobj_wait& request) {
  return wait(handles_of(request), nullptr, request.flags, request.timeout_nsec, request.first_signaled);
}

int SyncObjects::wait(drm_syncobj_timeline_wait& request) {
  return wait(handles_of(request), reinterpret_cast<const uint64_t*>(request.points), request.flags,
              request.timeout_nsec, request.first_signaled);
}

int SyncObjects::wait(std::span<const uint32_t> handles, const uint64_t* points, uint32_t flags, int64_t deadline_ns,
                      uint32_t& first_signalled) {
  const std::chrono::steady_clock::time_point deadline{std::chrono::nanoseconds(deadline_ns)};
  const size_t needed = (flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL) != 0 ? handles.size() : 1;
  std::unique_lock lock(mutex_);
  for (;;) {
    size_t signalled = 0;
    for (size_t i = 0; i < handles.size(); ++i) {
      const std::shared_ptr<Object> object = objects_.find(handles[i]);
      if (!object) return -ENOENT;
      if (object->point && *object->point >= (points != nullptr ? points[i] : 0)) {
        if (signalled++ == 0) first_signalled = i;
      } else if ((flags & kMayBeUnsubmitted) == 0) {
        return -EINVAL;
      }
    }
    if (signalled >= needed) return 0;
    if (std::chrono::steady_clock::now() >= deadline) return -ETIME;
    changed_.wait_until(lock, deadline);
  }
}

}  // namespace vkgraft::simulator
