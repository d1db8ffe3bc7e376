#include "tests/simulator/graphics/rig.h"

#include <bit>
#include <map>

#include <vector>

#include "simulator/graphics/register_map.h"
#include "tests/simulator/bench.h"

namespace vkgraft::test {
namespace {

using namespace simulator::graphics;

constexpr uint64_t kVertexCode = 0x100000, kFragmentCode = 0x110000, kMemoryBytes = 0x120000;

constexpr const char* kVertexShader = R"(
  s_mov_b32 m0, 0x1003
  s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
  s_mov_b64 exec, 1
  exp prim v0, off, off, off done
  s_waitcnt expcnt(0)
  s_mov_b64 exec, 7
  v_and_b32 v1, 1, v5
  v_lshrrev_b32 v2, 1, v5
  v_cvt_f32_u32 v1, v1
  v_cvt_f32_u32 v2, v2
  v_fma_f32 v1, v1, 4.0, -1.0
  v_fma_f32 v2, v2, 4.0, -1.0
  v_mov_b32 v3, 0
  v_mov_b32 v4, 1.0
  exp pos0 v1, v2, v3, v4 done
  exp param0 v4, v4, v4, v4
  s_endpgm)";

// s[0:7] describe a texture with two levels, and s[8:11] a sampler.
constexpr const char* kFragmentShader = R"(
  s_mov_b32 m0, s12
  v_interp_p1_f32 v2, v0, attr0.x
  v_interp_p2_f32 v2, v1, attr0.x
  v_cvt_pkrtz_f16_f32 v3, v2, v2
  exp mrt0 v3, v3, v3, v3 done compr vm
  s_endpgm)";

// The parameter goes to the attribute ring, which s[8:11] describe.
constexpr const char* kGfx11Parameter = R"(
  v_mov_b32 v6, 1.0
  v_mov_b32 v7, 1.0
  s_and_b32 s5, s5, 0x7fff
  s_lshl_b32 s5, s5, 9
  buffer_store_b64 v[6:7], v5, s[8:11], s5 idxen
  s_waitcnt_vscnt null, 0
  exp pos0)";

constexpr const char* kGfx11FragmentShader = R"(
  s_mov_b32 m0, s12
  lds_param_load v6, attr0.x wait_vdst:15
  v_interp_p10_f32 v2, v6, v0, v6 wait_exp:0
  v_interp_p2_f32 v2, v6, v1, v2 wait_exp:7
  v_cvt_pkrtz_f16_f32 v3, v2, v2
  exp mrt0 v3, v3, off, off done
  s_endpgm)";

constexpr uint32_t real(float value) { return std::bit_cast<uint32_t>(value); }

constexpr std::pair<uint32_t, uint32_t> kRegisters[] = {{VGT_PRIMITIVE_TYPE, 4},
                                                        {VGT_GS_OUT_PRIM_TYPE, 2},
                                                        {VGT_SHADER_STAGES_EN, 1 << 13 | 1 << 25},
                                                        {VGT_GS_ONCHIP_CNTL, 128 | 128 << 11},
                                                        {GE_MAX_OUTPUT_PER_SUBGROUP, 128},
                                                        {SPI_SHADER_PGM_LO_ES, kVertexCode >> 8},
                                                        {SPI_SHADER_PGM_RSRC1_GS, 3},
                                                        {SPI_SHADER_PGM_RSRC3_GS, 0xfffd},
                                                        {SPI_SHADER_PGM_RSRC4_GS, 40 << 16},
                                                        {SPI_SHADER_IDX_FORMAT, 1},
                                                        {SPI_SHADER_POS_FORMAT, 4},
                                                        {PA_CL_GB_HORZ_CLIP_ADJ, real(8)},
                                                        {PA_CL_GB_VERT_CLIP_ADJ, real(8)},
                                                        {PA_CL_GB_HORZ_DISC_ADJ, real(1)},
                                                        {PA_CL_GB_VERT_DISC_ADJ, real(1)},
                                                        {PA_CL_VPORT_XSCALE, real(2)},
                                                        {PA_CL_VPORT_XSCALE + 4, real(2)},
                                                        {PA_CL_VPORT_XSCALE + 8, real(2)},
                                                        {PA_CL_VPORT_XSCALE + 12, real(2)},
                                                        {PA_SC_WINDOW_SCISSOR_TL + 4, Rig::kSize | Rig::kSize << 16},
                                                        {PA_SC_AA_MASK_X0Y0_X1Y0, ~0u},
                                                        {PA_SC_AA_MASK_X0Y0_X1Y0 + 4, ~0u},
                                                        {SPI_SHADER_PGM_LO_PS, kFragmentCode >> 8},
                                                        {SPI_SHADER_PGM_RSRC1_PS, 3},
                                                        {SPI_SHADER_PGM_RSRC2_PS, 12 << 1},
                                                        {SPI_PS_INPUT_ENA, 2},
                                                        {SPI_PS_INPUT_ADDR, 2},
                                                        {SPI_PS_IN_CONTROL, 1},
                                                        {SPI_SHADER_COL_FORMAT, 4},
                                                        {CB_SHADER_MASK, 0xf},
                                                        {CB_TARGET_MASK, 0xf},
                                                        {CB_COLOR_CONTROL, 1 << 4 | 0xcc << 16},
                                                        {CB_COLOR0_BASE, Rig::kTargetAddress >> 8},
                                                        {CB_COLOR0_INFO, 10 << 2},
                                                        {CB_COLOR0_ATTRIB2, (Rig::kSize - 1) << 14 | (Rig::kSize - 1)}};

