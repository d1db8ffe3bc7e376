#pragma once

#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace vkgraft::simulator {

// Kernel objects by handle. An object can be passed around within the process as a file descriptor.
template <typename Object>
class SharedObjects {
 public:
  uint32_t add(std::shared_ptr<Object> object) {
    // libdrm indexes an array by handle, so handles stay small.
    const uint32_t handle = free_.empty() ? static_cast<uint32_t>(objects_.size()) + 1 : free_.back();
    if (!free_.empty()) free_.pop_back();
    objects_[handle] = std::move(object);
    return handle;
  }

  std::shared_ptr<Object> find(uint32_t handle) const {
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second : nullptr;
  }

  // 0 when the object has none.
  uint32_t handle_of(const Object* object) const {
    for (const auto& [handle, candidate] : objects_) {
      if (candidate.get() == object) return handle;
    }
    return 0;
  }

  bool remove(uint32_t handle) {
    if (objects_.erase(handle) == 0) return false;
    free_.push_back(handle);
    return true;
  }

  // Returns a descriptor or a negative error. Nothing reports when it is closed, so the object lives on for good.
  int export_file(uint32_t handle) {
    std::shared_ptr<Object> object = find(handle);
    if (!object) return -ENOENT;
    const int file = memfd_create("vkgraft simulator object", MFD_CLOEXEC);
    struct stat status {};
    if (file < 0 || fstat(file, &status) != 0) return -errno;
    exported_[status.st_ino] = std::move(object);
    return file;
  }

  std::shared_ptr<Object> find_exported(int file) const {
    struct stat status {};
    const auto found = fstat(file, &status) == 0 ? exported_.find(status.st_ino) : exported_.end();
    return found != exported_.end() ? found->second : nullptr;
  }

 private:
  std::map<uint32_t, std::shared_ptr<Object>> objects_;
  std::vector<uint32_t> free_;
  std::map<ino_t, std::shared_ptr<Object>> exported_;
};

}  // namespace vkgraft::simulator
