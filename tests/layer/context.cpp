#include "tests/layer/context.h"

#include <algorithm>
#include <cstring>

#include "store/log_reader.h"
#include "tests/support/paths.h"

namespace vkgraft::test {
namespace {

constexpr VkDeviceSize kBufferSize = 4096;

constexpr const char* kModernExtensions[] = {
    VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,         VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
    VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME, VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME,
    VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
    VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME,        VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME,
    VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME};

// The feature structs of the extensions that tests enable.
constexpr std::pair<std::string_view, VkStructureType> kFeatureStructs[] = {
    {VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT},
    {VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT},
    {VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT},
    {VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT},
    {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR},
    {VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT},
    {VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT},
    {VK_KHR_MAINTENANCE_5_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES},
    {VK_KHR_PIPELINE_BINARY_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR},
    {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR}};

// Room for any feature struct.
struct AnyFeatures {
  VkStructureType type;
  void* next;
  VkBool32 features[64];
};

VkBool32 fail_test(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

testing::AssertionResult judge(bool holds, const store::PipelineRecord& record) {
  return testing::AssertionResult(holds) << store::to_json_line(record);
}

}  // namespace

Variables stand_in(const std::string& behaviour) {
  return {{"VKGRAFT_COMPILER", build_dir() + "/tests/layer/libstand_in_compiler.so"}, {"STAND_IN", behaviour}};
}

Words shader(const std::string& name) {
  const std::string bytes = read_file(build_dir() + "/tests/layer/" + name + ".spv");
  Words words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

void check(VkResult result) {
  if (result < VK_SUCCESS) throw std::runtime_error("VkResult " + std::to_string(result));
}

Context::Context(const Setup& setup) : modern_(setup.api_version >= VK_API_VERSION_1_3) {
  Variables variables = setup.variables;
  variables.insert({{"VKGRAFT_LOG", "off"},
                    {"VKGRAFT_LOG_AT_ONCE", "1"},
                    {"VKGRAFT_CACHE", "off"},
                    {"MESA_SHADER_CACHE_DISABLE", "true"}});
  for (const auto& [name, value] : variables) {
    const char* before = std::getenv(name.c_str());
    variables_before_[name] = before ? std::optional<std::string>(before) : std::nullopt;
    setenv(name.c_str(), value.c_str(), 1);
  }
  create_instance(setup);
  create_device(setup);
  observer_ = {.on_record =
                   [](void* context, const char* line) {
                     static_cast<Context*>(context)->records.push_back(store::parse_log(line).pipelines.at(0));
                   },
               .context = this};
  listen();
  standard_set = set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}});
  standard_layout = layout({standard_set});
}

Context::~Context() {
  reinterpret_cast<store::ObserveFunction>(vkGetDeviceProcAddr(device, store::kObserveFunction))(nullptr);
  destroy_last(cleanups_.size());
  for (const auto& [name, value] : variables_before_)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

void Context::destroy_last(size_t count) {
  for (; count > 0; --count) {
    cleanups_.back()();
    cleanups_.pop_back();
  }
}

void Context::destroy_before_last(size_t count) {
  std::rotate(cleanups_.rbegin(), cleanups_.rbegin() + 1, cleanups_.rbegin() + static_cast<ptrdiff_t>(count) + 1);
  destroy_last(count);
}

void Context::listen() {
  volkLoadInstance(instance);
  reinterpret_cast<store::ObserveFunction>(vkGetDeviceProcAddr(device, store::kObserveFunction))(&observer_);
}

void Context::create_instance(const Setup& setup) {
  static const VkResult loaded = volkInitialize();
  check(loaded);
  const uint32_t validating = std::getenv(kValidateVariable) ? 1 : 0;
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = setup.application,
                                      .apiVersion = setup.api_version};
  const VkInstanceCreateInfo info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, validating, &extension};
  check(vkCreateInstance(&info, nullptr, &instance));
  volkLoadInstance(instance);
  cleanups_.emplace_back([this] { vkDestroyInstance(instance, nullptr); });
  if (validating) {
    const VkDebugUtilsMessengerCreateInfoEXT listener{VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                      nullptr,
                                                      0,
                                                      VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                      VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                      fail_test};
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    check(vkCreateDebugUtilsMessengerEXT(instance, &listener, nullptr, &messenger));
    cleanups_.emplace_back([this, messenger] { vkDestroyDebugUtilsMessengerEXT(instance, messenger, nullptr); });
  }
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance, &count, &gpu));
}

// Every feature of the core and of the enabled extensions is on, but for robustness.
void Context::create_device(const Setup& setup) {
  std::vector<const char*> extensions = setup.more_extensions;
  std::vector<AnyFeatures> chain;
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  if (modern_) {
    extensions.insert(extensions.end(), std::begin(kModernExtensions), std::end(kModernExtensions));
    chain = {{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES},
             {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES},
             {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES}};
    for (const auto& [extension, type] : kFeatureStructs) {
      if (std::count(extensions.begin(), extensions.end(), extension) > 0) chain.push_back({type});
    }
    for (AnyFeatures& link : chain) link.next = std::exchange(features.pNext, &link);
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    features.features.robustBufferAccess = VK_FALSE;
  }
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = modern_ ? &features : nullptr,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(gpu, &info, setup.device_allocator, &device));
  cleanups_.emplace_back([this, allocator = setup.device_allocator] { vkDestroyDevice(device, allocator); });
}

