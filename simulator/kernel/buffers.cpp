#include "simulator/kernel/buffers.h"

#include <sys/mman.h>
#include <unistd.h>

namespace vkgraft::simulator {
namespace {

constexpr uint64_t kPageSize = 4096;
// A mapping offset is this bit, which no real file offset has, and the handle as a page number.
constexpr uint64_t kMappingTag = uint64_t{1} << 62;

}  // namespace

Buffers::Buffer::~Buffer() {
  if (owns_host) munmap(host, description.bo_size);
}

int Buffers::create(drm_amdgpu_gem_create& request) {
  auto buffer = std::make_shared<Buffer>();
  buffer->description = request.in;
  buffer->description.bo_size = (request.in.bo_size + kPageSize - 1) / kPageSize * kPageSize;
  // Shared, so that the program's mappings can alias it. The pages are freed with the last mapping.
  void* host = mmap(nullptr, buffer->description.bo_size, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (host == MAP_FAILED) return -ENOMEM;
  buffer->host = static_cast<uint8_t*>(host);
  buffer->owns_host = true;
  request.out = {.handle = buffers_.add(std::move(buffer))};
  return 0;
}

int Buffers::wrap_user_memory(drm_amdgpu_gem_userptr& request) {
  if ((request.addr | request.size) % kPageSize != 0) return -EINVAL;
  auto buffer = std::make_shared<Buffer>();
  buffer->host = reinterpret_cast<uint8_t*>(request.addr);
  buffer->description = {.bo_size = request.size, .alignment = kPageSize, .domains = AMDGPU_GEM_DOMAIN_GTT};
  request.handle = buffers_.add(std::move(buffer));
  return 0;
}

int Buffers::close(const drm_gem_close& request) {
  const std::shared_ptr<Buffer> buffer = buffers_.find(request.handle);
  if (!buffers_.remove(request.handle)) return -EINVAL;
  if (buffer.use_count() > 1) memory_.unmap_all_of(buffer.get());
  return 0;
}

int Buffers::change_addresses(const drm_amdgpu_gem_va& request) {
  if (request.operation == AMDGPU_VA_OP_UNMAP || request.operation == AMDGPU_VA_OP_CLEAR) {
    memory_.unmap(request.va_address, request.map_size);
    return 0;
  }
  Memory::Mapping mapping{.address = request.va_address, .size = request.map_size};
  if (mapping.size == 0) return -EINVAL;
  if ((request.flags & AMDGPU_VM_PAGE_PRT) != 0) {
    memory_.map(mapping, nullptr);
    return 0;
  }
  std::shared_ptr<Buffer> buffer = buffers_.find(request.handle);
  if (!buffer) return -ENOENT;
  const uint64_t size = buffer->description.bo_size;
  if (request.offset_in_bo > size || request.map_size > size - request.offset_in_bo) return -EINVAL;
  mapping.host = buffer->host + request.offset_in_bo;
  mapping.writable = (request.flags & AMDGPU_VM_PAGE_WRITEABLE) != 0;
  memory_.map(mapping, std::move(buffer));
  return 0;
}

int Buffers::access_metadata(drm_amdgpu_gem_metadata& request) {
  const std::shared_ptr<Buffer> buffer = buffers_.find(request.handle);
  if (!buffer) return -ENOENT;
  if (request.op == AMDGPU_GEM_METADATA_OP_SET_METADATA) {
    buffer->metadata = request.data;
  } else {
    request.data = buffer->metadata;
  }
  return 0;
}

int Buffers::query(const drm_amdgpu_gem_op& request) {
  const std::shared_ptr<Buffer> buffer = buffers_.find(request.handle);
  if (!buffer) return -ENOENT;
  if (request.op == AMDGPU_GEM_OP_GET_GEM_CREATE_INFO) {
    *reinterpret_cast<drm_amdgpu_gem_create_in*>(request.value) = buffer->description;
  }
  return 0;
}

int Buffers::export_file(drm_prime_handle& request) {
  const int file = buffers_.export_file(request.handle);
  if (file < 0) return file;
  request.fd = file;
  // Importers learn the size by seeking to the end.
  return ftruncate(file, static_cast<off_t>(buffers_.find(request.handle)->description.bo_size)) == 0 ? 0 : -errno;
}

int Buffers::import_file(drm_prime_handle& request) {
  std::shared_ptr<Buffer> buffer = buffers_.find_exported(request.fd);
  if (!buffer) return -EINVAL;
  request.handle = buffers_.handle_of(buffer.get());
  if (request.handle == 0) request.handle = buffers_.add(std::move(buffer));
  return 0;
}

int Buffers::mapping_offset(drm_amdgpu_gem_mmap& request) {
  const uint32_t handle = request.in.handle;
  if (!buffers_.find(handle)) return -ENOENT;
  request.out.addr_ptr = kMappingTag | handle * kPageSize;
  return 0;
}

bool Buffers::is_mapping_offset(off64_t offset) { return offset > 0 && (offset & kMappingTag) != 0; }

void* Buffers::map_for_host(void* address, size_t length, int flags, off64_t offset) {
  const std::shared_ptr<Buffer> buffer = buffers_.find((offset & ~kMappingTag) / kPageSize);
  if (!buffer || !buffer->owns_host || length > buffer->description.bo_size) {
    errno = EINVAL;
    return MAP_FAILED;
  }
  // With an old size of zero, mremap makes a second mapping of the same pages.
  if ((flags & MAP_FIXED) != 0) return mremap(buffer->host, 0, length, MREMAP_MAYMOVE | MREMAP_FIXED, address);
  return mremap(buffer->host, 0, length, MREMAP_MAYMOVE);
}

}  // namespace vkgraft::simulator
