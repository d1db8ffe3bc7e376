#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The layout and the fixed-function state of a pipeline, as far as they affect code. Whatever is ignored, dynamic or
// absent keeps its default, and no struct but Layout has padding or a pointer, so equal pipelines have equal bytes.
namespace vkgraft::radv {

inline constexpr unsigned kMaxSets = 32;
inline constexpr unsigned kMaxLocations = 32;
inline constexpr unsigned kMaxColours = 8;

// A view of the caller's array, with a layout that does not depend on the C++ library.
template <typename Element>
struct Array {
  const Element* data = nullptr;
  size_t size = 0;

  const Element* begin() const { return data; }
  const Element* end() const { return data + size; }
};

// Only the differences that code can see.
enum class BindingKind : uint8_t {
  plain,           // Any single descriptor, and mutable ones.
  combined,        // An image with its sampler.
  dynamic_buffer,  // Outside the set.
  inline_block,    // Raw bytes.
};

using SamplerWords = std::array<uint32_t, 4>;

struct Binding {
  uint32_t binding = 0;
  uint8_t set = 0;
  BindingKind kind = BindingKind::plain;
  bool has_immutable_samplers = false;
  uint8_t unused = 0;
  uint32_t count = 0;          // Array elements, or the bytes of an inline block.
  uint32_t offset = 0;         // Bytes into the set. Of a dynamic buffer: its number among the set's dynamic buffers.
  uint32_t stride = 0;         // Bytes between array elements.
  uint32_t first_sampler = 0;  // Where its `count` entries of Layout::samplers start.
};

struct LayoutSizes {
  uint32_t push_constant_bytes = 0;                      // Rounded up to 16, as the driver does.
  std::array<uint8_t, kMaxSets> first_dynamic_buffer{};  // How many the sets before each one have.
};

struct Layout {
  Array<Binding> bindings;  // Sorted by set, then by binding.
  Array<SamplerWords> samplers;
  LayoutSizes sizes;
};

// Vulkan's robustness levels: off, robustBufferAccess and robustBufferAccess2.
enum class Robustness : uint8_t { none, bounded, strict };

struct StageState {
  uint8_t required_subgroup_size = 0;  // 32, 64, or 0 for none.
  bool full_subgroups = false;
  bool varying_subgroup_size = false;  // The stage's flag alone; SPIR-V 1.6 implies it.
  bool view_index_is_device_index = false;
  Robustness storage_buffers = Robustness::none;
  Robustness uniform_buffers = Robustness::none;
  Robustness vertex_inputs = Robustness::none;
  uint8_t unused = 0;
};

struct VertexAttribute {
  uint32_t format = 0;  // A VkFormat; 0 where the location has no attribute.
  uint32_t offset = 0;
  uint32_t divisor = 0;  // If per instance.
  uint8_t binding = 0;
  bool per_instance = false;
  uint16_t unused = 0;
};

struct VertexState {
  std::array<VertexAttribute, kMaxLocations> attributes{};  // By location.
  bool from_prolog = false;   // The vertex input is dynamic, or belongs to another library.
  bool never_points = false;  // The topology and the polygon mode are both static, and neither means points.
  uint16_t unused = 0;
};

// A switch that may be dynamic, or belong to another library.
enum class Setting : uint8_t { off, on, unknown };

inline constexpr uint8_t kNoLocation = 0xff;

struct ColourAttachment {
  uint32_t format = 0;   // A VkFormat; 0 where there is no attachment.
  uint8_t location = 0;  // The output that it takes: its own index unless remapped, or kNoLocation.
  uint8_t write_mask = 0;
  bool blends = false;
  bool blend_reads_source_alpha = false;  // A colour factor does, in an equation other than minimum or maximum.
};

struct FragmentState {
  std::array<ColourAttachment, kMaxColours> attachments{};
  // The output state belongs to another library, or any of blend enables, blend equations, write masks, alpha to
  // coverage and alpha to one is dynamic. The attachments and `dual_source` then keep their defaults.
  bool to_epilog = false;
  bool dual_source = false;
  Setting alpha_to_coverage = Setting::off;
  Setting alpha_to_one = Setting::off;
  uint8_t samples = 0;  // 0 if dynamic or unknown.
  bool sample_shading = false;
  bool lines_may_be_smooth = false;  // The line mode is smooth, dynamic, or belongs to another library.
  bool may_shade_coarsely = false;   // Shading rate state is dynamic or not the default.
};

struct GraphicsState {
  VertexState vertex;
  FragmentState fragment;
  bool multiview = false;  // The view mask is not zero.
  // The stages are those of a library, which may meet any others later. Otherwise an absent stage does not exist.
  bool other_stages_unknown = false;
  uint16_t unused = 0;
};

}  // namespace vkgraft::radv
