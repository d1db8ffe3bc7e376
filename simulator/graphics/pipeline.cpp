#include "simulator/graphics/pipeline.h"

#include "simulator/graphics/fragment_stage.h"
#include "simulator/graphics/register_fields.h"
#include "simulator/graphics/setup.h"

namespace vkgraft::simulator {
namespace {

struct Observer {
  PrimitiveObserver function = nullptr;
  void* user = nullptr;
};
thread_local Observer observer;

}  // namespace

extern "C" [[gnu::visibility("default")]] void vkgraft_simulator_observe_primitives(PrimitiveObserver function,
                                                                                    void* user) {
  observer = {function, user};
}

namespace graphics {

Pipeline::Pipeline(Gpu& gpu, const Registers& registers)
    : gpu_(gpu), registers_(registers), vertex_stage_(gpu, registers), fragment_waves_(gpu) {}

void Pipeline::draw(const DrawCall& call, Statistics& statistics) {
  if (call.count == 0 || call.instances == 0) return;
  gpu_.border_colour_table = registers_.read_address(TA_BC_BASE_ADDR, TA_BC_BASE_ADDR_HI);
  vertex_stage_.begin_draw();
  std::optional<FragmentStage> fragment_stage;  // Empty if rasterisation is off.
  if (!registers_.has(kDiscardsPrimitives)) fragment_stage.emplace(gpu_, registers_, fragment_waves_, statistics);
  const Clipper clipper(registers_);
  const Setup setup(registers_, [&](const Shape& shape) { fragment_stage->draw(shape); });
  PipelineStatistics& counts = statistics.pipeline;

  const uint64_t vertices = assemble(gpu_.memory, registers_, call, [&](const Subgroup& subgroup) {
    counts.vertex_invocations += subgroup.vertices.size();
    counts.input_primitives += subgroup.primitives.size();
    const unsigned exported = vertex_stage_.run(subgroup);
    counts.clipper_invocations += exported;
    if (!fragment_stage) return;
    for (unsigned thread = 0; thread < exported; ++thread) {
      std::optional<Primitive> primitive = vertex_stage_.primitive(thread);
      if (!primitive) continue;
      if (observer.function != nullptr) {
        observer.function(observer.user, primitive->vertices.data(), corner_count(primitive->kind));
      }
      const ClippedPolygon polygon = clipper.clip(*primitive);
      if (polygon.count < corner_count(primitive->kind)) continue;
      ++counts.clipped_primitives;
      setup.add(*primitive, polygon);
    }
    fragment_stage->flush();  // The next subgroup overwrites the attributes.
  });
  counts.input_vertices += vertices;
}

}  // namespace graphics
}  // namespace vkgraft::simulator
