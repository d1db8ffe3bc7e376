#include "tools/verify/execution.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <map>

#include "tools/system/error.h"
#include "tools/verify/binding.h"
#include "tools/verify/draw.h"
#include "tools/verify/edits.h"

namespace vkgraft::tools::verify {
namespace {

using simulator::ExportedVertex;

template <class Function>
Function simulator_function(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (!function) throw Error("the simulator is not loaded");
  return reinterpret_cast<Function>(function);
}

simulator::Report submit(Scene& scene, Phase phase) {
  static const auto take_report = simulator_function<simulator::TakeReportFunction>(simulator::kTakeReportSymbol);
  scene.submit(phase);
  simulator::Report report;
  take_report(&report);
  if (phase != Phase::work && report.outcome != simulator::Outcome::ok) {
    throw Error(std::string("the simulator stopped in the driver's own copies: ") + report.message);
  }
  return report;
}

// Keeps what the vertex shader exported, then moves each primitive to a place of its own on the screen. Seeded
// matrices would hardly ever put it there, and this way both compilers' fragment shaders see the same pixels.
class PrimitivePlacer {
 public:
  explicit PrimitivePlacer(uint32_t layers) : layers_(layers) { observe()(on_primitive, this); }
  ~PrimitivePlacer() { observe()(nullptr, nullptr); }
  PrimitivePlacer(const PrimitivePlacer&) = delete;
  PrimitivePlacer& operator=(const PrimitivePlacer&) = delete;

  void add_outputs(std::vector<Output>& outputs, bool invariant) const {
    outputs.push_back(as_output("position", positions_, 4, Encoding::floating));
    outputs.back().exact = invariant;
    outputs.push_back(as_output("clip and cull distances", varying_distances(), kDistances, Encoding::floating));
    outputs.push_back(as_output("point size", point_sizes_, 1, Encoding::floating));
    outputs.push_back(as_output("layer and viewport", routes_, 2, Encoding::unsigned_integer));
  }

 private:
  static constexpr uint32_t kCellSize = 8;
  static constexpr uint32_t kColumns = kTargetSize.width / kCellSize;
  static constexpr uint32_t kCells = kColumns * (kTargetSize.height / kCellSize);

  static constexpr size_t kDistances = std::extent_v<decltype(ExportedVertex::clip_cull)>;
  using Distances = std::array<float, kDistances>;

  struct Corner {
    float x, y;  // In pixels, within the cell.
    float depth, w;
  };

  static simulator::ObservePrimitivesFunction observe() {
    return simulator_function<simulator::ObservePrimitivesFunction>(simulator::kObservePrimitivesSymbol);
  }

