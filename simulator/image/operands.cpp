#include "simulator/image/operands.h"

#include <bit>

#include "simulator/wave/lane_loops.h"

namespace vkgraft::simulator::image {
namespace {

constexpr uint32_t kLowHalf = 0xffff;

template <size_t Words>
std::array<uint32_t, Words> read_descriptor(const Wave& wave, isa::Operand operand) {
  std::array<uint32_t, Words> words{};
  for (unsigned i = 0; i < Words; ++i) words[i] = wave.sgpr(operand.index() + i);
  return words;
}

}  // namespace

uint32_t Component::integer(unsigned lane) const {
  if (lanes == nullptr) return 0;
  return is_half ? (*lanes)[lane] >> shift & kLowHalf : (*lanes)[lane];
}

float Component::real(unsigned lane) const {
  return is_half ? half_to_float(integer(lane)) : std::bit_cast<float>(integer(lane));
}

Operands::Operands(Wave& wave, const isa::Instruction& instruction)
    : wave_(wave),
      instruction_(instruction),
      roles_(isa::image_operands(instruction)),
      layout_(isa::image_address_layout(instruction.opcode, instruction.modifiers)),
      exec_(wave.exec()) {
  if (instruction.modifiers.r128) unmodelled("a 128-bit image descriptor");
}

// With no active lane the hardware does not look at the descriptors, which may then hold anything.
ImageView Operands::view() const {
  ImageView view(exec_ != 0 ? read_descriptor<8>(wave_, roles_.resource) : std::array<uint32_t, 8>{},
                 wave_.gpu().generation());
  view.checks_residency = instruction_.modifiers.tfe;
  return view;
}

Sampler Operands::sampler() const { return Sampler(read_descriptor<4>(wave_, roles_.sampler), wave_.gpu().device); }

Component Operands::component(unsigned vgpr, bool is_half, bool is_high) const {
  const uint8_t shift = is_high ? 16 : 0;
  return {&wave_.vgpr(vgpr, exec_), wave_.unwritten(vgpr, is_half ? kLowHalf << shift : ~0u), shift, is_half};
}

Address Operands::address() const {
  // Where the registers are scattered, the last operand may still be a run.
  const unsigned last = roles_.addresses.size() - 1;
  if (last != 0 && last + roles_.addresses[last].dwords() < layout_.dwords)
    fault("the instruction has too few address registers");
  Address address;
  unsigned halves = 0;  // Taken so far.
  const auto take = [&](Component& target, bool is_half) {
    const unsigned word = halves / 2;
    const unsigned vgpr = word < last ? roles_.addresses[word].index() : roles_.addresses[last].index() + word - last;
    target = component(vgpr, is_half, halves % 2 != 0);
    address.unwritten |= target.unwritten;
    halves += is_half ? 1 : 2;
  };
  const auto end_word = [&] { halves += halves % 2; };

  const bool a16 = instruction_.modifiers.a16;
  if (layout_.offset) take(address.offset, false);
  if (layout_.bias) take(address.bias, a16);
  end_word();
  if (layout_.compare) take(address.reference, false);
  for (auto* gradient : {&address.ddx, &address.ddy}) {
    for (unsigned i = 0; i < layout_.gradients; ++i) take((*gradient)[i], layout_.g16);
    end_word();
  }
  for (unsigned i = 0; i < layout_.coordinates; ++i) take(address.coordinates[i], a16);
  if (layout_.lod) take(address.lod, a16);
  if (layout_.lod_clamp) take(address.lod_clamp, a16);
  return address;
}

Component Operands::data(unsigned position) const {
  if (!instruction_.modifiers.d16) return component(roles_.data.index() + position, false, false);
  return component(roles_.data.index() + position / 2, true, position % 2 != 0);
}

void Operands::write_results(LoadPath path, const Format& format, const Results& results, unsigned channel_mask,
                             LaneMask unwritten, LaneMask missing) const {
  const isa::Modifiers& modifiers = instruction_.modifiers;
  std::array<Lanes, 5> words;
  unsigned count = 0;
  for (const unsigned channel : EachLane(channel_mask)) {
    Lanes& word = words[modifiers.d16 ? count / 2 : count];
    for (const unsigned lane : EachLane(exec_)) {
      const uint32_t value = modifiers.d16 ? narrow_channel(format, results[lane][channel]) : results[lane][channel];
      word[lane] = modifiers.d16 && count % 2 != 0 ? word[lane] | value << 16 : value;
    }
    ++count;
  }
  if (modifiers.d16) count = (count + 1) / 2;

  const unsigned first = instruction_.definitions[0].index();
  std::array<LaneMask, 5> stale{};
  if (modifiers.tfe || modifiers.lwe) {
    // A lane gets either its data or the status of a miss.
    words[count++].fill(1);
    for (unsigned i = 0; i < count; ++i) {
      const LaneMask kept = exec_ & (i + 1 == count ? ~missing : missing);
      const Lanes& old = wave_.vgpr(first + i, kept);
      for (const unsigned lane : EachLane(kept)) words[i][lane] = old[lane];
      stale[i] = wave_.unwritten(first + i) & kept;
    }
  }
  wave_.begin_load(path);
  for (unsigned i = 0; i < count; ++i) wave_.write_loaded(first + i, words[i], unwritten | stale[i]);
}

}  // namespace vkgraft::simulator::image
