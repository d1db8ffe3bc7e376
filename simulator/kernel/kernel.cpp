#include "simulator/kernel/kernel.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace vkgraft::simulator {
namespace {

// The size in a request's code depends on the version of the caller's headers.
constexpr unsigned number_of(unsigned long request) { return _IOC_NR(request); }

template <typename Request>
Request& as(void* argument) {
  return *static_cast<Request*>(argument);
}

template <typename Element>
std::span<const Element> elements_of(const drm_amdgpu_cs_chunk& chunk) {
  return {reinterpret_cast<const Element*>(chunk.chunk_data), size_t{chunk.length_dw} * 4 / sizeof(Element)};
}

struct Submission {
  std::vector<drm_amdgpu_cs_chunk_ib> buffers;
  std::vector<drm_amdgpu_cs_chunk_syncobj> waits, signals;
};

Submission read_submission(const drm_amdgpu_cs_in& request) {
  Submission submission;
  for (const uint64_t pointer : std::span(reinterpret_cast<const uint64_t*>(request.chunks), request.num_chunks)) {
    const auto& chunk = *reinterpret_cast<const drm_amdgpu_cs_chunk*>(pointer);
    const uint32_t id = chunk.chunk_id;
    const bool is_wait = id == AMDGPU_CHUNK_ID_SYNCOBJ_IN || id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT;
    auto& points = is_wait ? submission.waits : submission.signals;
    if (id == AMDGPU_CHUNK_ID_IB) {
      submission.buffers.push_back(elements_of<drm_amdgpu_cs_chunk_ib>(chunk).front());
    } else if (id == AMDGPU_CHUNK_ID_SYNCOBJ_IN || id == AMDGPU_CHUNK_ID_SYNCOBJ_OUT) {
      for (const auto& binary : elements_of<drm_amdgpu_cs_chunk_sem>(chunk)) points.push_back({binary.handle});
    } else if (id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT || id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL) {
      for (const auto& point : elements_of<drm_amdgpu_cs_chunk_syncobj>(chunk)) points.push_back(point);
    }
  }
  return submission;
}

DeviceInfo describe(const drm_amdgpu_info_device& device) {
  constexpr uint64_t kConformantTruncation = 8;  // Newer than some systems' headers.
  uint32_t min_compute_units = device.num_cu_per_sh;
  for (const auto& engine : device.cu_bitmap) {
    for (const uint32_t array : engine) {
      if (array != 0) min_compute_units = std::min<uint32_t>(min_compute_units, std::popcount(array));
    }
  }
  return {
      .chip = find_chip(device.family, device.external_rev),
      .render_backends = device.num_rb_pipes,
      .enabled_render_backends_mask = device.enabled_rb_pipes_mask,
      .shader_engines = device.num_shader_engines,
      .compute_units = device.cu_active_number,
      .min_compute_units_per_array = min_compute_units,
      .engine_clock_khz = static_cast<uint32_t>(device.max_engine_clock),
      .timestamp_khz = device.gpu_counter_freq,
      .truncates_conformantly = (device.ids_flags & kConformantTruncation) != 0,
  };
}

}  // namespace

std::optional<int> Kernel::handle(unsigned long request, void* argument) {
  const unsigned number = number_of(request);
  if (number == number_of(DRM_IOCTL_AMDGPU_CS)) return submit(as<drm_amdgpu_cs>(argument));
  if (const std::optional<int> result = handle_sync(number, argument)) return result;
  return handle_device(number, argument);
}

std::optional<int> Kernel::handle_sync(unsigned number, void* argument) {
  switch (number) {
    case number_of(DRM_IOCTL_SYNCOBJ_CREATE): return sync_.create(as<drm_syncobj_create>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_DESTROY): return sync_.destroy(as<drm_syncobj_destroy>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): return sync_.export_file(as<drm_syncobj_handle>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): return sync_.import_file(as<drm_syncobj_handle>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_RESET): return sync_.reset(as<drm_syncobj_array>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_SIGNAL): return sync_.signal(as<drm_syncobj_array>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL): return sync_.signal(as<drm_syncobj_timeline_array>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_QUERY): return sync_.query(as<drm_syncobj_timeline_array>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_TRANSFER): return sync_.transfer(as<drm_syncobj_transfer>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_WAIT): return sync_.wait(as<drm_syncobj_wait>(argument));
    case number_of(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): return sync_.wait(as<drm_syncobj_timeline_wait>(argument));
    default: return std::nullopt;
  }
}

