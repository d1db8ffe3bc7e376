#include "compiler/radv/profile/probe_checks.h"

#include <algorithm>
#include <utility>

namespace vkgraft::radv {
namespace {

// An instruction's first word, apart from its registers.
struct Pattern {
  uint32_t word;
  uint32_t ignored_bits = 0;
};

constexpr Pattern kAllocationRequestGfx10{0xbf900009};  // s_sendmsg GS_ALLOC_REQ
constexpr Pattern kAllocationRequestGfx11{0xbfb60009};
constexpr Pattern kMoveAddressHigh{0xb0000000 | (Target{}.address_high & 0xffff), 0x007f0000};  // s_movk_i32
constexpr Pattern kAddressHighLiteral{Target{}.address_high};
constexpr Pattern kRoundToEven{0x7e004600, 0x01fe01ff};      // v_rndne_f32
constexpr Pattern kRoundToEvenWide{0xd5a30000, 0x0000ffff};  // The same as VOP3.

bool has(const Unpacked& shader, Pattern pattern) {
  const std::span<const uint32_t> code = shader.instructions();
  return std::any_of(code.begin(), code.end(),
                     [&](uint32_t word) { return (word & ~pattern.ignored_bits) == pattern.word; });
}

std::string mismatch(std::string_view what, uint64_t found, uint64_t expected) {
  if (expected == Expectation::kNotZero) return std::string(what) + " is 0";
  return std::string(what) + " is " + std::to_string(found) + ", not " + std::to_string(expected);
}

}  // namespace

ProbeChecker::ProbeChecker(const Profile& profile, const Chip& chip, bool units_are_masked)
    : profile_(profile),
      chip_(chip),
      units_are_masked_(units_are_masked),
      findings_{.card = {.gfx_level = chip.gfx_level}} {}

std::string ProbeChecker::learn(const HeaderReader& header, const Unpacked& shader) {
  CardRegisters& card = findings_.card;
  switch (shader.info.stage) {
    case HardwareStage::compute:
      header.transfer(Field::regs_compute_resource_limits, card.one_wave_resource_limits);
      findings_.hardware_rounds_layers = !has(shader, kRoundToEven) && !has(shader, kRoundToEvenWide);
      // The kernel chooses the upper half of 32-bit pointers. The code shows it when it builds a set's address.
      if (has(shader, kMoveAddressHigh) || has(shader, kAddressHighLiteral)) return "";
      return "32-bit pointers do not have their usual upper half";
    case HardwareStage::ngg: {
      header.transfer(Field::regs_spi_shader_pgm_rsrc3_gs, card.ngg.pgm_rsrc3_gs);
      header.transfer(Field::regs_spi_shader_pgm_rsrc4_gs, card.ngg.pgm_rsrc4_gs);
      header.transfer(Field::regs_ge_pc_alloc, card.ngg.ge_pc_alloc);
      card.ngg_with_scratch = without_late_allocation(card.ngg, units_are_masked_);
      findings_.vertex_wave_size = shader.info.wave_size;
      const bool sends =
          has(shader, chip_.gfx_level == GfxLevel::gfx11 ? kAllocationRequestGfx11 : kAllocationRequestGfx10);
      if (sends == chip_.passthrough_needs_message) return "";
      return mismatch("the use of GS_ALLOC_REQ", sends, chip_.passthrough_needs_message);
    }
    case HardwareStage::pixel: findings_.fragment_wave_size = shader.info.wave_size; break;
  }
  return "";
}

std::string ProbeChecker::check(const HeaderReader& header, const ShaderInfo& info,
                                const Expectation& expectation) const {
  const auto [field, index, expected] = expectation;
  if (!profile_.has(field)) return "";
  std::string_view what = name(field);
  uint64_t found = header.get(field, index);
  if (field == Field::shader_data) {
    if (profile_.user_data_slots[index] == kNoSlot) return "";
    what = name(static_cast<UserData>(index));
    found = info.user_data.slots[index].count;
  } else if (field == Field::out_param_offset) {
    found = info.vertex.parameters[index];
  } else if (field == Field::config_lds_size) {
    found = info.resources.lds_bytes;
  }
  const bool holds = expected == Expectation::kNotZero ? found != 0 : found == expected;
  return holds ? "" : mismatch(what, found, expected);
}

std::string ProbeChecker::check(std::string_view binary, HardwareStage stage,
                                std::span<const Expectation> expectations) {
  const std::optional<Unpacked> shader = unpack(profile_, binary);
  if (!shader || shader->info.stage != stage) return "the sizes or the stage in a binary's header make no sense";
  const HeaderReader header(profile_, binary.data());
  if (!std::exchange(stages_seen_[static_cast<size_t>(stage)], true)) {
    if (std::string fault = learn(header, *shader); !fault.empty()) return fault;
  }
  for (const Expectation& expectation : expectations) {
    if (std::string fault = check(header, shader->info, expectation); !fault.empty()) return fault;
  }
  const std::string repacked = pack(profile_, findings_.card, shader->info, shader->code, shader->instruction_bytes);
  const std::vector<Difference> differences = compare_headers(profile_, binary, repacked);
  return differences.empty() ? "" : mismatch(differences[0].where, differences[0].first, differences[0].second);
}

}  // namespace vkgraft::radv
