#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "layer/dispatch.h"

// Moving shader binaries into and out of the driver.
namespace vkgraft::layer {

// VkPipelineBinaryKHR objects, for the length of a scope.
class BinaryHandles {
 public:
  BinaryHandles(VkDevice device, const DeviceFunctions& next) : device_(device), next_(next) {}
  ~BinaryHandles();
  BinaryHandles(const BinaryHandles&) = delete;
  BinaryHandles& operator=(const BinaryHandles&) = delete;

  // Their keys are vkgraft's own, so the driver never takes one of them for a shader that it compiled.
  VkResult create_from(std::span<const std::string_view> binaries);
  // The pipeline must have been created with the capture-data flag.
  VkResult create_from(VkPipeline pipeline);

  std::span<const VkPipelineBinaryKHR> handles() const { return handles_; }

 private:
  VkResult create(const VkPipelineBinaryCreateInfoKHR& info, uint32_t count);

  VkDevice device_;
  const DeviceFunctions& next_;
  std::vector<VkPipelineBinaryKHR> handles_;
};

struct BinaryContents {
  std::string bytes;  // Empty if the driver failed.
  bool made_by_vkgraft = false;
};

BinaryContents read_binary(VkDevice device, const DeviceFunctions& next, VkPipelineBinaryKHR binary);

// The binaries of a pipeline with the capture-data flag, in the order of its stages.
std::vector<std::string> export_binaries(VkDevice device, const DeviceFunctions& next, VkPipeline pipeline);

}  // namespace vkgraft::layer