std::optional<int> Kernel::handle_device(unsigned number, void* argument) {
  const std::lock_guard lock(mutex_);
  switch (number) {
    case number_of(DRM_IOCTL_AMDGPU_GEM_CREATE): return buffers_.create(as<drm_amdgpu_gem_create>(argument));
    case number_of(DRM_IOCTL_AMDGPU_GEM_USERPTR):
      return buffers_.wrap_user_memory(as<drm_amdgpu_gem_userptr>(argument));
    case number_of(DRM_IOCTL_AMDGPU_GEM_MMAP): return buffers_.mapping_offset(as<drm_amdgpu_gem_mmap>(argument));
    case number_of(DRM_IOCTL_AMDGPU_GEM_VA): return buffers_.change_addresses(as<drm_amdgpu_gem_va>(argument));
    case number_of(DRM_IOCTL_AMDGPU_GEM_METADATA):
      return buffers_.access_metadata(as<drm_amdgpu_gem_metadata>(argument));
    case number_of(DRM_IOCTL_AMDGPU_GEM_OP): return buffers_.query(as<drm_amdgpu_gem_op>(argument));
    case number_of(DRM_IOCTL_GEM_CLOSE): return buffers_.close(as<drm_gem_close>(argument));
    case number_of(DRM_IOCTL_PRIME_HANDLE_TO_FD): return buffers_.export_file(as<drm_prime_handle>(argument));
    case number_of(DRM_IOCTL_PRIME_FD_TO_HANDLE): return buffers_.import_file(as<drm_prime_handle>(argument));
    // The no-op device also refuses this one, but with a message.
    case number_of(DRM_IOCTL_GET_CAP):
      return as<drm_get_cap>(argument).capability == DRM_CAP_ADDFB2_MODIFIERS ? std::optional(-EINVAL) : std::nullopt;
    // Nothing is ever busy.
    case number_of(DRM_IOCTL_AMDGPU_GEM_WAIT_IDLE): as<drm_amdgpu_gem_wait_idle>(argument).out = {}; return 0;
    case number_of(DRM_IOCTL_AMDGPU_WAIT_CS): as<drm_amdgpu_wait_cs>(argument).out = {}; return 0;
    case number_of(DRM_IOCTL_AMDGPU_INFO): {
      const auto& info = as<drm_amdgpu_info>(argument);
      if (info.query != AMDGPU_INFO_TIMESTAMP) return std::nullopt;
      *reinterpret_cast<uint64_t*>(info.return_pointer) = modelled_timestamp(gpu_);
      return 0;
    }
    default: return std::nullopt;
  }
}

void Kernel::observe(unsigned long request, const void* argument) {
  if (number_of(request) != number_of(DRM_IOCTL_AMDGPU_INFO)) return;
  const auto& info = *static_cast<const drm_amdgpu_info*>(argument);
  if (info.query != AMDGPU_INFO_DEV_INFO) return;
  const std::lock_guard lock(mutex_);
  gpu_.device = describe(*reinterpret_cast<const drm_amdgpu_info_device*>(info.return_pointer));
}

void* Kernel::map_for_host(void* address, size_t length, int flags, off64_t offset) {
  const std::lock_guard lock(mutex_);
  return buffers_.map_for_host(address, length, flags, offset);
}

int Kernel::submit(drm_amdgpu_cs& request) {
  const Submission submission = read_submission(request.in);
  for (const auto& wait : submission.waits) {
    if (const int error = sync_.await(wait.handle, wait.point, wait.flags)) return error;
  }
  {
    const std::lock_guard lock(mutex_);
    queues_.run(submission.buffers);
    request.out.handle = ++submissions_;
  }
  for (const auto& signal : submission.signals) {
    if (const int error = sync_.signal(signal.handle, signal.point)) return error;
  }
  return 0;
}

}  // namespace vkgraft::simulator
