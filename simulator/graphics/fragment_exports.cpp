#include "simulator/graphics/fragment_exports.h"

#include <algorithm>
#include <bit>

#include "compiler/isa/fields.h"
#include "simulator/graphics/register_fields.h"
#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr auto kNullTarget = static_cast<unsigned>(isa::ExportTarget::null);
constexpr auto kFirstDualSource = static_cast<unsigned>(isa::ExportTarget::dual_source0);
constexpr LaneMask kEvenLanes = 0x5555555555555555;

uint32_t widen(uint16_t half) { return std::bit_cast<uint32_t>(half_to_float(half)); }

}  // namespace

FragmentExports::FragmentExports(const Registers& registers)
    : is_gfx11_(registers.generation() >= Generation::gfx11), may_kill_(registers.has(kMayKill)) {
  for (unsigned i = 0; i < targets_.size(); ++i) {
    const uint32_t code = registers.read(i == kDepthTarget ? kDepthExportFormat : kColourExportFormat.nth(i));
    targets_[i].format = static_cast<Format>(code);
    if (targets_[i].format > Format::abgr32) fault("export format %u does not exist", code);
    has_export_space_ |= code != 0;
  }
}

void FragmentExports::begin_wave() {
  for (Target& target : targets_) {
    target.is_exported = false;
    target.written = {};
  }
  is_done_ = false;
  dual_source_exports_ = 0;
  valid_.reset();
}

void FragmentExports::receive(Wave& wave, const Export& data) {
  // GFX11 has no null target, and no bit for the valid mask: that goes with `done`.
  const bool is_dual_source = is_gfx11_ && data.target - kFirstDualSource < 2;
  if (data.target > (is_gfx11_ ? kDepthTarget : kNullTarget) && !is_dual_source)
    fault("a fragment shader exports to target %u", data.target);
  if (is_done_) fault("an export follows the one marked done");
  is_done_ = data.done;
  if (is_gfx11_ ? data.done : data.valid_mask) valid_ = wave.exec();
  if (data.target == kNullTarget || data.enabled == 0 || !has_export_space_) return;
  if (is_dual_source) return receive_dual_source(wave, data);
  store(wave, data, data.target, wave.exec());
}

void FragmentExports::store(Wave& wave, const Export& data, unsigned index, LaneMask lanes) {
  Target& target = targets_[index];
  if (target.format == Format::none) fault("export target %u has no format in the registers", index);
  if (target.is_exported) fault("target %u is exported twice", index);
  target.is_exported = true;

  const bool is_16_bit = target.format >= Format::fp16 && target.format <= Format::sint16;
  if (!is_gfx11_ && data.compressed != is_16_bit) {
    fault("the export is %scompressed, but its format in the registers has %d-bit channels",
          data.compressed ? "" : "not ", is_16_bit ? 16 : 32);
  }
  if (!is_16_bit) return receive_words(wave, data, lanes, target);
  if (is_gfx11_ && bits(data.enabled, 2, 2) != 0)
    fault("the export has over two words, but its format in the registers has 16-bit channels");
  receive_halves(wave, data, lanes, target);
  if (index != kDepthTarget) return;
  // Without a depth, the stencil reference and the sample mask travel as the second and third 16-bit channel.
  if (target.format != Format::uint16) fault("SPI_SHADER_Z_FORMAT is a 16-bit format other than UINT16");
  target.written[kDepthValue] = target.written[kCoverageAlpha] = 0;
}

// In each pair of lanes, the first export has both sources of the even pixel, and the second those of the odd one.
void FragmentExports::receive_dual_source(Wave& wave, const Export& data) {
  const unsigned index = data.target - kFirstDualSource;
  if (index != dual_source_exports_++) fault("the dual-source exports are out of order");
  store(wave, data, index, ((wave.exec() | wave.exec() >> 1) & kEvenLanes) * 3);
  if (index == 0) return;
  Target &first = targets_[0], &second = targets_[1];
  for (unsigned channel = 0; channel < first.channels.size(); ++channel) {
    for (unsigned lane = 0; lane < wave.size(); lane += 2)
      std::swap(first.channels[channel][lane + 1], second.channels[channel][lane]);
    const LaneMask unlike = (first.written[channel] >> 1 ^ second.written[channel]) & kEvenLanes;
    first.written[channel] ^= unlike << 1;
    second.written[channel] ^= unlike;
  }
}

