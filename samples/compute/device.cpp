#include "samples/compute/device.h"

#include <algorithm>

#include "samples/offscreen/compute.h"

namespace vkgraft::compute {

Device::Device(bool robust)
    : device_(
          std::make_unique<offscreen::Device>(robust ? offscreen::Kind::robust_compute : offscreen::Kind::compute)) {}

Device::~Device() = default;

std::string Device::name() const {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device_->gpu(), &properties);
  return properties.deviceName;
}

void Device::run(const Dispatch& dispatch, std::vector<std::vector<uint32_t>>& buffers) {
  offscreen::Device& device = *device_;
  const std::unique_ptr<offscreen::Device, void (*)(offscreen::Device*)> releasing(
      &device, [](offscreen::Device* used) { used->release(); });
  std::vector<offscreen::Buffer> made;
  std::vector<offscreen::Resource> resources;
  std::vector<uint32_t> pushed;
  for (uint32_t binding = 0; binding < buffers.size(); ++binding) {
    VkBuffer buffer = made.emplace_back(device.buffer(buffers[binding])).handle;
    const bool is_uniform = (dispatch.uniform_bindings >> binding & 1) != 0;
    resources.push_back({is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, buffer});
    if ((dispatch.pushed_addresses >> binding & 1) == 0) continue;
    const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer};
    const VkDeviceAddress address = vkGetBufferDeviceAddress(device.handle(), &info);
    pushed.insert(pushed.end(), {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)});
  }
  pushed.insert(pushed.end(), dispatch.push_constants.begin(), dispatch.push_constants.end());
  const uint32_t push_bytes = pushed.size() * sizeof(uint32_t);

  const offscreen::ComputeLayout layout = make_compute_layout(device, resources, push_bytes);
  VkPipeline pipeline =
      make_compute_pipeline(device, layout, dispatch.spirv, dispatch.specialisation, dispatch.subgroup_size);
  device.submit([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    layout.bind(commands);
    if (push_bytes > 0) {
      vkCmdPushConstants(commands, layout.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes, pushed.data());
    }
    vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
  });
  for (size_t i = 0; i < buffers.size(); ++i) {
    std::copy(made[i].bytes.begin(), made[i].bytes.end(), reinterpret_cast<uint8_t*>(buffers[i].data()));
  }
}

}  // namespace vkgraft::compute
