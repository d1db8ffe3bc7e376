#include <bit>

#include "compiler/radv/profile/binary.h"
#include "compiler/radv/profile/correspondence.h"
#include "compiler/radv/profile/register_fields.h"

namespace vkgraft::radv {
namespace {

constexpr uint64_t kGeometryCopyShader = 1;  // Of Field::shader_type.

DriverStage stage_in(const HeaderReader& header, Field field) { return static_cast<DriverStage>(header.get(field)); }

struct StageIdentity {
  std::string_view name;
  HardwareStage hardware;
  uint8_t api_stages;
};

std::optional<StageIdentity> identify(const HeaderReader& header) {
  using enum ApiStage;
  const HardwareStage ngg = HardwareStage::ngg;
  if (header.get(Field::shader_type) == kGeometryCopyShader) return {{"geometry_copy", ngg, 0}};
  switch (stage_in(header, Field::stage)) {
    case DriverStage::vertex: return {{"vertex", ngg, stage_bit(vertex)}};
    case DriverStage::fragment: return {{"fragment", HardwareStage::pixel, stage_bit(fragment)}};
    case DriverStage::compute: return {{"compute", HardwareStage::compute, stage_bit(compute)}};
    case DriverStage::task: return {{"task", HardwareStage::compute, 0}};
    case DriverStage::mesh: return {{"mesh", ngg, 0}};
    case DriverStage::tess_eval: return {{"tessellation_evaluation", ngg, stage_bit(tessellation_evaluation)}};
    case DriverStage::tess_control:
      return {{"vertex+tessellation_control", ngg, stage_bit(vertex) | stage_bit(tessellation_control)}};
    case DriverStage::geometry:
      if (stage_in(header, Field::gs_es_type) == DriverStage::vertex) {
        return {{"vertex+geometry", ngg, stage_bit(vertex) | stage_bit(geometry)}};
      }
      return {{"tessellation_evaluation+geometry", ngg, stage_bit(tessellation_evaluation) | stage_bit(geometry)}};
    default: return std::nullopt;
  }
}

UserSgprs user_sgprs(uint64_t entry) { return {static_cast<int8_t>(entry), static_cast<uint8_t>(entry >> 8)}; }

void read_user_data(const Profile& profile, const HeaderReader& header, ShaderInfo& info) {
  UserDataMap& map = info.user_data;
  for (size_t which = 0; which < map.slots.size(); ++which) {
    const int8_t slot = profile.user_data_slots[which];
    if (slot != kNoSlot && belongs_to(static_cast<UserData>(which), info.stage)) {
      map.slots[which] = user_sgprs(header.get(Field::shader_data, static_cast<uint8_t>(slot)));
    }
  }
  for (unsigned set = 0; set < kMaxSets; ++set) map.sets[set] = user_sgprs(header.get(Field::descriptor_sets, set));

  const uint64_t rsrc2 = header.get(Field::config_rsrc2);
  const uint32_t high_bit = info.stage == HardwareStage::compute ? 0 : reg::rsrc2::kUserSgprMsb.of(rsrc2);
  map.sgpr_count = reg::rsrc2::kUserSgpr.of(rsrc2) | high_bit << reg::rsrc2::kUserSgpr.width;
}

// The position, the vector of point size, layer, viewport and rate, and the distances four to a vector.
uint8_t count_positions(const VertexInfo& vertex) {
  const int distances = std::popcount(vertex.clip_distance_mask) + std::popcount(vertex.cull_distance_mask);
  return 1 + exports_misc_vector(vertex) + (distances + 3) / 4;
}

void read_derived(const Profile& profile, const HeaderReader& header, ShaderInfo& info) {
  info.resources.lds_bytes = header.get(Field::config_lds_size) * profile.lds_unit;
  info.resources.wgp_mode =
      info.stage == HardwareStage::compute && reg::rsrc1::kComputeWgpMode.of(header.get(Field::config_rsrc1));
  info.vertex.followed_by_fragment = stage_in(header, Field::next_stage) == DriverStage::fragment;
  if (info.stage == HardwareStage::ngg && !profile.has(Field::out_pos_exports)) {
    info.vertex.position_exports = count_positions(info.vertex);
  }
  const auto layout = static_cast<DepthLayout>(header.get(Field::ps_depth_layout));
  if (layout == DepthLayout::less) info.pixel.conservative_depth = ConservativeDepth::less;
  if (layout == DepthLayout::greater) info.pixel.conservative_depth = ConservativeDepth::greater;
}

bool sizes_add_up(const Profile& profile, const HeaderReader& header, size_t size) {
  const uint64_t code_size = header.get(Field::code_size);
  const uint64_t exec_size = header.get(Field::exec_size);
  return header.get(Field::total_size) == size &&
         profile.header_size + header.get(Field::stats_size) + code_size == size && exec_size > 0 &&
         exec_size <= code_size && exec_size % 4 == 0;
}

}  // namespace

std::optional<Unpacked> unpack(const Profile& profile, std::string_view binary) {
  if (binary.size() < profile.header_size) return std::nullopt;
  const HeaderReader header(profile, binary.data());
  const std::optional<StageIdentity> identity = identify(header);
  const uint64_t wave_size = header.get(Field::wave_size);
  if (!identity || !sizes_add_up(profile, header, binary.size()) || (wave_size != 32 && wave_size != 64)) {
    return std::nullopt;
  }

  Unpacked shader{.info = {.stage = identity->hardware, .api_stages = identity->api_stages},
                  .stage_name = identity->name};
  transfer_facts(profile, header, shader.info);
  read_user_data(profile, header, shader.info);
  read_derived(profile, header, shader.info);
  if (shader.info.stage != HardwareStage::pixel) shader.workgroup_threads = header.get(Field::workgroup_size);

  const std::string_view code = binary.substr(profile.header_size + header.get(Field::stats_size));
  shader.code.resize((code.size() + 3) / 4);
  std::memcpy(shader.code.data(), code.data(), code.size());
  shader.instruction_bytes = header.get(Field::exec_size);
  return shader;
}

std::vector<Difference> compare_headers(const Profile& profile, std::string_view first, std::string_view second) {
  std::vector<Difference> differences;
  const HeaderReader a(profile, first.data());
  const HeaderReader b(profile, second.data());
  for (size_t number = 0; number < kFieldCount; ++number) {
    const auto field = static_cast<Field>(number);
    const Place& place = profile[field];
    if (field == Field::total_size || field == Field::stats_size) continue;
    for (unsigned index = 0; index < place.count; ++index) {
      if (a.get(field, index) == b.get(field, index)) continue;
      const std::string element = place.count > 1 ? "[" + std::to_string(index) + "]" : "";
      differences.push_back({std::string(name(field)) + element, a.get(field, index), b.get(field, index)});
    }
  }
  for (size_t offset = 0; offset < profile.header_size; ++offset) {
    if (((first[offset] ^ second[offset]) & profile.zero_bits[offset]) == 0) continue;
    differences.push_back(
        {"byte " + std::to_string(offset), static_cast<uint8_t>(first[offset]), static_cast<uint8_t>(second[offset])});
  }
  return differences;
}

}  // namespace vkgraft::radv
