#include "samples/compute/device.h"

#include <volk.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace vkgraft::compute {
namespace {

constexpr const char* kWantedExtensions[] = {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
                                             VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
                                             VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
                                             VK_KHR_SHADER_SUBGROUP_ROTATE_EXTENSION_NAME,
                                             VK_KHR_SHADER_FLOAT_CONTROLS_2_EXTENSION_NAME,
                                             VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME};

void check(VkResult result, const char* action) {
  if (result != VK_SUCCESS)
    throw std::runtime_error(std::string(action) + " failed with VkResult " + std::to_string(result));
}

std::vector<const char*> offered_extensions(VkPhysicalDevice gpu) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, all.data());
  std::vector<const char*> names;
  for (const char* wanted : kWantedExtensions) {
    for (const VkExtensionProperties& extension : all) {
      if (std::string_view(extension.extensionName) == wanted) names.push_back(wanted);
    }
  }
  return names;
}

VkDevice create_device(VkPhysicalDevice gpu, bool robust) {
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, &robustness};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomics2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, &atomics};
  VkPhysicalDeviceShaderSubgroupRotateFeatures rotate{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES,
                                                      &atomics2};
  VkPhysicalDeviceShaderFloatControls2Features controls{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES, &rotate};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR layout{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, &controls};
  VkPhysicalDeviceVulkan13Features core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &layout};
  VkPhysicalDeviceVulkan12Features core12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &core13};
  VkPhysicalDeviceVulkan11Features core11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &core12};
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core11};
  vkGetPhysicalDeviceFeatures2(gpu, &features);
  if (!robust) features.features.robustBufferAccess = robustness.robustBufferAccess2 = VK_FALSE;

  const std::vector<const char*> extensions = offered_extensions(gpu);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(gpu, &info, nullptr, &device), "creating the device");
  return device;
}

// The objects of one dispatch.
class Launch {
 public:
  Launch(VkPhysicalDevice gpu, VkDevice device, const Dispatch& dispatch)
      : gpu_(gpu), device_(device), dispatch_(dispatch) {}
  ~Launch() {
    for (; !releases_.empty(); releases_.pop_back()) releases_.back()();
  }

