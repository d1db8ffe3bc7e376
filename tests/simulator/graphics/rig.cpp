#include "tests/simulator/graphics/rig.h"

#include <bit>
#include <map>
#include <stdexcept>
#include <vector>

#include "simulator/graphics/register_map.h"
#include "tests/support/process.h"

namespace vkgraft::test {
namespace {

using namespace simulator::graphics;

constexpr uint64_t kVertexCode = 0x100000, kFragmentCode = 0x110000, kMemoryBytes = 0x120000;
constexpr uint32_t kDrawIndexAuto = 0x2d;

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

std::vector<uint8_t> assemble(const std::string& assembly) {
  const ProcessResult result =
      run_process({"llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx1030", "-mattr=+wavefrontsize64", "-show-encoding"},
                  {.input = assembly + "\ns_code_end\n"});
  if (result.status != 0) throw std::runtime_error("llvm-mc-19 failed: " + result.err);
  std::vector<uint8_t> bytes;
  for (size_t at = 0; (at = result.out.find("encoding: [", at)) != std::string::npos;) {
    for (at = result.out.find('[', at); result.out[at] != ']'; at += 5) {
      bytes.push_back(std::stoul(result.out.substr(at + 1, 4), nullptr, 16));
    }
  }
  return bytes;
}

}  // namespace

Rig::Rig() : vertex_shader_(kVertexShader), fragment_shader_(kFragmentShader) {
  gpu.device = {.chip = simulator::Chip::navi21, .min_compute_units_per_array = 10};
  const auto bytes = std::make_shared<std::vector<uint8_t>>(kMemoryBytes);
  gpu.memory.map({kVertexCode, kMemoryBytes, bytes->data()}, bytes);
  for (const auto& [address, value] : kRegisters) registers.set(address, value);
  for (unsigned i = 0; i < std::size(kUserData); ++i) registers.set(SPI_SHADER_USER_DATA_PS_0 + 4 * i, kUserData[i]);
}

void Rig::edit(const std::string& from, const std::string& to) {
  std::string& shader = fragment_shader_.find(from) != std::string::npos ? fragment_shader_ : vertex_shader_;
  shader.replace(shader.find(from), from.size(), to);
}

void Rig::set_bits(uint32_t address, unsigned first, unsigned count, uint32_t value) {
  registers.set(address, registers[address] ^ (simulator::bits(registers[address], first, count) ^ value) << first);
}

void Rig::load(const std::string& assembly, uint64_t address) {
  static std::map<std::string, std::vector<uint8_t>> assembled;
  std::vector<uint8_t>& code = assembled[assembly];
  if (code.empty()) code = assemble(assembly);
  gpu.memory.write(address, code.data(), code.size());
}

std::string Rig::draw() {
  load(vertex_shader_, kVertexCode);
  load(fragment_shader_, kFragmentCode);
  try {
    simulator::make_graphics_engine(gpu, registers)->execute(kDrawIndexAuto, std::array{3u, 2u});
  } catch (const simulator::Fault& fault) {
    return fault.message;
  }
  return "";
}

}  // namespace vkgraft::test
