#include "layer/driver/binaries.h"

#include <cstring>

#include "store/hash.h"

namespace vkgraft::layer {
namespace {

// A key is the binary's digest, then this. The driver shows a key's first bytes as the pipeline's hash.
constexpr std::string_view kKeyTag = "made by vkgraft.";
static_assert(sizeof(store::Digest) + kKeyTag.size() == VK_MAX_PIPELINE_BINARY_KEY_SIZE_KHR);

VkPipelineBinaryKeyKHR private_key(std::string_view binary) {
  VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR, nullptr, VK_MAX_PIPELINE_BINARY_KEY_SIZE_KHR};
  const store::Digest digest = store::digest_of(binary.data(), binary.size());
  std::memcpy(key.key, &digest, sizeof digest);
  std::memcpy(key.key + sizeof digest, kKeyTag.data(), kKeyTag.size());
  return key;
}

}  // namespace

BinaryHandles::~BinaryHandles() {
  for (VkPipelineBinaryKHR binary : handles_) next_.DestroyPipelineBinaryKHR(device_, binary, nullptr);
}

VkResult BinaryHandles::create(const VkPipelineBinaryCreateInfoKHR& info, uint32_t count) {
  handles_.resize(count);
  VkPipelineBinaryHandlesInfoKHR created{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR, nullptr, count,
                                         handles_.data()};
  return next_.CreatePipelineBinariesKHR(device_, &info, nullptr, &created);
}

VkResult BinaryHandles::create_from(std::span<const std::string_view> binaries) {
  std::vector<VkPipelineBinaryKeyKHR> keys;
  std::vector<VkPipelineBinaryDataKHR> data;
  for (const std::string_view binary : binaries) {
    keys.push_back(private_key(binary));
    data.push_back({binary.size(), const_cast<char*>(binary.data())});
  }
  const VkPipelineBinaryKeysAndDataKHR contents{static_cast<uint32_t>(keys.size()), keys.data(), data.data()};
  return create({.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR, .pKeysAndDataInfo = &contents},
                keys.size());
}

VkResult BinaryHandles::create_from(VkPipeline pipeline) {
  const VkPipelineBinaryCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR,
                                           .pipeline = pipeline};
  VkPipelineBinaryHandlesInfoKHR counted{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR};
  const VkResult result = next_.CreatePipelineBinariesKHR(device_, &info, nullptr, &counted);
  return result == VK_SUCCESS && counted.pipelineBinaryCount > 0 ? create(info, counted.pipelineBinaryCount) : result;
}

BinaryContents read_binary(VkDevice device, const DeviceFunctions& next, VkPipelineBinaryKHR binary) {
  const VkPipelineBinaryDataInfoKHR info{VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR, nullptr, binary};
  VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
  size_t size = 0;
  if (next.GetPipelineBinaryDataKHR(device, &info, &key, &size, nullptr) != VK_SUCCESS) return {};
  std::string bytes(size, '\0');
  if (next.GetPipelineBinaryDataKHR(device, &info, &key, &size, bytes.data()) != VK_SUCCESS) return {};
  return {std::move(bytes), std::memcmp(key.key + sizeof(store::Digest), kKeyTag.data(), kKeyTag.size()) == 0};
}

std::vector<std::string> export_binaries(VkDevice device, const DeviceFunctions& next, VkPipeline pipeline) {
  std::vector<std::string> binaries;
  BinaryHandles exported(device, next);
  if (exported.create_from(pipeline) != VK_SUCCESS) return binaries;
  for (VkPipelineBinaryKHR binary : exported.handles()) binaries.push_back(read_binary(device, next, binary).bytes);
  return binaries;
}

}  // namespace vkgraft::layer
