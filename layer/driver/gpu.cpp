#include "layer/driver/gpu.h"

#include <algorithm>
#include <cstdlib>

#include "layer/driver/profiles.h"
#include "layer/instance.h"
#include "store/confirmations.h"

namespace vkgraft::layer {
namespace {

// The first release of the Vulkan headers, and so of the validation layer, with VK_KHR_pipeline_binary.
constexpr int kFirstHeaderWithBinaries = 294;

std::vector<VkExtensionProperties> list_extensions(const Instance& instance, VkPhysicalDevice physical_device) {
  return enumerate(VkExtensionProperties{}, instance.next.EnumerateDeviceExtensionProperties, physical_device, nullptr);
}

// "NAVI21" from "AMD Radeon RX 6800 (RADV NAVI21)". Unlike the driver's id, the name is there for a Vulkan 1.0 program.
std::string_view radv_chip_name(std::string_view device_name) {
  constexpr std::string_view kMarker = "(RADV ";
  const size_t marker = device_name.find(kMarker);
  if (marker == std::string_view::npos) return "";
  device_name.remove_prefix(marker + kMarker.size());
  return device_name.substr(0, device_name.find_first_of(" )"));
}

radv::MesaVersion mesa_version(uint32_t version) {
  return {VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version)};
}

std::string driver_name(const Instance& instance, VkPhysicalDevice physical_device, const Gpu& gpu, uint32_t version) {
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
  if (gpu.api_version >= VK_API_VERSION_1_1 && gpu.has_extension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
    instance.next.GetPhysicalDeviceProperties2(physical_device, &properties);
  }
  if (driver.driverName[0] != '\0') return std::string(driver.driverName) + " " + driver.driverInfo;
  return (radv_chip_name(gpu.name).empty() ? "version " : "radv Mesa ") + mesa_version(version).text();
}

// It would drop our structs on their way to the driver, and pass on handles that only it understands.
bool has_old_validation_below(const Instance& instance, VkPhysicalDevice physical_device, const Gpu& gpu) {
  if (!gpu.has_extension(VK_EXT_TOOLING_INFO_EXTENSION_NAME)) return false;
  const auto tools = enumerate(VkPhysicalDeviceToolProperties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES},
                               instance.next.GetPhysicalDeviceToolPropertiesEXT, physical_device);
  return std::any_of(tools.begin(), tools.end(), [](const VkPhysicalDeviceToolProperties& tool) {
    const std::string_view version = tool.version;
    const char* header = tool.version + (version.rfind('.') + 1);
    return std::string_view(tool.layer) == "VK_LAYER_KHRONOS_validation" &&
           std::strtol(header, nullptr, 10) < kFirstHeaderWithBinaries;
  });
}

// They depend on the release, the chip and the game. Ordinary sets use the sizes of descriptor buffers.
DescriptorSizes descriptor_sizes(const Instance& instance, VkPhysicalDevice physical_device, const Gpu& gpu) {
  if (gpu.api_version < VK_API_VERSION_1_1 || !gpu.has_extension(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME)) return {};
  VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  instance.next.GetPhysicalDeviceProperties2(physical_device, &properties);
  return {.buffer = static_cast<uint32_t>(sizes.storageBufferDescriptorSize),
          .sampler = static_cast<uint32_t>(sizes.samplerDescriptorSize),
          .storage_image = static_cast<uint32_t>(sizes.storageImageDescriptorSize),
          .sampled_image = static_cast<uint32_t>(sizes.sampledImageDescriptorSize),
          .combined = static_cast<uint32_t>(sizes.combinedImageSamplerDescriptorSize)};
}

std::string find_profile(const store::Settings& settings, const radv::MesaVersion& version, Gpu& gpu) {
  const ProfileChoice choice = choose_profile(settings, version);
  if (!choice.profile) return choice.error;
  const bool may_use = choice.profile->version.same_release(version) || std::getenv(store::kTrialVariable) ||
                       store::is_confirmed(settings.log_folder, {gpu.driver, gpu.name, choice.profile->name});
  if (!may_use) {
    return "there is no profile for Mesa " + version.text() + "; `vkgraft doctor --self-test` tries that of " +
           choice.profile->version.text();
  }
  gpu.profile = choice.profile;
  gpu.profile_is_proven =
      choice.is_built_in && choice.profile->version == version && !std::getenv(store::kTrialVariable);
  return "";
}

std::string find_support(Instance& instance, VkPhysicalDevice physical_device, uint32_t driver_version, Gpu& gpu) {
  const std::string_view chip = radv_chip_name(gpu.name);
  if (chip.empty()) return "the driver is not RADV";
  gpu.chip = radv::find_chip(chip);
  if (!gpu.chip) return "the chip " + std::string(chip) + " is not supported";
  if (!gpu.has_extension(VK_KHR_PIPELINE_BINARY_EXTENSION_NAME)) return "VK_KHR_pipeline_binary is not available";
  std::string no_profile = find_profile(instance.session.settings(), mesa_version(driver_version), gpu);
  if (!no_profile.empty()) return no_profile;
  if (has_old_validation_below(instance, physical_device, gpu)) {
    return "the validation layer is older than VK_KHR_pipeline_binary (1.3.294)";
  }
  gpu.options = instance.driver_options;
  if (!gpu.options.bars_everything.empty()) return gpu.options.bars_everything;
  if (instance.session.wants_driver()) return "";
  gpu.descriptors = descriptor_sizes(instance, physical_device, gpu);
  if (gpu.descriptors.buffer == 0) return "the driver does not tell the sizes of its descriptors";
  return gpu.options.bars_compiling.empty() ? instance.session.problem() : gpu.options.bars_compiling;
}

}  // namespace

bool Gpu::has_extension(std::string_view extension) const {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const VkExtensionProperties& known) { return known.extensionName == extension; });
}

bool Gpu::hides(std::string_view extension) const {
  return std::count(hidden_extensions.begin(), hidden_extensions.end(), extension) > 0;
}

Gpu examine_gpu(Instance& instance, VkPhysicalDevice physical_device) {
  VkPhysicalDeviceProperties properties;
  instance.next.GetPhysicalDeviceProperties(physical_device, &properties);
  Gpu gpu{.name = properties.deviceName,
          .device_id = properties.deviceID,
          .api_version = std::min(properties.apiVersion, instance.api_version),
          .extensions = list_extensions(instance, physical_device)};
  gpu.driver = driver_name(instance, physical_device, gpu, properties.driverVersion);
  gpu.unusable = find_support(instance, physical_device, properties.driverVersion, gpu);
  gpu.wants_statistics = !gpu.profile_is_proven && instance.session.settings().log != store::LogChoice::off &&
                         gpu.api_version >= VK_API_VERSION_1_1 &&
                         gpu.has_extension(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  if (gpu.unusable.empty() && !instance.session.settings().keep_extensions) {
    for (const BypassingExtension& extension : kBypassingExtensions) {
      if (gpu.has_extension(extension.name)) gpu.hidden_extensions.emplace_back(extension.name);
    }
  }
  return gpu;
}

}  // namespace vkgraft::layer
