// The interpolation opcodes, by the formulas in AMD's RDNA 2 and RDNA 3 instruction set references.
#include "simulator/wave/wave.h"
#include "tests/simulator/cases.h"

namespace vkgraft::test {
namespace {

using simulator::Parameter;

// Channel y of attribute 3 holds floats, and channel z two halves. All else is zero.
class Attributes : public simulator::StageHooks {
 public:
  simulator::LaneMask interpolation_parameter(simulator::Wave& /*wave*/, uint32_t attribute, uint32_t channel,
                                              Parameter which, simulator::Lanes& values) override {
    const double value = which == Parameter::p0 ? 1 : which == Parameter::p10 ? 8 : 64;
    const uint32_t channels[] = {0, float_bits(value), half_bits(value) | half_bits(-2 * value) << 16, 0};
    values.fill(attribute == 3 ? channels[channel] : 0);
    return 0;
  }

  void export_data(simulator::Wave& wave, const simulator::Export& data) override {
    result = wave.vgpr(data.vgprs[0], 8)[3];
  }

  uint32_t result = 0;
};

struct Interpolation {
  const char* code;
  uint32_t expected;
};

// i is 1/2 in v1, j is 1/4 in v2, v3 is 100, and the result v4 starts as kUntouched. Lane 3 is observed.
void expect_interpolations(const char* chip, const std::vector<Interpolation>& rows) {
  for (const Interpolation& row : rows) {
    Bench bench(chip);
    const Words code =
        assemble("s_mov_b32 m0, 0;" + set_vgprs(1, {float_bits(0.5), float_bits(0.25), float_bits(100), kUntouched}) +
                     "s_waitcnt_depctr 0;" + row.code + "; s_waitcnt 0; exp mrt0 v4, off, off, off done; s_endpgm",
                 64, bench.gpu.generation());
    bench.gpu.memory.write(Bench::kData, code.data(), code.size() * sizeof(uint32_t));
    Attributes attributes;
    simulator::WaveGroup group(bench.gpu);
    group.start({.stage = simulator::Stage::fragment, .address = Bench::kData, .rsrc1 = 3 | 0xc0 << 12 | 1 << 21}, 1,
                attributes);
    group.wave(0).set_exec(0xf);
    group.run();
    EXPECT_EQ(attributes.result, row.expected) << row.code;
  }
}

uint32_t in_low_half(double value) { return (kUntouched & 0xffff0000) | half_bits(value); }

TEST(InterpolationOpcodes, FromLds) {
  expect_interpolations("navi21", {{"v_interp_p1_f32 v4, v1, attr3.y", float_bits(8 * 0.5 + 1)},
                                   {"v_mov_b32 v4, v3; v_interp_p2_f32 v4, v2, attr3.y", float_bits(64 * 0.25 + 100)},
                                   {"v_interp_mov_f32 v4, p0, attr3.y", float_bits(1)},
                                   {"v_interp_mov_f32 v4, p10, attr3.y", float_bits(8)},
                                   {"v_interp_mov_f32 v4, p20, attr3.y", float_bits(64)},
                                   {"v_interp_p1ll_f16 v4, v1, attr3.z", float_bits(8 * 0.5 + 1)},
                                   {"v_interp_p1ll_f16 v4, v1, attr3.z high", float_bits(-16 * 0.5 - 2)},
                                   {"v_interp_p2_f16 v4, v2, attr3.z, v3", in_low_half(64 * 0.25 + 100)},
                                   {"v_interp_p2_f16 v4, v2, attr3.z, v3 high", in_low_half(-128 * 0.25 + 100)}});
}

TEST(InterpolationOpcodes, FromRegisters) {
#define FLOATS "lds_param_load v5, attr3.y; s_waitcnt 0;"
#define HALVES "lds_param_load v5, attr3.z; s_waitcnt 0;"
  expect_interpolations(
      "navi31", {{FLOATS "v_mov_b32 v4, v5", 0},
                 {FLOATS "v_mov_b32 v4, v5 quad_perm:[2,2,2,2]", float_bits(64)},
                 {FLOATS "v_interp_p10_f32 v4, v5, v1, v5", float_bits(8 * 0.5 + 1)},
                 {FLOATS "v_interp_p10_f32 v4, -v5, v1, v5", float_bits(-8 * 0.5 + 1)},
                 {FLOATS "v_interp_p2_f32 v4, v5, v2, v3", float_bits(64 * 0.25 + 100)},
                 {FLOATS "v_interp_p2_f32 v4, v5, v2, v3 clamp", float_bits(1)},
                 {HALVES "v_interp_p10_f16_f32 v4, v5, v1, v5", float_bits(8 * 0.5 + 1)},
                 {HALVES "v_interp_p10_f16_f32 v4, v5, v1, v5 op_sel:[1,0,1,0]", float_bits(-16 * 0.5 - 2)},
                 {HALVES "v_interp_p2_f16_f32 v4, v5, v2, v3", in_low_half(64 * 0.25 + 100)},
                 {HALVES "v_interp_p2_f16_f32 v4, v5, v2, v3 op_sel:[1,0,0,0]", in_low_half(-128 * 0.25 + 100)}});
#undef FLOATS
#undef HALVES
}

}  // namespace
}  // namespace vkgraft::test
