// The register side of an image instruction: its descriptors, its address and its data.
#pragma once

#include <array>

#include "compiler/isa/image.h"
#include "compiler/isa/instruction.h"
#include "simulator/image/descriptors.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator::image {

// One value of an address or of data: a register, or half of one.
struct Component {
  const Lanes* lanes = nullptr;
  LaneMask unwritten = 0;
  uint8_t shift = 0;
  bool is_half = false;

  explicit operator bool() const { return lanes != nullptr; }
  // An absent component reads as zero.
  uint32_t integer(unsigned lane) const;
  float real(unsigned lane) const;
};

struct Address {
  Component offset, bias, reference, lod, lod_clamp;
  std::array<Component, 3> ddx, ddy;
  std::array<Component, 4> coordinates;
  LaneMask unwritten = 0;  // In any component.
};

// What each lane gets back, before the instruction's channel mask is applied.
using Results = std::array<Texel, kMaxLanes>;

class Operands {
 public:
  Operands(Wave& wave, const isa::Instruction& instruction);

  Wave& wave() const { return wave_; }
  const isa::Instruction& instruction() const { return instruction_; }
  const isa::ImageAddressLayout& layout() const { return layout_; }
  LaneMask exec() const { return exec_; }

  ImageView view() const;
  Sampler sampler() const;
  Address address() const;
  // The value that is this far into the data of a store or an atomic.
  Component data(unsigned position) const;

  // Starts the load, and fills the result registers with the channels in `channel_mask`. The lanes in `missing`
  // read a page that is not resident.
  void write_results(LoadPath path, const Format& format, const Results& results, unsigned channel_mask,
                     LaneMask unwritten, LaneMask missing = 0) const;

 private:
  Component component(unsigned vgpr, bool is_half, bool is_high) const;

  Wave& wave_;
  const isa::Instruction& instruction_;
  isa::ImageOperands roles_;
  isa::ImageAddressLayout layout_;
  LaneMask exec_;
};

}  // namespace vkgraft::simulator::image
