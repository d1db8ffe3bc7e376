// One draw, from its indices to the framebuffer.
#pragma once

#include "simulator/graphics/statistics.h"
#include "simulator/graphics/vertex_stage.h"

namespace vkgraft::simulator::graphics {

class Pipeline {
 public:
  Pipeline(Gpu& gpu, const Registers& registers);

  void draw(const DrawCall& call, Statistics& statistics);

 private:
  Gpu& gpu_;
  const Registers& registers_;
  VertexStage vertex_stage_;
  WaveGroup fragment_waves_;
};

}  // namespace vkgraft::simulator::graphics
