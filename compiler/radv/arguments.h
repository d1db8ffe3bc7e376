#pragma once

#include <array>
#include <cstdint>

#include "compiler/ir/builder.h"
#include "compiler/radv/shader_info.h"

namespace vkgraft::radv {

// The SGPRs that follow the user SGPRs of a compute or pixel shader, in order.
enum class SystemSgpr : uint8_t {
  workgroup_x,
  workgroup_y,
  workgroup_z,
  group_size_word,
  primitive_mask,
  provoking_vertices,
  count
};

// The bits of SPI_PS_INPUT_ENA. The enabled inputs fill the first VGPRs, in this order.
enum class PixelInput : uint8_t {
  perspective_sample,
  perspective_centre,
  perspective_centroid,
  pull_model,
  linear_sample,
  linear_centre,
  linear_centroid,
  line_stipple,
  position_x,
  position_y,
  position_z,
  position_w,
  front_face,
  ancillary,
  coverage,
  pixel_xy,
  count,
};

// The registers that a wave starts with. Only those that the code asks for are enabled, so where most of them lie is
// known last: until assign(), their `argument` instructions hold a name in place of a register.
class Arguments {
 public:
  Arguments(ir::Builder& builder, HardwareStage stage);

  ir::Value user(UserData slot, unsigned dword = 0);
  ir::Value set_pointer(unsigned set);
  ir::Value system(SystemSgpr which);
  ir::Value pixel(PixelInput input, unsigned dword = 0);
  ir::Value ring_table();

  // Registers whose place never changes. An upper bound of zero means none.
  ir::Value fixed_sgpr(unsigned number) { return emit(number, false); }
  ir::Value fixed_vgpr(unsigned number, uint32_t upper_bound = 0);

  // Has the driver or the hardware fill registers, whether or not the code reads them.
  void reserve(UserData slot, unsigned dwords);
  void enable(SystemSgpr which);
  void enable(PixelInput input);
  bool enabled(SystemSgpr which) const;
  bool enabled(PixelInput input) const;

  unsigned user_sgpr_limit() const;

  // Gives every name its register, and records the result. Returns the SGPR that gets the wave's scratch offset.
  unsigned assign(ir::Function& function, ShaderInfo& info);

 private:
  // A group is a run of registers: a slot of user data, a set's pointer, a system SGPR or a pixel input.
  static constexpr unsigned kFirstSet = static_cast<unsigned>(UserData::count);
  static constexpr unsigned kFirstSystem = kFirstSet + kMaxSets;
  static constexpr unsigned kFirstPixel = kFirstSystem + static_cast<unsigned>(SystemSgpr::count);
  static constexpr unsigned kGroups = kFirstPixel + static_cast<unsigned>(PixelInput::count);

  ir::Value emit(unsigned number, bool is_vector, uint32_t upper_bound = 0);
  ir::Value named(unsigned group, unsigned dword);
  unsigned place(unsigned first_group, unsigned end_group, unsigned next_register);
  unsigned place_user_groups(unsigned next, bool pads_pointers);
  unsigned place_user_sgprs(UserDataMap& map);

  ir::Builder& builder_;
  HardwareStage stage_;
  std::array<uint8_t, kGroups> sizes_{};
  std::array<uint8_t, kGroups> registers_{};
  unsigned fixed_vgprs_ = 0;
};

}  // namespace vkgraft::radv
