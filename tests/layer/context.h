#pragma once

#include <gtest/gtest.h>
#include <volk.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/observer.h"
#include "store/records.h"
#include "tests/support/files.h"

namespace vkgraft::test {

using Variables = std::map<std::string, std::string>;
using Words = std::vector<uint32_t>;

// When set, each Context has the validation layer, and fails the test on its errors.
inline constexpr const char* kValidateVariable = "TEST_WITH_VALIDATION";

struct Setup {
  // They hold for the Context's life. The log and the cache are off unless named here.
  Variables variables;
  // From 1.3 on, the device gets the extensions that DXVK, vkd3d-proton and Zink use.
  uint32_t api_version = VK_API_VERSION_1_3;
  std::vector<const char*> more_extensions;
  const char* application = "test";
  const VkAllocationCallbacks* device_allocator = nullptr;
};

// The variables that select tests/layer/stand_in/compiler.cpp.
Variables stand_in(const std::string& behaviour);

// A file of tests/layer/shaders.
Words shader(const std::string& name);

void check(VkResult result);

struct Buffer {
  VkBuffer handle;
  uint32_t* words;
  VkDeviceAddress address;  // From Vulkan 1.3 on.
};

struct Picture {
  static constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
  static constexpr uint32_t kSize = 4;
  VkImageView view;
  const uint32_t* pixels;
};

// An instance and a device under the layer. It owns what it makes, and hears of the pipelines of its thread.
class Context {
 public:
  explicit Context(const Setup& setup = {});
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &handle));
    cleanups_.emplace_back([this, destroy, handle] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkShaderModule module(const Words& words);
  VkDescriptorSetLayout set_layout(const std::vector<VkDescriptorSetLayoutBinding>& bindings,
                                   VkDescriptorSetLayoutCreateFlags flags = 0, const void* chain = nullptr);
  // With four bytes of push constants.
  VkPipelineLayout layout(const std::vector<VkDescriptorSetLayout>& sets, VkPipelineLayoutCreateFlags flags = 0);
  VkDescriptorSet set(VkDescriptorSetLayout layout);
  Buffer buffer();    // 4 KiB of zeros, for any use.
  Picture picture();  // In the general layout.

  // They throw on an error, and give null for "compile required".
  VkPipeline pipeline(const VkComputePipelineCreateInfo& info);
  VkPipeline pipeline(const VkGraphicsPipelineCreateInfo& info);
  VkPipeline adopt(VkPipeline pipeline);
  size_t owned() const { return cleanups_.size(); }
  void destroy_last(size_t count);  // Of the objects that it owns.
  void destroy_before_last(size_t count);

  // Creates a plain second device and destroys it, which waits for the instance's cache and log.
  VkResult try_another_device(const void* chain = nullptr) const;

  void submit(const std::function<void(VkCommandBuffer)>& record);

  bool lists_extension(std::string_view name) const;
  void listen();  // Takes over from another Context of this thread.
  const store::PipelineRecord& last() const { return records.at(records.size() - 1); }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice gpu = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  std::vector<store::PipelineRecord> records;

  // One storage buffer at binding 0 of set 0.
  VkDescriptorSetLayout standard_set = VK_NULL_HANDLE;
  VkPipelineLayout standard_layout = VK_NULL_HANDLE;

 private:
  void create_instance(const Setup& setup);
  void create_device(const Setup& setup);
  void* bind_memory(const VkMemoryRequirements& needs, const std::function<VkResult(VkDeviceMemory)>& bind);

  bool modern_;
  std::map<std::string, std::optional<std::string>> variables_before_;
  std::vector<std::function<void()>> cleanups_;
  store::Observer observer_;
};

testing::AssertionResult is_ours(const store::PipelineRecord& record, store::Source source = store::Source::compiled);
testing::AssertionResult fell_back(const store::PipelineRecord& record, std::string_view part_of_reason);

}  // namespace vkgraft::test
