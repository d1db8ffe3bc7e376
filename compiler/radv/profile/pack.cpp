#include <bit>

#include "compiler/radv/profile/binary.h"
#include "compiler/radv/profile/correspondence.h"

namespace vkgraft::radv {
namespace {

// The first register in the low byte, and their number in the high one.
uint64_t user_sgpr_entry(UserSgprs sgprs) { return static_cast<uint8_t>(sgprs.first) | sgprs.count << 8; }

void write_user_data(const Profile& profile, const ShaderInfo& info, HeaderWriter& header) {
  const UserDataMap& map = info.user_data;
  header.fill(Field::descriptor_heaps, user_sgpr_entry({}));
  header.fill(Field::shader_data, user_sgpr_entry({}));
  for (size_t which = 0; which < map.slots.size(); ++which) {
    const int8_t slot = profile.user_data_slots[which];
    if (slot != kNoSlot && belongs_to(static_cast<UserData>(which), info.stage)) {
      header.set(Field::shader_data, user_sgpr_entry(map.slots[which]), slot);
    }
  }
  uint32_t sets_in_registers = 0;
  for (unsigned set = 0; set < kMaxSets; ++set) {
    header.set(Field::descriptor_sets, user_sgpr_entry(map.sets[set]), set);
    if (map.sets[set].count > 0) sets_in_registers |= 1U << set;
  }
  header.set(Field::descriptor_sets_enabled, sets_in_registers);
}

void write_stages(DriverStage stage, DriverStage next, HeaderWriter& header) {
  header.set(Field::stage, static_cast<uint32_t>(stage));
  header.set(Field::next_stage, static_cast<uint32_t>(next));
}

DepthLayout depth_layout(ConservativeDepth depth) {
  if (depth == ConservativeDepth::any) return DepthLayout::none;
  return depth == ConservativeDepth::less ? DepthLayout::less : DepthLayout::greater;
}

// What the driver wants to know about the stage, beyond the facts themselves.
void write_derived(const ShaderInfo& info, HeaderWriter& header) {
  header.set(Field::workgroup_size, workgroup_threads(info));
  header.set(Field::config_wgp_mode, info.resources.wgp_mode);
  header.set(Field::loads_dynamic_descriptors_offset_addr, info.user_data[UserData::dynamic_buffer_starts].count > 0);
  switch (info.stage) {
    case HardwareStage::compute:
      write_stages(DriverStage::compute, DriverStage::none, header);
      header.set(Field::cs_uses_grid_size, info.user_data[UserData::grid_size].count > 0);
      break;
    case HardwareStage::ngg:
      write_stages(DriverStage::vertex, info.vertex.followed_by_fragment ? DriverStage::fragment : DriverStage::none,
                   header);
      header.set(Field::is_ngg, true);
      header.set(Field::is_ngg_passthrough, true);
      header.set(Field::vs_dynamic_inputs, info.vertex.has_prolog);
      if (info.vertex.has_prolog) header.set(Field::vs_num_attributes, std::bit_width(info.vertex.input_location_mask));
      header.fill(Field::out_param_offset, kParameterUnwritten);
      break;
    case HardwareStage::pixel:
      write_stages(DriverStage::fragment, DriverStage::none, header);
      header.set(Field::ps_spi_ps_input_ena, info.pixel.input_enable);
      header.set(Field::ps_spi_ps_input_addr, info.pixel.input_address);
      header.set(Field::ps_depth_layout, static_cast<uint8_t>(depth_layout(info.pixel.conservative_depth)));
      break;
  }
}

}  // namespace

std::string pack(const Profile& profile, const CardRegisters& card, const ShaderInfo& info,
                 std::span<const uint32_t> code, uint32_t instruction_bytes) {
  std::string binary;
  binary.reserve(profile.header_size + code.size_bytes());
  binary.append(profile.header_size, '\0').append(reinterpret_cast<const char*>(code.data()), code.size_bytes());

  HeaderWriter header(profile, binary.data());
  header.set(Field::total_size, binary.size());
  header.set(Field::code_size, code.size_bytes());
  header.set(Field::exec_size, instruction_bytes);
  header.set(Field::config_lds_size, (info.resources.lds_bytes + profile.lds_unit - 1) / profile.lds_unit);
  write_derived(info, header);
  transfer_facts(profile, header, info);
  write_user_data(profile, info, header);
  write_registers(profile, card, info, header);
  return binary;
}

}  // namespace vkgraft::radv
