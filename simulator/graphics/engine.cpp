// The packets of the graphics queue: draws, their index state, and queries.
#include <algorithm>

#include "simulator/graphics/pipeline.h"
#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator {
namespace graphics {
namespace {

enum class Event : uint8_t {
  sample_stream_1 = 1,
  sample_stream_2,
  sample_stream_3,
  sample_passed = 21,  // Before GFX11.
  start_statistics = 25,
  stop_statistics,
  sample_statistics = 30,
  sample_stream_0 = 32,
  dump_pixel_counters = 57,
};

constexpr Field kEventType{0, 0, 6};
constexpr Field kCountsFromFeedback{1, 6, 1};
constexpr Field kUserRegister{0, 0, 16};  // In each word of an indirect draw that names one.
constexpr Field kCountIsInMemory{3, 30, 1}, kPassesDrawId{3, 31, 1};

constexpr uint64_t kResultIsValid = uint64_t{1} << 63;
constexpr unsigned kBytesPerRenderBackend = 16;

class Engine final : public GraphicsEngine {
 public:
  Engine(Gpu& gpu, Registers& registers) : gpu_(gpu), registers_(registers), pipeline_(gpu, registers) {}

  bool execute(Packet packet, Body body) override {
    switch (packet) {
      case Packet::set_base: indirect_base_ = pair_at(body, 1); break;
      case Packet::index_base: index_base_ = pair_at(body, 0); break;
      case Packet::index_buffer_size: index_count_ = word_at(body, 0); break;
      case Packet::num_instances: instances_ = word_at(body, 0); break;
      case Packet::draw_index_auto:
        if (field_of(body, kCountsFromFeedback) != 0) unmodelled("a draw whose count comes from transform feedback");
        draw({.count = word_at(body, 0), .instances = instances_});
        break;
      case Packet::draw_index_2: draw({word_at(body, 3), instances_, true, pair_at(body, 1), word_at(body, 0)}); break;
      case Packet::draw_index_offset_2:
        draw(indexed_from(word_at(body, 1), word_at(body, 0), {word_at(body, 2), instances_}));
        break;
      case Packet::draw_indirect: draw_indirect(body, false, 0); break;
      case Packet::draw_index_indirect: draw_indirect(body, true, 0); break;
      case Packet::draw_indirect_multi: draw_indirect_multi(body, false); break;
      case Packet::draw_index_indirect_multi: draw_indirect_multi(body, true); break;
      case Packet::event_write: write_event(body); break;
      case Packet::event_write_zpass: write_passed_samples(pair_at(body, 0)); break;
      default: return false;
    }
    return true;
  }

 private:
  void draw(const DrawCall& call) {
    const PipelineStatistics before = statistics_.pipeline;
    pipeline_.draw(call, statistics_);
    if (!counts_statistics_) statistics_.pipeline = before;
  }

  // Makes a draw read the index buffer, of `size` indices, from one of them on.
  DrawCall indexed_from(uint32_t first_index, uint32_t size, DrawCall call) const {
    call.is_indexed = true;
    call.index_address = index_base_ + uint64_t{first_index} * index_bytes(registers_);
    call.readable_indices = size - std::min(size, first_index);
    return call;
  }

  // Indirect draws pass values to the shader in the user registers that the packet names; 0 names none.
  void set_user_register(uint32_t word, uint32_t value) {
    if (kUserRegister.in(word) != 0) registers_.set(Registers::kShaderBase + 4 * kUserRegister.in(word), value);
  }

  void draw_indirect(Body body, bool is_indexed, uint64_t offset) {
    const auto argument = [&](unsigned n) {
      return gpu_.memory.load<uint32_t>(indirect_base_ + word_at(body, 0) + offset + 4 * n);
    };
    const DrawCall call{.count = argument(0), .instances = argument(1)};
    set_user_register(word_at(body, 1), argument(is_indexed ? 3 : 2));
    set_user_register(word_at(body, 2), argument(is_indexed ? 4 : 3));
    draw(is_indexed ? indexed_from(argument(2), index_count_, call) : call);
  }

  void draw_indirect_multi(Body body, bool is_indexed) {
    uint32_t count = word_at(body, 4);
    if (field_of(body, kCountIsInMemory) != 0) count = std::min(count, gpu_.memory.load<uint32_t>(pair_at(body, 5)));
    for (uint32_t draw_id = 0; draw_id < count; ++draw_id) {
      if (field_of(body, kPassesDrawId) != 0) set_user_register(word_at(body, 3), draw_id);
      draw_indirect(body, is_indexed, uint64_t{draw_id} * word_at(body, 7));
    }
  }

  // The other events flush or wait, and all work is already done here.
  void write_event(Body body) {
    if (counts_statistics_)
      statistics_.pipeline.compute_invocations += gpu_.counters.compute_invocations - compute_seen_;
    compute_seen_ = gpu_.counters.compute_invocations;
    switch (static_cast<Event>(field_of(body, kEventType))) {
      case Event::sample_passed:
        if (gpu_.generation() >= Generation::gfx11) break;
        [[fallthrough]];
      case Event::dump_pixel_counters: return write_passed_samples(pair_at(body, 1));
      case Event::start_statistics: counts_statistics_ = true; break;
      case Event::stop_statistics: counts_statistics_ = false; break;
      case Event::sample_statistics: return write_statistics(pair_at(body, 1));
      case Event::sample_stream_0:
      case Event::sample_stream_1:
      case Event::sample_stream_2:
      case Event::sample_stream_3:  // NGG shaders count their primitives themselves, so these stay zero.
        return gpu_.memory.store(pair_at(body, 1), std::array{kResultIsValid, kResultIsValid});
    }
  }

  // GFX11 adds three counters for mesh and task shaders.
  void write_statistics(uint64_t address) {
    gpu_.memory.store(address, statistics_.pipeline);
    if (gpu_.generation() >= Generation::gfx11)
      gpu_.memory.store(address + sizeof(PipelineStatistics), std::array<uint64_t, 3>{});
  }

  // Each render backend writes its own count. The first has seen all samples.
  void write_passed_samples(uint64_t address) {
    uint64_t count = statistics_.passed_samples;
    for (const unsigned backend : EachLane(gpu_.device.enabled_render_backends_mask)) {
      gpu_.memory.store(address + backend * kBytesPerRenderBackend, count | kResultIsValid);
      count = 0;
    }
  }

  Gpu& gpu_;
  Registers& registers_;
  Pipeline pipeline_;
  uint64_t indirect_base_ = 0, index_base_ = 0;
  uint32_t index_count_ = 0, instances_ = 1;

  Statistics statistics_;
  bool counts_statistics_ = true;
  uint64_t compute_seen_ = 0;
};

}  // namespace
}  // namespace graphics

std::unique_ptr<GraphicsEngine> make_graphics_engine(Gpu& gpu, Registers& registers) {
  return std::make_unique<graphics::Engine>(gpu, registers);
}

}  // namespace vkgraft::simulator
