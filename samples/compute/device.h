// A Vulkan 1.3 device that runs one compute shader at a time. Failures throw.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace vkgraft::offscreen {
class Device;
}

namespace vkgraft::compute {

struct Dispatch {
  std::span<const uint32_t> spirv;
  uint32_t uniform_bindings = 0;  // A bit for each binding that is a uniform buffer, not a storage buffer.
  uint32_t pushed_addresses = 0;  // A bit for each buffer whose device address goes in front of the push constants.
  std::span<const uint32_t> push_constants;
  std::span<const uint32_t> specialisation;  // The 32-bit constants with ids 0 and up.
  uint32_t subgroup_size = 0;                // Required where the GPU offers it.
  std::array<uint32_t, 3> groups = {1, 1, 1};
};

class Device {
 public:
  // Takes the first GPU, with all the shader features that it has.
  explicit Device(bool robust = false);
  ~Device();

  std::string name() const;
  // Binds the buffers in set 0, runs the shader, and leaves the buffers' new contents in them.
  void run(const Dispatch& dispatch, std::vector<std::vector<uint32_t>>& buffers);

 private:
  std::unique_ptr<offscreen::Device> device_;
};

}  // namespace vkgraft::compute