void FragmentExports::receive_words(Wave& wave, const Export& data, LaneMask lanes, Target& target) {
  const unsigned count = target.format == Format::r32 ? 1 : target.format == Format::abgr32 ? 4 : 2;
  for (unsigned channel = 0; channel < 4; ++channel) {
    const unsigned source = target.format != Format::ar32 || channel == 0 ? channel : channel == kAlpha ? 1 : count;
    if (source >= count) {
      target.channels[channel].fill(channel == kAlpha ? kFloatOne : 0);
    } else if (bit(data.enabled, source)) {
      target.channels[channel] = wave.vgpr(data.vgprs[source], lanes);
      target.written[channel] = lanes & ~wave.unwritten(data.vgprs[source]);
    }
  }
}

void FragmentExports::receive_halves(Wave& wave, const Export& data, LaneMask lanes, Target& target) const {
  using image::Numeric;
  constexpr Numeric kNumerics[] = {Numeric::floating, Numeric::unorm, Numeric::snorm, Numeric::uint, Numeric::sint};
  const Numeric numeric = kNumerics[static_cast<unsigned>(target.format) - static_cast<unsigned>(Format::fp16)];
  const image::Format pair{image::Packing::plain, numeric, {16, 16}, 2, 4};
  for (unsigned source = 0; source < 2; ++source) {
    if ((is_gfx11_ ? bits(data.enabled, source, 1) : bits(data.enabled, 2 * source, 2)) == 0) continue;
    const Lanes& words = wave.vgpr(data.vgprs[source], lanes);
    for (unsigned lane = 0; lane < wave.size(); ++lane) {
      const image::Texel texel = numeric == Numeric::floating
                                     ? image::Texel{widen(words[lane]), widen(words[lane] >> 16)}
                                     : image::unpack(pair, reinterpret_cast<const uint8_t*>(&words[lane]));
      target.channels[2 * source][lane] = texel[0];
      target.channels[2 * source + 1][lane] = texel[1];
    }
    target.written[2 * source] = lanes & ~wave.unwritten(data.vgprs[source], 0xffff);
    target.written[2 * source + 1] = lanes & ~wave.unwritten(data.vgprs[source], 0xffff0000);
  }
}

LaneMask FragmentExports::end_wave(LaneMask live) const {
  if (has_export_space_ && !is_done_) fault("the fragment shader ended without an export marked done");
  if (has_export_space_ && !valid_) fault("no export of the fragment shader carries the valid mask");
  if (dual_source_exports_ == 1) fault("the second dual-source export is missing");
  const LaneMask kept = live & valid_.value_or(live);
  if (kept != live && !may_kill_) fault("the fragment shader discards, but DB_SHADER_CONTROL does not enable it");
  if (may_kill_ && !has_export_space_) fault("a discarding fragment shader needs an export format for its null export");
  return kept;
}

void FragmentExports::require_second_source(unsigned channels, LaneMask lanes) const {
  if (is_gfx11_ && channels != 0 && lanes != 0 && dual_source_exports_ == 0)
    fault("blending reads a second source, but the shader does not export to the dual-source targets");
  require(1, channels, lanes);
}

void FragmentExports::require(unsigned target, unsigned channels, LaneMask lanes) const {
  for (const unsigned channel : EachLane(channels)) {
    const LaneMask missing = lanes & ~targets_[target].written[channel];
    if (missing == 0) continue;
    fault("lane %d of the fragment shader %s channel %u of export target %u", std::countr_zero(missing),
          targets_[target].is_exported ? "exports an unwritten value as" : "does not export", channel, target);
  }
}

}  // namespace vkgraft::simulator::graphics
