#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "store/records.h"
#include "tools/foz/records.h"
#include "tools/replay/device.h"

namespace vkgraft::tools {

// A Vulkan object made from an archive's entry. It keeps alive the objects that it names.
struct Object {
  Object(VkDevice owner, foz::Key entry) : device(owner), key(entry) {}
  ~Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  // The object with this handle among those that it names, directly or through others.
  const Object& find(const void* named) const;

  VkDevice device;
  foz::Key key;
  void* handle = nullptr;
  foz::Record record;          // Not for a module.
  std::vector<uint32_t> code;  // For a module: as the archive has it.
  std::vector<std::shared_ptr<const Object>> parts;
  std::vector<VkSamplerYcbcrConversion> conversions;

  // A pipeline's time inside Vulkan, with that of the modules and layouts first made for it, but not its libraries'.
  uint64_t cpu_ns = 0;
  uint64_t wall_ns = 0;
  std::optional<store::PipelineRecord> logged;  // Absent without the layer.
};

// Changes to what the archive says, made just before each object is created.
struct ReplayEdits {
  void (*module)(std::vector<uint32_t>& code) = nullptr;
  void (*graphics_pipeline)(VkGraphicsPipelineCreateInfo& info) = nullptr;
  void (*render_pass)(const foz::Record& record) = nullptr;
  bool keep_code = false;  // Otherwise Object::code is emptied once the module exists.
};

// Creates an archive's pipelines on one device, and on demand what they name. Safe to use from many threads.
class Replayer {
 public:
  Replayer(const foz::Archive& archive, const Device& device, ReplayEdits edits = {})
      : archive_(archive), device_(device), edits_(edits) {}

  // Throws Unavailable or Error. A library is created once, and kept for the pipelines that link it.
  std::shared_ptr<const Object> pipeline(foz::Key key) { return pipeline(key, 0); }

 private:
  class Parts;
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const Object> object;
  };

  std::shared_ptr<const Object> pipeline(foz::Key key, unsigned depth);
  std::shared_ptr<const Object> part(foz::Key key, Object& pipeline);
  Slot& slot(foz::Key key);
  void create_module(Object& module, Object& pipeline) const;
  void create_part(Object& part, Object& pipeline) const;
  void create_pipeline(Object& pipeline) const;

  const foz::Archive& archive_;
  const Device& device_;
  ReplayEdits edits_;
  std::mutex mutex_;
  std::map<foz::Key, Slot> slots_;
  size_t kept_module_bytes_ = 0;
};

// The flags of a pipeline's record, from whichever structure holds them.
VkPipelineCreateFlags2 pipeline_flags(const Object& pipeline);

// Why the first of a pipeline's modules that is not valid SPIR-V is not; empty if all are. Slow, so asked only after
// a failure.
std::string find_invalid_module(const foz::Archive& archive, foz::Key pipeline);

}  // namespace vkgraft::tools
