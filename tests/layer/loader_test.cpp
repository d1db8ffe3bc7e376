// The rules of the loader's layer interface, and of listing extensions and functions.
#include <dlfcn.h>

#include "store/log_reader.h"
#include "tests/layer/pipelines.h"
#include "tests/support/paths.h"

// After volk, which keeps Vulkan's prototypes out.
#include <vulkan/vk_layer.h>

namespace vkgraft::test {
namespace {

constexpr const char* kLayerName = "VK_LAYER_VKGRAFT_compiler";

// Without an entry point if the layer refuses.
VkNegotiateLayerInterface negotiate(uint32_t version) {
  void* layer = dlopen((build_dir() + "/lib/libVkLayer_vkgraft.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto function = reinterpret_cast<PFN_vkNegotiateLoaderLayerInterfaceVersion>(
      dlsym(layer, "vkNegotiateLoaderLayerInterfaceVersion"));
  VkNegotiateLayerInterface interface { LAYER_NEGOTIATE_INTERFACE_STRUCT, nullptr, version };
  const VkResult result = function(&interface);
  EXPECT_EQ(result, interface.pfnGetInstanceProcAddr ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
  return interface;
}

TEST(Loader, TheLayerSpeaksVersionTwo) {
  EXPECT_EQ(negotiate(1).pfnGetInstanceProcAddr, nullptr);
  for (const uint32_t version : {2, 99}) EXPECT_EQ(negotiate(version).loaderLayerInterfaceVersion, 2);
}

TEST(Loader, OnlyFunctionsThatExistAreFound) {
  const VkNegotiateLayerInterface layer = negotiate(2);
  for (const char* name : {"vkCreateInstance", "vkCreateDevice"}) {
    EXPECT_NE(layer.pfnGetInstanceProcAddr(VK_NULL_HANDLE, name), nullptr) << name;
  }
  EXPECT_EQ(layer.pfnGetInstanceProcAddr(VK_NULL_HANDLE, "vkCreateSampler"), nullptr);
  EXPECT_EQ(layer.pfnGetDeviceProcAddr(VK_NULL_HANDLE, "vkCreateSampler"), nullptr);

  // The same names with their extension or version, and then without.
  const Variables counting = {{"VKGRAFT_COUNT", "1"}};
  for (const bool enabled : {true, false}) {
    const Context context(
        enabled ? test::Setup{counting,
                              VK_API_VERSION_1_3,
                              {VK_KHR_CREATE_RENDERPASS_2_EXTENSION_NAME, VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
                               VK_KHR_MAINTENANCE_5_EXTENSION_NAME, VK_KHR_PIPELINE_BINARY_EXTENSION_NAME}}
                : test::Setup{counting, VK_API_VERSION_1_0});
    for (const char* name : {"vkCreateRenderPass2", "vkCreateRenderPass2KHR", "vkWaitSemaphores", "vkWaitSemaphoresKHR",
                             "vkQueueSubmit2", "vkGetPipelineKeyKHR", "vkGetImageSubresourceLayout2KHR",
                             "vkGetPipelineExecutableInternalRepresentationsKHR"}) {
      EXPECT_EQ(layer.pfnGetDeviceProcAddr(context.device, name) != nullptr, enabled) << name;
    }
    for (const char* name : {"vkNoSuchFunction", "vkCreateDevice", "vkGetPhysicalDeviceFeatures2"}) {
      EXPECT_EQ(layer.pfnGetDeviceProcAddr(context.device, name), nullptr) << name;
    }
  }
}

TEST(Loader, ExtensionsAreListedByTheTwoCallRule) {
  const Context context;
  const auto list = reinterpret_cast<PFN_vkEnumerateDeviceExtensionProperties>(
      negotiate(2).pfnGetInstanceProcAddr(context.instance, "vkEnumerateDeviceExtensionProperties"));
  uint32_t count = 7;
  EXPECT_EQ(list(context.gpu, kLayerName, &count, nullptr), VK_SUCCESS);
  EXPECT_EQ(count, 0);

  uint32_t all = 0;
  check(vkEnumerateDeviceExtensionProperties(context.gpu, nullptr, &all, nullptr));
  for (const uint32_t room : {1U, all, all + 1}) {
    std::vector<VkExtensionProperties> extensions(count = room);
    EXPECT_EQ(vkEnumerateDeviceExtensionProperties(context.gpu, nullptr, &count, extensions.data()),
              room < all ? VK_INCOMPLETE : VK_SUCCESS);
    EXPECT_EQ(count, std::min(room, all));
  }
}

TEST(Loader, AHiddenExtensionHasNoFeatures) {
  for (const bool kept : {false, true}) {
    const Context context({.variables = {{"VKGRAFT_KEEP_EXTENSIONS", kept ? "1" : "0"}}});
    VkPhysicalDeviceVulkan13Features others{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceShaderObjectFeaturesEXT objects{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                    &others};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &objects};
    vkGetPhysicalDeviceFeatures2(context.gpu, &features);
    EXPECT_EQ(objects.shaderObject, kept);
    EXPECT_TRUE(others.dynamicRendering);
  }
}

// The layer hides shader objects only where it will compile, which that option would forbid.
TEST(Loader, TheDriversOptionsCountAsTheyWereWhenTheInstanceWasCreated) {
  Context context;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance another = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &another));
  setenv("radv_disable_shrink_image_store", "true", 1);
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(another, &count, &context.gpu));
  EXPECT_FALSE(context.lists_extension(VK_EXT_SHADER_OBJECT_EXTENSION_NAME));
  unsetenv("radv_disable_shrink_image_store");
  vkDestroyInstance(another, nullptr);
}

TEST(Loader, ADeviceOfAGroupIsOursAndNullHandlesMayBeDestroyed) {
  const TempDir folder;
  const Context context({.variables = {{"VKGRAFT_LOG", folder.file("log")}, {"VKGRAFT_COUNT", "1"}}});
  VkPhysicalDeviceGroupProperties group{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES};
  uint32_t count = 1;
  check(vkEnumeratePhysicalDeviceGroups(context.instance, &count, &group));
  const VkDeviceGroupDeviceCreateInfo members{VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, nullptr,
                                              group.physicalDeviceCount, group.physicalDevices};
  EXPECT_EQ(context.try_another_device(&members), VK_SUCCESS);
  EXPECT_EQ(store::read_log(folder.file("log")).runs.at(1).inactive, "");

  vkDestroyPipeline(context.device, VK_NULL_HANDLE, nullptr);
  vkDestroyShaderModule(context.device, VK_NULL_HANDLE, nullptr);
  vkDestroyCommandPool(context.device, VK_NULL_HANDLE, nullptr);
  vkDestroyDevice(VK_NULL_HANDLE, nullptr);
}

}  // namespace
}  // namespace vkgraft::test
