#pragma once

#include <volk.h>

#include <memory>
#include <vector>

#include "tools/foz/archive.h"

// An archive's entries as Vulkan's own create-info structures.
namespace vkgraft::tools::foz {

// Gives the handle of each object that a record names.
class Resolver {
 public:
  virtual ~Resolver() = default;
  virtual void* resolve(Key key) = 0;
  // An archive stores a sampler's conversion in the sampler's own chain.
  virtual VkSamplerYcbcrConversion create(const VkSamplerYcbcrConversionCreateInfo& info) = 0;
};

// A structure, with everything that it points to.
class Record {
 public:
  VkStructureType type() const { return static_cast<const VkBaseInStructure*>(root_)->sType; }

  template <class T>
  T& as() const {
    return *static_cast<T*>(root_);
  }

  // Zeroed memory that lasts as long as the record. The first block is the structure itself.
  void* allocate(size_t size);

 private:
  std::vector<std::unique_ptr<char[]>> blocks_;
  void* root_ = nullptr;
};

// These throw Unavailable for a structure that vkgraft does not know, and Error for a damaged entry.
Record read_object(const Archive& archive, Key key, Resolver& resolver);  // A sampler, layout or render pass.
Record read_pipeline(const Archive& archive, Key key, Resolver& resolver);

struct Application {
  Record info;      // VkApplicationInfo
  Record features;  // VkPhysicalDeviceFeatures2, with only the features that Fossilize records.
};

// A zero hash gives the defaults for an archive with no application record.
Application read_application(const Archive& archive, Hash hash);

struct ApplicationPipelines {
  Hash application = 0;
  std::vector<Key> pipelines;
};

// Each pipeline of the archive once, under the first application that created it.
std::vector<ApplicationPipelines> pipelines_by_application(const Archive& archive);

}  // namespace vkgraft::tools::foz