  static void append(std::string& bytes, const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  static Output as_output(const char* name, const std::string& bytes, uint32_t components, Encoding encoding) {
    Layout layout{.stride = components * 4};
    for (uint32_t i = 0; i < components; ++i) layout.repeated.push_back({i * 32, 32, encoding});
    return {.name = name, .layout = layout, .after = bytes, .element = "vertex"};
  }

  // A distance that is the same at all vertices and not negative does nothing. RADV drops it if it is a constant, and
  // may move the others up, so it is left out on both sides.
  std::string varying_distances() const {
    std::vector<size_t> kept;
    for (size_t i = 0; i < kDistances; ++i) {
      const auto matters = [&](const Distances& each) { return each[i] != distances_.front()[i] || each[i] < 0; };
      if (std::ranges::any_of(distances_, matters)) kept.push_back(i);
    }
    std::string bytes;
    for (const Distances& each : distances_) {
      for (size_t i = 0; i < kDistances; ++i) append(bytes, i < kept.size() ? each[kept[i]] : 0.0F);
    }
    return bytes;
  }

  static void on_primitive(void* self, ExportedVertex* vertices, uint32_t count) {
    static_cast<PrimitivePlacer*>(self)->keep({vertices, count});
    static_cast<PrimitivePlacer*>(self)->place({vertices, count});
  }

  void keep(std::span<ExportedVertex> vertices) {
    for (ExportedVertex vertex : vertices) {
      for (uint32_t i = 0; i < std::size(vertex.clip_cull); ++i) {
        if (!(vertex.clip_cull_mask >> i & 1)) vertex.clip_cull[i] = 0;
      }
      append(positions_, vertex.position);
      distances_.push_back(std::to_array(vertex.clip_cull));
      if (vertices.size() == 1) append(point_sizes_, vertex.point_size);
      append(routes_, vertex.layer);
      append(routes_, vertex.viewport);
    }
  }

  // Once a layer's cells are taken, further primitives go off the screen. Every other triangle faces away.
  void place(std::span<ExportedVertex> vertices) {
    constexpr Corner kCorners[] = {{0.25F, 0.375F, 0.25F, 1}, {7.75F, 1.25F, 0.5F, 1.5F}, {2.25F, 7.75F, 0.75F, 2}};
    constexpr Corner kPoint = {4, 4, 0.5F, 1};
    uint32_t layer = 0;
    for (const ExportedVertex& vertex : vertices) layer = std::max(layer, vertex.layer % layers_);
    const uint32_t cell = used_cells_[layer]++;
    const uint32_t column = cell < kCells ? cell % kColumns : 2 * kColumns;
    const uint32_t row = cell % kCells / kColumns;
    for (size_t i = 0; i < vertices.size(); ++i) {
      const Corner corner = vertices.size() == 1 ? kPoint : kCorners[cell % 2 == 0 ? i : 2 - i];
      const float x = (column * kCellSize + corner.x) * 2 / kTargetSize.width - 1;
      const float y = (row * kCellSize + corner.y) * 2 / kTargetSize.height - 1;
      vertices[i] = {.position = {x * corner.w, y * corner.w, corner.depth * corner.w, corner.w},
                     .point_size = kCellSize - 2,
                     .layer = layer};
    }
  }

  uint32_t layers_;
  std::map<uint32_t, uint32_t> used_cells_;
  std::string positions_;
  std::vector<Distances> distances_;
  std::string point_sizes_;
  std::string routes_;
};

void record_dispatch(Scene& scene, const Program& program) {
  constexpr uint32_t kSmallWorkgroup = 128;
  bind_pipeline(scene, program);
  const uint32_t depth = scene.inputs().large() && program.stages.front().workgroup_size <= kSmallWorkgroup ? 2 : 1;
  vkCmdDispatch(scene.commands(), scene.inputs().single_workgroup() ? 1 : 2, scene.inputs().large() ? 2 : 1, depth);
}

// Depth and positions come out whatever a fragment shader does, so they count only where it has nothing else to show.
bool wrote_something(const Program& program, const std::vector<Output>& outputs) {
  const Reflection* fragment = program.stage(VK_SHADER_STAGE_FRAGMENT_BIT);
  const auto is_drawn = [&](const Varying& output) { return program.targets.writes_color(output.location); };
  const bool has_colors = fragment && std::any_of(fragment->outputs.begin(), fragment->outputs.end(), is_drawn);
  return std::any_of(outputs.begin(), outputs.end(), [&](const Output& output) {
    const bool incidental = output.before.empty() || output.name.starts_with(kDepthOutput);
    return !(has_colors && incidental) && was_written(output);
  });
}

}  // namespace

Execution execute(const Device& device, const Program& program, const InputSet& inputs) {
  Scene scene(device, inputs);
  if (program.is_compute()) {
    record_dispatch(scene, program);
  } else {
    record_draw(scene, program);
  }
  submit(scene, Phase::upload);

  Execution execution;
  std::vector<Output> vertices;
  {
    PrimitivePlacer placer(program.targets.layers);
    execution.report = submit(scene, Phase::work);
    if (const Reflection* vertex = program.stage(VK_SHADER_STAGE_VERTEX_BIT)) {
      placer.add_outputs(vertices, vertex->invariant_position);
    }
  }
  if (!execution.completed()) return execution;

  submit(scene, Phase::read_back);
  execution.outputs = std::move(vertices);
  for (Output& output : scene.take_outputs()) execution.outputs.push_back(std::move(output));
  execution.wrote_something = wrote_something(program, execution.outputs);
  return execution;
}

}  // namespace vkgraft::tools::verify
