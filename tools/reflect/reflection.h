#pragma once

#include <volk.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// What a shader reads and writes, by SPIRV-Cross.
namespace vkgraft::tools {

enum class Kind : uint8_t { floating, signed_integer, unsigned_integer, pointer };

struct Scalar {
  Kind kind = Kind::floating;
  uint8_t bytes = 4;
  bool operator==(const Scalar&) const = default;
};

struct Field {
  uint32_t offset;
  Scalar scalar;
  uint32_t pointee = 0;  // For a pointer: its index in Reflection::pointees.
};

// Arrays are cut off here.
inline constexpr uint32_t kLargestBlock = 64 << 10;

// Memory with an explicit layout, as a flat list of scalars.
struct Block {
  std::vector<Field> fields;
  // A run-time array at the end: the fields of its first element, and the distance to the next.
  std::vector<Field> repeated;
  uint32_t stride = 0;
  uint32_t size = 0;  // Without the run-time array.
  // An array of words or of vec4, as Zink and the Direct3D translators declare a block whatever it holds.
  bool plain_words = false;
};

struct ImageShape {
  VkImageViewType view_type = VK_IMAGE_VIEW_TYPE_2D;
  bool multisampled = false;
  Scalar texel;
  VkFormat format = VK_FORMAT_UNDEFINED;  // As a storage image declares it.
  uint32_t input_attachment = 0;
};

struct Resource {
  std::string name;
  uint32_t set = 0;
  uint32_t binding = 0;
  VkDescriptorType type{};
  uint32_t count = 1;     // Zero for a run-time array.
  bool writable = false;  // Storage that is not marked read-only.
  bool compares = false;  // An image or sampler used in a depth comparison.
  Block block;
  ImageShape image;
};

// One location of a stage's inputs or outputs.
struct Varying {
  uint32_t location;
  Scalar scalar;
  uint32_t components;
  uint32_t blend_index = 0;  // 1 for the second source of dual-source blending.
};

struct Reflection {
  std::string entry_point;
  VkShaderStageFlagBits stage{};
  std::vector<Resource> resources;  // Only those that the entry point uses. Several may share a binding.
  Block push_constants;
  std::vector<Block> pointees;
  std::vector<Varying> inputs;   // Of a vertex shader.
  std::vector<Varying> outputs;  // Of a fragment shader.
  bool writes_depth = false;
  bool writes_stencil = false;
  bool invariant_position = false;
  bool reads_clock = false;
  uint32_t workgroup_size = 1;  // In invocations.
};

// An empty name or a zero stage matches any entry point. Throws Error if there is none, or the module is unreadable.
Reflection reflect(std::span<const uint32_t> code, const std::string& entry_point, VkShaderStageFlags stage = 0,
                   const VkSpecializationInfo* specialization = nullptr);

}  // namespace vkgraft::tools
