#include <bit>

#include "compiler/radv/lowering.h"

namespace vkgraft::radv {
namespace {

constexpr BitField kWaveInWorkgroup = {20, 5};  // Of the group size word.
constexpr unsigned kLocalIdBits = 10;

SystemSgpr workgroup_id(unsigned axis) { return static_cast<SystemSgpr>(axis); }

class ComputeLowering final : public Lowering {
 public:
  ComputeLowering(const ir::Function& function, const Environment& environment)
      : Lowering(function, environment, HardwareStage::compute), size_(function.facts.workgroup_size) {}

 private:
  unsigned waves() const { return (source.facts.invocations() + source.facts.wave_size - 1) / source.facts.wave_size; }

  unsigned own_user_sgprs() const override { return context_.usage.reads(Builtin::workgroup_count) ? 3 : 0; }

  Value local_id(unsigned axis) {
    if (size_[axis] == 1) return b.u32(0);
    context_.info.compute.uses_local_id[axis] = true;
    if (!context_.generation.packed_local_ids) return context_.arguments.fixed_vgpr(axis, size_[axis] - 1);
    uint32_t highest = 0;
    for (unsigned i = 0; i < size_.size(); ++i) highest |= (size_[i] - 1U) << kLocalIdBits * i;
    const Value packed = context_.arguments.fixed_vgpr(0, highest);
    const unsigned first_bit = kLocalIdBits * axis;
    if (highest >> (first_bit + kLocalIdBits) == 0) return b.lshr(packed, first_bit);
    return b.ubfe(packed, first_bit, std::bit_width(size_[axis] - 1U));
  }

  Value builtin(Builtin which, unsigned component) override {
    Arguments& arguments = context_.arguments;
    switch (which) {
      case Builtin::workgroup_id: return arguments.system(workgroup_id(component));
      case Builtin::workgroup_count:
        arguments.reserve(UserData::grid_size, 3);
        return arguments.user(UserData::grid_size, component);
      case Builtin::local_id: return local_id(component);
      case Builtin::local_index: {
        const Value row = b.iadd(b.imul(local_id(2), size_[1]), local_id(1));
        return b.iadd(b.imul(row, size_[0]), local_id(0));
      }
      case Builtin::subgroup_id:
        return waves() == 1 ? b.u32(0)
                            : context_.field(arguments.system(SystemSgpr::group_size_word), kWaveInWorkgroup);
      case Builtin::subgroup_count: return b.u32(waves());
      default: return Value::none;
    }
  }

  void end(const Outputs& /*outputs*/) override {
    ShaderInfo& info = context_.info;
    info.api_stages = stage_bit(ApiStage::compute);
    info.resources.lds_bytes = source.facts.shared_bytes;
    info.resources.wgp_mode = true;
    info.resources.vgprs = 1;  // The hardware always fills v0.
    info.compute.workgroup_size = size_;
    info.compute.uses_group_size_word = context_.arguments.enabled(SystemSgpr::group_size_word);
    for (unsigned axis = 0; axis < 3; ++axis) {
      info.compute.uses_workgroup_id[axis] = context_.arguments.enabled(workgroup_id(axis));
    }
  }

  std::array<uint16_t, 3> size_;
};

}  // namespace

LoweredShader lower_compute(const ir::Function& function, const Environment& environment) {
  return ComputeLowering(function, environment).lower();
}

}  // namespace vkgraft::radv
