// Runs a vertex shader in the NGG stage, and checks its dealings with the hardware around it.
#pragma once

#include <optional>
#include <vector>

#include "simulator/graphics/assembly.h"
#include "simulator/graphics/attribute_ring.h"
#include "simulator/graphics/primitive.h"
#include "simulator/wave/wave.h"

namespace vkgraft::simulator::graphics {

class VertexStage final : StageHooks {
 public:
  VertexStage(Gpu& gpu, const Registers& registers);

  // Reads and checks the registers.
  void begin_draw();
  // Returns the number of primitives that the subgroup exported, null ones included.
  unsigned run(const Subgroup& subgroup);
  // Empty for a null primitive.
  std::optional<Primitive> primitive(unsigned thread) const;

 private:
  static constexpr unsigned kMaxPositions = 4;

  struct Counts {
    unsigned vertices = 0, primitives = 0;
  };
  struct Thread {
    ExportedVectors<kMaxPositions> positions;
    uint32_t connectivity = 0;
    Parameters parameters;
    uint8_t exported_positions = 0;  // A bit for each target.
    bool exported_primitive = false;
  };

  void export_data(Wave& wave, const Export& data) override;
  void send_message(Wave& wave, uint32_t message) override;

  void store_attribute(Wave& wave, const SwizzledStore& store) override;

  void check_resources() const;
  void launch(Wave wave, const Subgroup& subgroup, unsigned wave_count) const;
  void export_position(Wave& wave, const Export& data, unsigned position);
  void export_primitive(Wave& wave, const Export& data);
  void check_exports(unsigned thread_count) const;
  ExportedVertex read_vertex(unsigned thread, bool is_provoking) const;

  Gpu& gpu_;
  const Registers& registers_;
  WaveGroup waves_;
  std::vector<Thread> threads_;

  ShaderSetup shader_;
  std::optional<AttributeRing> ring_;  // From GFX11 on, in place of parameter exports.
  PrimitiveKind kind_ = PrimitiveKind::triangle;
  bool is_passthrough_ = false;
  bool needs_allocation_ = true;
  unsigned position_count_ = 0, parameter_count_ = 0;

  Counts input_, output_;
  std::optional<Counts> allocated_;
};

}  // namespace vkgraft::simulator::graphics
