#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "simulator/gpu/gpu.h"
#include "simulator/wave/lanes.h"

namespace vkgraft::simulator {

class Wave;
struct WaveState;
struct GroupState;

struct ScratchRing {
  uint32_t bytes_per_wave = 0;  // Zero unless the shader enables scratch.
  uint64_t address = 0;         // From GFX11 on. Before, the shader finds the ring itself.
};

// From a TMPRING_SIZE register, and the first of the two that hold the ring's address.
ScratchRing read_scratch_ring(const Registers& registers, uint32_t size_register, uint32_t base_register);

inline constexpr uint32_t kSharedVgprGranule = 8;

// What the registers declare about a hardware shader.
struct ShaderSetup {
  Stage stage = Stage::compute;
  uint64_t address = 0;
  uint32_t wave_size = 64;
  uint32_t rsrc1 = 0;         // Only the VGPR count and the float mode are read; they lie alike in all stages.
  uint32_t shared_vgprs = 0;  // Of a wave64: registers after its own, whose two halves are the same storage.
  uint32_t lds_bytes = 0;
  ScratchRing scratch;
  bool wgp_mode = false;
};

// An `exp` instruction. Read its data with Wave::vgpr, which checks the waits.
struct Export {
  uint32_t target = 0;
  uint32_t enabled = 0;             // The `en` field.
  std::array<uint32_t, 4> vgprs{};  // The four source fields; a compressed export uses the first two.
  bool compressed = false;
  bool done = false;
  bool valid_mask = false;
};

// One register of a store to a swizzled buffer.
struct SwizzledStore {
  const std::array<uint64_t, kMaxLanes>& addresses;
  LaneMask lanes;
  unsigned vgpr;
  unsigned offset;  // Added to each address.
};

// The three values that the rasteriser leaves in LDS for one channel of an attribute, in the order of the
// operand of v_interp_mov_f32.
enum class Parameter : uint8_t { p10, p20, p0 };

// What a graphics stage's waves ask of the hardware around them. Each default is a fault, or does nothing.
class StageHooks {
 public:
  virtual ~StageHooks() = default;

  // Also called when exec is empty.
  virtual void export_data(Wave& wave, const Export& data);
  // s_sendmsg, with its 16-bit immediate. Read the payload with Wave::m0.
  virtual void send_message(Wave& wave, uint32_t message);
  // Fills in one parameter for every lane, and returns the lanes in which it comes from an unwritten value.
  virtual LaneMask interpolation_parameter(Wave& wave, uint32_t attribute, uint32_t channel, Parameter which,
                                           Lanes& values);
  // The only swizzled buffer is the attribute ring of GFX11. Unwritten values may go there.
  virtual void store_attribute(Wave& wave, const SwizzledStore& store);
  // s_endpgm.
  virtual void end(Wave& /*wave*/) {}
};

// Results of loads that sample, and of loads that do not, may reach one register in either order.
enum class LoadPath : uint8_t { memory, sampler };

// One wave, as its launcher and the units that serve it see it. Registers are numbered from 0 in each file.
class Wave {
 public:
  explicit Wave(WaveState& state) : state_(&state) {}

  unsigned index() const;  // In its group.
  unsigned size() const;
  Gpu& gpu() const;

  // Inputs. Whatever is not set, exec included, starts as unwritten. A VGPR beyond the declared count is a fault.
  void set_sgpr(unsigned index, uint32_t value);
  void set_vgpr(unsigned index, const Lanes& values, LaneMask lanes, uint32_t bit_mask = ~0u);
  void set_exec(LaneMask lanes);
  // Copies `count` user-data registers to the SGPRs from `first` on; those never written stay unwritten.
  void set_user_sgprs(unsigned first, const Registers& registers, uint32_t user_data_address, unsigned count);
  // Does nothing without scratch, or on a GPU that sets up a wave's scratch itself.
  void set_scratch_offset(unsigned sgpr);

  // These fault when the value is unwritten or its load was not waited for.
  LaneMask exec() const;
  uint32_t m0() const;
  uint32_t sgpr(unsigned index) const;

  // Faults when a load to one of `lanes` was not waited for. Unwritten bits hold garbage: see `unwritten`.
  const Lanes& vgpr(unsigned index, LaneMask lanes) const;
  // The lanes in which any of `bit_mask` comes from a register or LDS word that nothing wrote.
  LaneMask unwritten(unsigned index, uint32_t bit_mask = ~0u) const;

  // How many stores the wave has begun, and how many of those a wait has shown to be finished.
  uint32_t stores_begun() const;
  uint32_t stores_finished() const;

  // A vector memory instruction calls one of these once, also when exec is empty, after reading its operands.
  void begin_load(LoadPath path);  // Also an atomic that returns.
  void begin_store();
  // Writes `bit_mask` of a register in the active lanes, as a result of the load just begun. The lanes in
  // `unwritten` get an unwritten value, as when their address was unwritten.
  void write_loaded(unsigned index, const Lanes& values, LaneMask unwritten = 0, uint32_t bit_mask = ~0u);

 private:
  WaveState* state_;
};

// Waves that share LDS and barriers: a workgroup, an NGG subgroup or a single fragment wave. Keep one for a whole
// draw or longer, since it reuses its storage.
class WaveGroup {
 public:
  explicit WaveGroup(Gpu& gpu);
  ~WaveGroup();

  // Makes `wave_count` new waves, with unwritten registers and LDS.
  void start(const ShaderSetup& shader, unsigned wave_count, StageHooks& hooks);
  Wave wave(unsigned index);
  // Runs all waves to their end, and adds them to the GPU's counters.
  void run();

 private:
  std::unique_ptr<GroupState> state_;
};

}  // namespace vkgraft::simulator
