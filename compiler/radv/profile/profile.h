#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/radv/shader_info.h"
#include "compiler/radv/target.h"

// Where one Mesa release, at one word size, keeps each fact in a shader binary. A profile is data alone.
namespace vkgraft::radv {

enum class Field : uint8_t {
#define FIELD(name, member) name,
#define OPTIONAL_FIELD FIELD
#include "compiler/radv/profile/fields.def"
#undef OPTIONAL_FIELD
#undef FIELD
  count,
};

inline constexpr size_t kFieldCount = static_cast<size_t>(Field::count);

std::string_view name(Field field);
std::string_view name(UserData user_data);

// `count` elements of 1, 2, 4 or 8 bytes, or some bits of one byte. A count of 0: the release has no such field.
struct Place {
  uint16_t offset = 0;
  uint8_t size = 0;
  uint8_t count = 0;
  uint8_t shift = 0;
  uint8_t mask = 0;  // Of a bit-field within its byte; otherwise 0.
};

struct MesaVersion {
  uint32_t major = 0;
  uint32_t minor = 0;
  uint32_t patch = 0;

  bool same_release(const MesaVersion& other) const { return major == other.major && minor == other.minor; }
  bool operator==(const MesaVersion&) const = default;
  std::string text() const;
};

inline constexpr int8_t kNoSlot = -1;

struct Profile {
  std::string name;
  MesaVersion version;  // That it was derived from.
  Release release;      // Whose conventions the code must follow.
  uint32_t pointer_bytes;

  uint32_t header_size;
  uint32_t lds_unit;  // Of config_lds_size.
  std::array<Place, kFieldCount> places;
  // For each byte, the bits that are no field and yet mean something to the driver. They are zero in our binaries.
  std::vector<uint8_t> zero_bits;
  std::array<int8_t, static_cast<size_t>(UserData::count)> user_data_slots;  // Indexes of shader_data.
  std::array<uint8_t, varying_count> varying_slots;                          // Indexes of out_param_offset.

  const Place& operator[](Field field) const { return places[static_cast<size_t>(field)]; }
  bool has(Field field) const { return (*this)[field].count > 0; }
};

// Reads what scripts/derive-profile prints. Returns what is wrong with the text, or nothing. The lines must account
// for each bit of the header exactly once, so no single field can be misplaced.
std::string parse_profile(std::string_view text, Profile& profile);

// The files of releases/.
std::span<const Profile> built_in_profiles();

// The built-in profile of a release, or null.
const Profile* find_profile(uint32_t major_version, uint32_t minor_version);

// The candidate at this build's word size whose version is nearest, the first of equals, or null. Only the probes show
// that it fits.
const Profile* nearest_profile(std::span<const Profile> candidates, const MesaVersion& version);

}  // namespace vkgraft::radv
