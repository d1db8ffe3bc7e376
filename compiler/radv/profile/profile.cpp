#include "compiler/radv/profile/profile.h"

#include "compiler/radv/profile/mesa_25_0.h"

namespace vkgraft::radv {
namespace {

constexpr std::array<std::string_view, kFieldCount> kFieldNames = {
#define FIELD(name) #name,
#include "compiler/radv/profile/fields.def"
#undef FIELD
};

constexpr Chip kChips[] = {
    // The flags: needs GS_ALLOC_REQ in passthrough, coarse shading shifts depth, image loads mind compression.
    {"NAVI21", GfxLevel::gfx10_3, true, true, false},
    {"NAVI22", GfxLevel::gfx10_3, true, true, false},
    {"VANGOGH", GfxLevel::gfx10_3, true, true, true},
    {"NAVI23", GfxLevel::gfx10_3, false, false, true},
    {"NAVI24", GfxLevel::gfx10_3, false, false, false},
    {"REMBRANDT", GfxLevel::gfx10_3, false, false, true},
    {"RAPHAEL_MENDOCINO", GfxLevel::gfx10_3, false, false, false},
};

}  // namespace

std::string_view name(Field field) { return kFieldNames[static_cast<size_t>(field)]; }

const Profile* find_profile(uint32_t major_version, uint32_t minor_version) {
  // Never destroyed: a game's threads may create pipelines while it exits.
  static const auto& profiles = *new std::vector<Profile>{mesa_25_0_x86_64()};
  for (const Profile& profile : profiles) {
    const bool same_release = profile.major_version == major_version && profile.minor_version == minor_version;
    if (same_release && profile.pointer_bytes == sizeof(void*)) return &profile;
  }
  return nullptr;
}

const Chip* find_chip(std::string_view name) {
  for (const Chip& chip : kChips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

}  // namespace vkgraft::radv
