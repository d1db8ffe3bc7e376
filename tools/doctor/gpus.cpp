#include "tools/doctor/gpus.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/doctor/trial.h"
#include "tools/launch/launch.h"
#include "tools/replay/device.h"
#include "tools/replay/features.h"
#include "tools/system/error.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools::doctor {
namespace {

constexpr const char* kInstallRadv = "Install RADV: mesa-vulkan-drivers on Debian and Ubuntu, vulkan-radeon on Arch.";
constexpr const char* kSimulate = "vkgraft needs an AMD card under RADV. Without one, --gpu navi21 simulates it.";
constexpr const char* kAddRelease =
    "Make a profile from this Mesa's source with scripts/derive-profile: see docs/mesa-releases.md.";

// By a part of the layer's reason for staying inactive.
struct Advice {
  std::string_view reason;
  const char* topic;
  const char* remedy;
};

constexpr Advice kAdvice[] = {
    {"a layer below", "probes", "Turn off the other Vulkan layers, or update them."},
    {"a probe of", "probes", kAddRelease},
    {"the profile ", "profile", "Mend that file, or unset VKGRAFT_PROFILE."},
    {"the chip ", "gpu", "vkgraft serves RDNA2 and RDNA3 chips: see docs/mesa-releases.md for the list."},
    {"pipeline_binary is not", "driver", "Update Mesa to 25.0 or later."},
    {"validation layer", "driver", "Update the validation layer, or turn it off."},
    {"needs the driver's compiler", "driver", "Unset that option."},
};

Advice advice_for(const std::string& reason) {
  for (const Advice& advice : kAdvice) {
    if (reason.find(advice.reason) != std::string::npos) return advice;
  }
  return {"", "driver", has_amd_gpu() ? kInstallRadv : kSimulate};
}

void open_device(VkPhysicalDevice gpu) {
  VkPhysicalDeviceFragmentShadingRateFeaturesKHR rates{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR, nullptr, VK_TRUE, VK_TRUE};
  VkPhysicalDeviceFeatures2 wanted{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &rates};
  vkGetPhysicalDeviceFeatures(gpu, &wanted.features);
  VkDevice device = VK_NULL_HANDLE;
  if (Features(gpu, wanted).create_device(0, device) != VK_SUCCESS) return;
  vkDestroyDevice(device, nullptr);
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(gpu, &properties);
  fmt::print("{:x}:{:x} {}\n", properties.vendorID, properties.deviceID, properties.deviceName);
}

std::string ids_of(const std::string& gpu, const std::string& listing) {
  for (const std::string_view line : split(listing, '\n')) {
    const size_t space = line.find(' ');
    if (line.substr(space + 1) == gpu) return std::string(line.substr(0, space));
  }
  return "";
}

// What kept the child from reaching the layer on any GPU.
bool reports_no_device(const Outcome& outcome, Findings& findings) {
  if (!outcome.failure.empty()) {
    findings.fault("driver", "creating a device failed: " + outcome.failure,
                   "Try `vulkaninfo`. If that works, the fault is vkgraft's.");
  } else if (outcome.out.empty()) {
    findings.fault("driver", "no Vulkan driver offers a GPU", has_amd_gpu() ? kInstallRadv : kSimulate);
  } else if (outcome.log.runs.empty()) {
    findings.fault("manifest", "the loader did not load the layer",
                   "Run `VK_LOADER_DEBUG=layer vkgraft run -- vulkaninfo` to see why.");
  } else {
    return false;
  }
  return true;
}

}  // namespace

void open_devices() {
  check(volkInitialize(), "loading Vulkan");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  const char* extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  const VkInstanceCreateInfo info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_EXTENSION_NOT_PRESENT) return;
  check(result, "vkCreateInstance");
  volkLoadInstance(instance);
  for (VkPhysicalDevice gpu : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) open_device(gpu);
  vkDestroyInstance(instance, nullptr);
}

std::vector<UsableGpu> check_gpus(unsigned timeout_seconds, Findings& findings) {
  // Once as a game would, and once with every probe and any profile.
  Trial trial{{own_executable(), "doctor"}, {{kOpenDevicesVariable, "1"}}, timeout_seconds};
  const Outcome usual = run_trial(trial);
  if (reports_no_device(usual, findings)) return {};
  trial.variables.emplace_back(store::kTrialVariable, "1");
  const Outcome tried = run_trial(trial);
  if (reports_no_device(tried, findings)) return {};

  const std::vector<store::RunRecord>& runs = tried.log.runs;
  const bool any_usable = std::any_of(runs.begin(), runs.end(), [](const auto& run) { return run.inactive.empty(); });
  std::vector<UsableGpu> usable;
  for (const store::RunRecord& run : runs) {
    if (!run.inactive.empty()) {
      const Advice advice = advice_for(run.inactive);
      const std::string text = fmt::format("{} under {}:\n{}", run.gpu, run.driver, run.inactive);
      any_usable ? findings.note(advice.topic, text) : findings.fault(advice.topic, text, advice.remedy);
      continue;
    }
    findings.fine("gpu", run.gpu);
    findings.fine("driver", run.driver);
    findings.fine("probes", "the driver's binaries match the profile " + run.profile);
    const bool held_back = std::any_of(usual.log.runs.begin(), usual.log.runs.end(), [&](const auto& other) {
      return other.gpu == run.gpu && other.driver == run.driver && !other.inactive.empty();
    });
    usable.push_back({{run.driver, run.gpu, run.profile}, ids_of(run.gpu, tried.out), held_back});
  }
  return usable;
}

}  // namespace vkgraft::tools::doctor
