#include "simulator/graphics/fragment_exports.h"

#include <algorithm>
#include <bit>

#include "compiler/isa/fields.h"
#include "simulator/graphics/register_map.h"

namespace vkgraft::simulator::graphics {
namespace {

constexpr auto kNullTarget = static_cast<unsigned>(isa::ExportTarget::null);
constexpr unsigned kAlpha = 3;
constexpr uint32_t kOne = 0x3f800000;

uint32_t widen(uint16_t half) { return std::bit_cast<uint32_t>(image::float_from_half(half)); }

}  // namespace

FragmentExports::FragmentExports(const Registers& registers) : may_kill_(bit(registers[DB_SHADER_CONTROL], 6)) {
  for (unsigned i = 0; i < targets_.size(); ++i) {
    const uint32_t code = i == kDepthTarget ? bits(registers[SPI_SHADER_Z_FORMAT], 0, 4)
                                            : bits(registers[SPI_SHADER_COL_FORMAT], 4 * i, 4);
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
  valid_.reset();
}

void FragmentExports::receive(Wave& wave, const Export& data) {
  if (data.target > kNullTarget) fault("a fragment shader exports to target %u", data.target);
  if (is_done_) fault("an export follows the one marked done");
  is_done_ = data.done;
  if (data.valid_mask) valid_ = wave.exec();
  if (data.target == kNullTarget || data.enabled == 0 || !has_export_space_) return;

  Target& target = targets_[data.target];
  if (target.format == Format::none) fault("export target %u has no format in the registers", data.target);
  if (target.is_exported) fault("target %u is exported twice", data.target);
  target.is_exported = true;
  const bool is_16_bit = target.format >= Format::fp16 && target.format <= Format::sint16;
  if (data.compressed != is_16_bit) {
    fault("the export is %scompressed, but its format in the registers has %d-bit channels",
          data.compressed ? "" : "not ", is_16_bit ? 16 : 32);
  }
  if (!is_16_bit) return receive_words(wave, data, target);
  if (data.target == kDepthTarget) return receive_packed_depth(wave, data, target);
  receive_halves(wave, data, target);
}

void FragmentExports::receive_words(Wave& wave, const Export& data, Target& target) {
  const unsigned count = target.format == Format::r32 ? 1 : target.format == Format::abgr32 ? 4 : 2;
  for (unsigned channel = 0; channel < 4; ++channel) {
    const unsigned source = target.format != Format::ar32 || channel == 0 ? channel : channel == kAlpha ? 1 : count;
    if (source >= count) {
      target.channels[channel].fill(channel == kAlpha ? kOne : 0);
    } else if (bit(data.enabled, source)) {
      target.channels[channel] = wave.vgpr(data.vgprs[source], wave.exec());
      target.written[channel] = wave.exec() & ~wave.unwritten(data.vgprs[source]);
    }
  }
}

void FragmentExports::receive_halves(Wave& wave, const Export& data, Target& target) {
  using image::Numeric;
  constexpr Numeric kNumerics[] = {Numeric::floating, Numeric::unorm, Numeric::snorm, Numeric::uint, Numeric::sint};
  const Numeric numeric = kNumerics[static_cast<unsigned>(target.format) - static_cast<unsigned>(Format::fp16)];
  const image::Format pair{image::Packing::plain, numeric, {16, 16}, 2, 4};
  const LaneMask exec = wave.exec();
  for (unsigned source = 0; source < 2; ++source) {
    if (bits(data.enabled, 2 * source, 2) == 0) continue;
    const Lanes& words = wave.vgpr(data.vgprs[source], exec);
    for (unsigned lane = 0; lane < wave.size(); ++lane) {
      const image::Texel texel = numeric == Numeric::floating
                                     ? image::Texel{widen(words[lane]), widen(words[lane] >> 16)}
                                     : image::unpack(pair, reinterpret_cast<const uint8_t*>(&words[lane]));
      target.channels[2 * source][lane] = texel[0];
      target.channels[2 * source + 1][lane] = texel[1];
    }
    target.written[2 * source] = exec & ~wave.unwritten(data.vgprs[source], 0xffff);
    target.written[2 * source + 1] = exec & ~wave.unwritten(data.vgprs[source], 0xffff0000);
  }
}

// Without a depth, the stencil reference and the sample mask travel as the second and third 16-bit channel.
void FragmentExports::receive_packed_depth(Wave& wave, const Export& data, Target& target) {
  if (target.format != Format::uint16) fault("SPI_SHADER_Z_FORMAT is a 16-bit format other than UINT16");
  receive_halves(wave, data, target);
  target.written[kDepthValue] = target.written[kCoverageAlpha] = 0;
}

LaneMask FragmentExports::end_wave(LaneMask live) const {
  if (has_export_space_ && !is_done_) fault("the fragment shader ended without an export marked done");
  if (has_export_space_ && !valid_) fault("no export of the fragment shader carries the valid mask");
  const LaneMask kept = live & valid_.value_or(live);
  if (kept != live && !may_kill_) fault("the fragment shader discards, but DB_SHADER_CONTROL does not enable it");
  if (may_kill_ && !has_export_space_) fault("a discarding fragment shader needs an export format for its null export");
  return kept;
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
