#pragma once

#include <volk.h>

#include <memory>
#include <string>

#include "store/observer.h"
#include "tools/foz/records.h"

namespace vkgraft::tools {

// Throws Error unless the call succeeded.
void check(VkResult result, const char* call);

// An instance like that of the program that wrote an archive, and the GPU to use. The environment at its creation
// decides whether its devices have the layer.
class Instance {
 public:
  explicit Instance(const foz::Application& application);

  VkPhysicalDevice gpu() const { return gpu_; }
  // One whose queues can draw and compute.
  uint32_t queue_family() const { return queue_family_; }

 private:
  struct Destroyer {
    void operator()(VkInstance instance) const { vkDestroyInstance(instance, nullptr); }
  };

  void choose_gpu();

  std::unique_ptr<VkInstance_T, Destroyer> instance_;
  VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
  uint32_t queue_family_ = 0;
};

// A device with one queue. Features that the archive records are as it says; every other feature that a pipeline could
// need is on.
class Device {
 public:
  Device(const Instance& instance, const foz::Application& application);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkDevice handle() const { return device_; }
  VkPhysicalDevice gpu() const { return instance_.gpu(); }
  uint32_t queue_family() const { return instance_.queue_family(); }
  // Null if the layer is not loaded.
  store::ObserveFunction observe() const { return observe_; }

 private:
  const Instance& instance_;
  VkDevice device_ = VK_NULL_HANDLE;
  store::ObserveFunction observe_ = nullptr;
};

// The structure of this type in a pNext chain, or null.
template <class T>
const T* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link && link->sType != type) link = link->pNext;
  return reinterpret_cast<const T*>(link);
}

// Runs one of Vulkan's two-call enumerations.
template <class T, class Function, class... Arguments>
std::vector<T> enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<T> items(count);
  function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace vkgraft::tools
