#pragma once

#include <amdgpu_drm.h>
#include <sys/types.h>

#include <cstdint>

#include "simulator/gpu/memory.h"
#include "simulator/kernel/shared_objects.h"

namespace vkgraft::simulator {

// Buffer objects and their GPU addresses. Like the kernel's, these functions return 0 or a negative error.
class Buffers {
 public:
  explicit Buffers(Memory& memory) : memory_(memory) {}

  int create(drm_amdgpu_gem_create& request);
  int wrap_user_memory(drm_amdgpu_gem_userptr& request);
  int close(const drm_gem_close& request);
  int change_addresses(const drm_amdgpu_gem_va& request);
  int access_metadata(drm_amdgpu_gem_metadata& request);
  int query(const drm_amdgpu_gem_op& request);
  int export_file(drm_prime_handle& request);
  int import_file(drm_prime_handle& request);

  int mapping_offset(drm_amdgpu_gem_mmap& request);
  static bool is_mapping_offset(off64_t offset);
  // Like mmap.
  void* map_for_host(void* address, size_t length, int flags, off64_t offset);

 private:
  struct Buffer {
    ~Buffer();

    uint8_t* host = nullptr;
    bool owns_host = false;
    drm_amdgpu_gem_create_in description{};
    decltype(drm_amdgpu_gem_metadata::data) metadata{};
  };

  Memory& memory_;
  SharedObjects<Buffer> buffers_;
};

}  // namespace vkgraft::simulator
