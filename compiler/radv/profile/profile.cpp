#include "compiler/radv/profile/profile.h"

#include <cstdlib>
#include <utility>

namespace vkgraft::radv {
namespace {

constexpr std::array<std::string_view, kFieldCount> kFieldNames = {
#define FIELD(name, member) #name,
#define OPTIONAL_FIELD FIELD
#include "compiler/radv/profile/fields.def"
#undef OPTIONAL_FIELD
#undef FIELD
};

constexpr std::string_view kUserDataNames[] = {
    "ring_table",
    "push_constants",
    "inline_push_constants",
    "set_table",
    "view_index",
    "ngg_lds_layout",
    "ngg_state",
    "ngg_query_buffer",
    "epilog_address",
    "dynamic_buffers",
    "dynamic_buffer_starts",
    "grid_size",
    "vertex_buffers",
    "draw_parameters",
    "prolog_inputs",
    "pixel_state",
};
static_assert(std::size(kUserDataNames) == static_cast<size_t>(UserData::count));

constexpr std::string_view kBuiltInTexts[] = {
#include "built_in_profiles.inc"
};

std::vector<Profile> parse_built_in() {
  std::vector<Profile> profiles;
  for (const std::string_view text : kBuiltInTexts) {
    Profile profile{};
    if (parse_profile(text, profile).empty()) profiles.push_back(std::move(profile));
  }
  return profiles;
}

// In releases, of which Mesa makes four a year, then in patches.
std::pair<int64_t, int64_t> distance(const MesaVersion& a, const MesaVersion& b) {
  constexpr int64_t kReleasesInAYear = 4;
  const int64_t releases = (int64_t{a.major} - b.major) * kReleasesInAYear + a.minor - b.minor;
  return {std::abs(releases), a.same_release(b) ? std::abs(int64_t{a.patch} - b.patch) : INT64_MAX};
}

}  // namespace

std::string_view name(Field field) { return kFieldNames[static_cast<size_t>(field)]; }
std::string_view name(UserData user_data) { return kUserDataNames[static_cast<size_t>(user_data)]; }

std::string MesaVersion::text() const {
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

std::span<const Profile> built_in_profiles() {
  // Never destroyed: a game's threads may create pipelines while it exits.
  static const auto& profiles = *new std::vector<Profile>(parse_built_in());
  return profiles;
}

const Profile* find_profile(uint32_t major_version, uint32_t minor_version) {
  const MesaVersion version{major_version, minor_version};
  const Profile* nearest = nearest_profile(built_in_profiles(), version);
  return nearest && nearest->version.same_release(version) ? nearest : nullptr;
}

const Profile* nearest_profile(std::span<const Profile> candidates, const MesaVersion& version) {
  const Profile* nearest = nullptr;
  for (const Profile& profile : candidates) {
    if (profile.pointer_bytes != sizeof(void*)) continue;
    if (!nearest || distance(profile.version, version) < distance(nearest->version, version)) nearest = &profile;
  }
  return nearest;
}

}  // namespace vkgraft::radv
