// Finds the quads and samples that a shape covers.
#pragma once

#include <functional>

#include "simulator/graphics/sample_pattern.h"

namespace vkgraft::simulator::graphics {

class Rasteriser {
 public:
  Rasteriser(const Registers& registers, const SamplePattern& samples);

  // Calls `emit` for each quad that is not empty, row by row.
  void cover(const Shape& shape, const std::function<void(const Quad&)>& emit) const;

 private:
  const Registers& registers_;
  const SamplePattern& samples_;
};

}  // namespace vkgraft::simulator::graphics
