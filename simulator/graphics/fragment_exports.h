// Collects what a fragment wave exports, and checks it against the formats in the registers.
#pragma once

#include <array>
#include <optional>

#include "simulator/graphics/colour_target.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator::graphics {

class FragmentExports {
 public:
  // The channels of the export to the depth block.
  enum DepthChannel : uint8_t { kDepthValue, kStencilReference, kSampleMask, kCoverageAlpha };
  static constexpr unsigned kDepthTarget = kMaxColourTargets;

  explicit FragmentExports(const Registers& registers);

  void begin_wave();
  void receive(Wave& wave, const Export& data);
  // Returns those of `live` that the shader kept.
  LaneMask end_wave(LaneMask live) const;

  // Faults unless these channels of a target hold defined values in these lanes.
  void require(unsigned target, unsigned channels, LaneMask lanes) const;
  void require_second_source(unsigned channels, LaneMask lanes) const;
  // Colours are floats or integers, in the order red, green, blue, alpha.
  image::Texel value(unsigned target, unsigned lane) const {
    const auto& channels = targets_[target].channels;
    return {channels[0][lane], channels[1][lane], channels[2][lane], channels[3][lane]};
  }

 private:
  enum class Format : uint8_t { none, r32, gr32, ar32, fp16, unorm16, snorm16, uint16, sint16, abgr32 };

  struct Target {
    Format format = Format::none;
    bool is_exported = false;
    std::array<Lanes, 4> channels;
    std::array<LaneMask, 4> written{};
  };

  void store(Wave& wave, const Export& data, unsigned index, LaneMask lanes);
  void receive_dual_source(Wave& wave, const Export& data);
  static void receive_words(Wave& wave, const Export& data, LaneMask lanes, Target& target);
  void receive_halves(Wave& wave, const Export& data, LaneMask lanes, Target& target) const;

  std::array<Target, kMaxColourTargets + 1> targets_;
  bool is_gfx11_;
  bool has_export_space_ = false;
  bool may_kill_;
  bool is_done_ = false;
  unsigned dual_source_exports_ = 0;
  std::optional<LaneMask> valid_;
};

}  // namespace vkgraft::simulator::graphics
