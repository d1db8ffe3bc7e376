// The targets of a draw, and what the registers say about the way from a fragment shader to them.
#pragma once

#include <optional>
#include <vector>

#include "simulator/graphics/colour_target.h"
#include "simulator/graphics/depth_stencil.h"

namespace vkgraft::simulator::graphics {

struct Framebuffer {
  struct Colour {
    unsigned export_target;
    ColourTarget target;
  };

  Framebuffer(Memory& memory, const Registers& registers);
  unsigned samples() const;

  DepthStencil depth_stencil;
  std::vector<Colour> colours;  // Those that the draw can change.
  // In the colour block's resolve mode: the source and the destination.
  std::optional<std::array<ColourTarget, 2>> resolve;
};

}  // namespace vkgraft::simulator::graphics