constexpr std::pair<uint32_t, uint32_t> kGfx11Registers[] = {
    {VGT_SHADER_STAGES_EN, 1 << 13 | 1 << 25 | 1 << 26},
    {VGT_GS_OUT_PRIM_TYPE_GFX11, 2},
    {GE_CNTL, 128 | 128 << 9},
    {CB_COLOR0_INFO, 10},
    {SPI_ATTRIBUTE_RING_BASE, Rig::kSpareAddress >> 16},
    {SPI_SHADER_PGM_RSRC2_GS, 4 << 1},
    {SPI_SHADER_USER_DATA_GS_0, Rig::kSpareAddress},
    {SPI_SHADER_USER_DATA_GS_0 + 4, 16 << 16 | 3u << 30},
    {SPI_SHADER_USER_DATA_GS_0 + 8, 0x10000},
    {SPI_SHADER_USER_DATA_GS_0 + 12, 0xfac | 63 << 12 | 2 << 21}};

constexpr uint32_t kUserData[] = {Rig::kSpareAddress >> 8,
                                  56u << 20 | 3u << 30,
                                  1u << 31 | 3 << 14,
                                  9u << 28 | 1 << 16 | 0xfac,
                                  0,
                                  1 << 4,
                                  0,
                                  0,
                                  0,
                                  0xfff000,
                                  2 << 26,
                                  0};

}  // namespace

Rig::Rig(std::string_view chip)
    : registers(simulator::find_chip(chip)->shaders.generation),
      vertex_shader_(kVertexShader),
      fragment_shader_(kFragmentShader) {
  gpu.device = {.chip = simulator::find_chip(chip), .min_compute_units_per_array = 10};
  const auto bytes = std::make_shared<std::vector<uint8_t>>(kMemoryBytes);
  gpu.memory.map({kVertexCode, kMemoryBytes, bytes->data()}, bytes);
  for (const auto& [address, value] : kRegisters) registers.set(address, value);
  for (unsigned i = 0; i < std::size(kUserData); ++i) registers.set(SPI_SHADER_USER_DATA_PS_0 + 4 * i, kUserData[i]);
  if (gpu.generation() < isa::Generation::gfx11) return;

  for (const auto& [address, value] : kGfx11Registers) registers.set(address, value);
  fragment_shader_ = kGfx11FragmentShader;
  edit("s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)", "");
  edit("exp param0 v4, v4, v4, v4", "");
  edit("exp pos0", kGfx11Parameter);
}

void Rig::edit(const std::string& from, const std::string& to) {
  std::string& shader = fragment_shader_.find(from) != std::string::npos ? fragment_shader_ : vertex_shader_;
  shader.replace(shader.find(from), from.size(), to);
}

void Rig::set_bits(uint32_t address, unsigned first, unsigned count, uint32_t value) {
  registers.set(address, registers[address] ^ (simulator::bits(registers[address], first, count) ^ value) << first);
}

void Rig::load(const std::string& assembly, uint64_t address) {
  static std::map<std::pair<std::string, isa::Generation>, Words> assembled;
  Words& code = assembled[{assembly, gpu.generation()}];
  if (code.empty()) code = assemble(assembly + ";s_code_end", 64, gpu.generation());
  gpu.memory.write(address, code.data(), code.size() * 4);
}

std::string Rig::draw() {
  load(vertex_shader_, kVertexCode);
  load(fragment_shader_, kFragmentCode);
  try {
    simulator::make_graphics_engine(gpu, registers)->execute(simulator::Packet::draw_index_auto, std::array{3u, 2u});
  } catch (const simulator::Fault& fault) {
    return fault.message;
  }
  return "";
}

}  // namespace vkgraft::test