  // Returns the buffer's mapped contents.
  uint32_t* add_buffer(const std::vector<uint32_t>& contents) {
    const auto binding = static_cast<uint32_t>(buffers_.size());
    VkBuffer buffer = create(vkCreateBuffer, vkDestroyBuffer,
                             {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                              .size = contents.size() * sizeof(uint32_t),
                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                       VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
    VkDeviceMemory memory = allocate_for(buffer);
    void* mapped = nullptr;
    check(vkBindBufferMemory(device_, buffer, memory, 0), "binding memory");
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory");
    std::copy(contents.begin(), contents.end(), static_cast<uint32_t*>(mapped));

    const bool is_uniform = (dispatch_.uniform_bindings >> binding & 1) != 0;
    buffers_.push_back({buffer, 0, VK_WHOLE_SIZE});
    bindings_.push_back({binding, is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                         VK_SHADER_STAGE_COMPUTE_BIT});
    if ((dispatch_.pushed_addresses >> binding & 1) != 0) {
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
      const VkDeviceAddress address = vkGetBufferDeviceAddress(device_, &info);
      pushed_.insert(pushed_.end(), {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)});
    }
    return static_cast<uint32_t*>(mapped);
  }

  void run() {
    pushed_.insert(pushed_.end(), dispatch_.push_constants.begin(), dispatch_.push_constants.end());
    VkDescriptorSetLayout set_layout = create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                              {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<uint32_t>(bindings_.size()),
                                               .pBindings = bindings_.data()});
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, static_cast<uint32_t>(pushed_.size() * 4)};
    VkPipelineLayout layout = create(
        vkCreatePipelineLayout, vkDestroyPipelineLayout,
        {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, pushed_.empty() ? 0u : 1u, &range});
    VkDescriptorSet set = make_set(set_layout);
    VkCommandBuffer commands = begin_commands();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(layout));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
    if (!pushed_.empty()) vkCmdPushConstants(commands, layout, range.stageFlags, 0, range.size, pushed_.data());
    vkCmdDispatch(commands, dispatch_.groups[0], dispatch_.groups[1], dispatch_.groups[2]);
    submit(commands);
  }

 private:
  template <typename Info, typename Object>
  Object create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*),
                void (*destroy)(VkDevice, Object, const VkAllocationCallbacks*), const Info& info) {
    Object object{};
    check(make(device_, &info, nullptr, &object), "creating an object");
    releases_.emplace_back([=, this] { destroy(device_, object, nullptr); });
    return object;
  }

  VkDeviceMemory allocate_for(VkBuffer buffer) {
    constexpr VkMemoryPropertyFlags kWanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu_, &memory);
    // Vulkan promises every buffer such a type.
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & kWanted) != kWanted)
      ++type;
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    return create(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
  }

  VkDescriptorSet make_set(VkDescriptorSetLayout layout) {
    const auto count = static_cast<uint32_t>(bindings_.size());
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}};
    VkDescriptorPool pool = create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                   {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 2, sizes});
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    check(vkAllocateDescriptorSets(device_, &info, &set), "allocating a descriptor set");
    for (uint32_t i = 0; i < count; ++i) {
      const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       nullptr,
                                       set,
                                       i,
                                       0,
                                       1,
                                       bindings_[i].descriptorType,
                                       nullptr,
                                       &buffers_[i]};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
    return set;
  }

  bool offers_subgroup_size() const {
    VkPhysicalDeviceVulkan13Properties core13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &core13};
    vkGetPhysicalDeviceProperties2(gpu_, &properties);
    return dispatch_.subgroup_size >= core13.minSubgroupSize && dispatch_.subgroup_size <= core13.maxSubgroupSize;
  }

  VkPipeline make_pipeline(VkPipelineLayout layout) {
    VkShaderModule module = create(vkCreateShaderModule, vkDestroyShaderModule,
                                   {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                    dispatch_.spirv.size_bytes(), dispatch_.spirv.data()});
    std::vector<VkSpecializationMapEntry> entries(dispatch_.specialisation.size());
    for (uint32_t id = 0; id < entries.size(); ++id) entries[id] = {id, id * 4, 4};
    const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(),
                                         dispatch_.specialisation.size_bytes(), dispatch_.specialisation.data()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, dispatch_.subgroup_size};
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, offers_subgroup_size() ? &size : nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &constants},
        .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "creating the pipeline");
    releases_.emplace_back([=, this] { vkDestroyPipeline(device_, pipeline, nullptr); });
    return pipeline;
  }

  VkCommandBuffer begin_commands() {
    VkCommandPool pool =
        create(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(device_, &info, &commands), "allocating a command buffer");
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin), "recording");
    return commands;
  }

  void submit(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands), "recording");
    VkQueue queue = VK_NULL_HANDLE;
    vkGetDeviceQueue(device_, 0, 0, &queue);
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE), "submitting");
    check(vkQueueWaitIdle(queue), "waiting");
  }

  VkPhysicalDevice gpu_;
  VkDevice device_;
  const Dispatch& dispatch_;
  std::vector<VkDescriptorBufferInfo> buffers_;
  std::vector<VkDescriptorSetLayoutBinding> bindings_;
  std::vector<uint32_t> pushed_;
  std::vector<std::function<void()>> releases_;
};

}  // namespace

struct Device::State {
  ~State() {
    if (device != VK_NULL_HANDLE) vkDestroyDevice(device, nullptr);
    if (instance != VK_NULL_HANDLE) vkDestroyInstance(instance, nullptr);
  }

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice gpu = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
};

Device::Device(bool robust) : state_(std::make_unique<State>()) {
  check(volkInitialize(), "loading Vulkan");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  check(vkCreateInstance(&info, nullptr, &state_->instance), "creating the instance");
  volkLoadInstance(state_->instance);
  uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(state_->instance, &count, &state_->gpu) < 0 || count == 0) {
    throw std::runtime_error("there is no GPU");
  }
  state_->device = create_device(state_->gpu, robust);
}

Device::~Device() = default;

std::string Device::name() const {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(state_->gpu, &properties);
  return properties.deviceName;
}

void Device::run(const Dispatch& dispatch, std::vector<std::vector<uint32_t>>& buffers) {
  Launch launch(state_->gpu, state_->device, dispatch);
  std::vector<const uint32_t*> mapped(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) mapped[i] = launch.add_buffer(buffers[i]);
  launch.run();
  for (size_t i = 0; i < buffers.size(); ++i) std::copy_n(mapped[i], buffers[i].size(), buffers[i].begin());
}

}  // namespace vkgraft::compute
