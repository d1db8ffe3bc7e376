#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "compiler/radv/shader_info.h"
#include "compiler/radv/target.h"

// Where one Mesa release, at one word size, keeps each fact in a shader binary. A profile is data alone.
namespace vkgraft::radv {

enum class Field : uint8_t {
#define FIELD(name) name,
#include "compiler/radv/profile/fields.def"
#undef FIELD
  count,
};

inline constexpr size_t kFieldCount = static_cast<size_t>(Field::count);

std::string_view name(Field field);

// `count` elements of 1, 2, 4 or 8 bytes. A size of 0: the release has no such field.
struct Place {
  uint16_t offset = 0;
  uint8_t size = 0;
  uint8_t count = 1;
};

struct ByteRange {
  uint16_t begin;
  uint16_t end;
};

// The bytes that each kind of descriptor takes in a set.
struct DescriptorSizes {
  uint32_t buffer;  // Also texel buffers and acceleration structures.
  uint32_t sampler;
  uint32_t storage_image;
  uint32_t sampled_image;  // Also input attachments.
  uint32_t combined;
  uint32_t combined_sampler_offset;
};

inline constexpr int8_t kNoSlot = -1;

struct Profile {
  std::string_view name;
  Release release;
  uint32_t major_version;
  uint32_t minor_version;
  uint32_t pointer_bytes;

  uint32_t header_size;
  uint32_t lds_unit;  // Of config_lds_size.
  std::array<Place, kFieldCount> places;
  // What only the driver's compiler reads. It stays zero in our binaries.
  std::vector<ByteRange> unread;
  std::array<int8_t, static_cast<size_t>(UserData::count)> user_data_slots;  // Indexes of shader_data.
  std::array<uint8_t, varying_count> varying_slots;                          // Indexes of out_param_offset.
  DescriptorSizes descriptors;

  const Place& operator[](Field field) const { return places[static_cast<size_t>(field)]; }
};

// The candidate for a release at this build's word size, or null. Only the probes show that it fits.
const Profile* find_profile(uint32_t major_version, uint32_t minor_version);

// What differs between the chips of one generation.
struct Chip {
  std::string_view name;  // As in the device's name.
  GfxLevel gfx_level;
  bool passthrough_needs_message;
  bool coarse_shading_shifts_depth;
  bool image_load_compression_bug;
};

const Chip* find_chip(std::string_view name);

}  // namespace vkgraft::radv