VkResult Context::try_another_device(const void* chain) const {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, chain, 0, 1, &queue};
  VkDevice another = VK_NULL_HANDLE;
  const VkResult result = vkCreateDevice(gpu, &info, nullptr, &another);
  if (result == VK_SUCCESS) vkDestroyDevice(another, nullptr);
  return result;
}

bool Context::lists_extension(std::string_view name) const {
  uint32_t count = 0;
  check(vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> all(count);
  check(vkEnumerateDeviceExtensionProperties(gpu, nullptr, &count, all.data()));
  return std::any_of(all.begin(), all.end(), [&](const auto& extension) { return extension.extensionName == name; });
}

VkShaderModule Context::module(const Words& words) {
  return make(vkCreateShaderModule, vkDestroyShaderModule,
              {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * sizeof(uint32_t), words.data()});
}

VkDescriptorSetLayout Context::set_layout(const std::vector<VkDescriptorSetLayoutBinding>& bindings,
                                          VkDescriptorSetLayoutCreateFlags flags, const void* chain) {
  return make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
              {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, chain, flags,
               static_cast<uint32_t>(bindings.size()), bindings.data()});
}

VkPipelineLayout Context::layout(const std::vector<VkDescriptorSetLayout>& sets, VkPipelineLayoutCreateFlags flags) {
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, 4};
  return make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
              {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, flags, static_cast<uint32_t>(sets.size()),
               sets.data(), 1, &constants});
}

VkDescriptorSet Context::set(VkDescriptorSetLayout layout) {
  constexpr uint32_t kPlenty = 64;
  std::vector<VkDescriptorPoolSize> sizes;
  for (int type = 0; type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT; ++type)
    sizes.push_back({static_cast<VkDescriptorType>(type), kPlenty});
  if (modern_)
    sizes.insert(sizes.end(),
                 {{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, kPlenty}, {VK_DESCRIPTOR_TYPE_MUTABLE_EXT, kPlenty}});
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, 2};
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, modern_ ? &blocks : nullptr, 0, 1,
                                static_cast<uint32_t>(sizes.size()), sizes.data()});
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &info, &set));
  return set;
}

void* Context::bind_memory(const VkMemoryRequirements& needs, const std::function<VkResult(VkDeviceMemory)>& bind) {
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(gpu, &properties);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         !(properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
    ++type;
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkDeviceMemory memory = make(vkAllocateMemory, vkFreeMemory,
                               {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, modern_ ? &flags : nullptr, needs.size, type});
  check(bind(memory));
  void* mapped = nullptr;
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  return std::memset(mapped, 0, needs.size);
}

Buffer Context::buffer() {
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                             VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (modern_) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  VkBuffer handle =
      make(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, kBufferSize, usage});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, handle, &needs);
  void* mapped =
      bind_memory(needs, [&](VkDeviceMemory memory) { return vkBindBufferMemory(device, handle, memory, 0); });
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, handle};
  return {handle, static_cast<uint32_t*>(mapped), modern_ ? vkGetBufferDeviceAddress(device, &info) : 0};
}

Picture Context::picture() {
  VkImage image = make(vkCreateImage, vkDestroyImage,
                       {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                        nullptr,
                        0,
                        VK_IMAGE_TYPE_2D,
                        Picture::kFormat,
                        {Picture::kSize, Picture::kSize, 1},
                        1,
                        1,
                        VK_SAMPLE_COUNT_1_BIT,
                        VK_IMAGE_TILING_LINEAR,
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, image, &needs);
  const void* mapped =
      bind_memory(needs, [&](VkDeviceMemory memory) { return vkBindImageMemory(device, image, memory, 0); });
  const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  submit([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .image = image,
                                       .subresourceRange = whole};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &barrier);
  });
  return {make(vkCreateImageView, vkDestroyImageView,
               {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                nullptr,
                0,
                image,
                VK_IMAGE_VIEW_TYPE_2D,
                Picture::kFormat,
                {},
                whole}),
          static_cast<const uint32_t*>(mapped)};
}

VkPipeline Context::adopt(VkPipeline pipeline) {
  cleanups_.emplace_back([this, pipeline] { vkDestroyPipeline(device, pipeline, nullptr); });
  return pipeline;
}

VkPipeline Context::pipeline(const VkComputePipelineCreateInfo& info) {
  VkPipeline created = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &created));
  return adopt(created);
}

VkPipeline Context::pipeline(const VkGraphicsPipelineCreateInfo& info) {
  VkPipeline created = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &created));
  return adopt(created);
}

void Context::submit(const std::function<void(VkCommandBuffer)>& record) {
  VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device, &allocation, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin));
  record(commands);
  check(vkEndCommandBuffer(commands));
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device, 0, 0, &queue);
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
}

testing::AssertionResult is_ours(const store::PipelineRecord& record, store::Source source) {
  return judge(record.compiler == store::Compiler::vkgraft && record.fallback.empty() && record.source == source,
               record);
}

testing::AssertionResult fell_back(const store::PipelineRecord& record, std::string_view part_of_reason) {
  return judge(record.compiler == store::Compiler::driver && record.fallback.find(part_of_reason) != std::string::npos,
               record);
}

}  // namespace vkgraft::test
