#include "simulator/graphics/framebuffer.h"

#include <algorithm>

#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator::graphics {
namespace {

enum class ColourMode : uint8_t { disabled, normal, eliminate_fast_clear, resolve, decompress, decompress_fmask };

}  // namespace

Framebuffer::Framebuffer(Memory& memory, const Registers& registers) : depth_stencil(memory, registers) {
  const auto mode = static_cast<ColourMode>(registers.read(kColourMode));
  // GFX11 has neither resolves nor FMASK.
  const ColourMode last_mode =
      registers.generation() < Generation::gfx11 ? ColourMode::decompress_fmask : ColourMode::eliminate_fast_clear;
  if (mode == ColourMode::decompress || mode > last_mode) unmodelled("DCC decompression");
  if (mode == ColourMode::resolve) resolve = {{{memory, registers, 0}, {memory, registers, 1}}};
  // Colours and FMASK are always whole in memory, so the passes that expand them have nothing to do.
  if (mode != ColourMode::normal) return;

  // Exports are numbered without holes, in the order of the targets that the shader writes.
  unsigned export_target = 0;
  for (unsigned index = 0; index < kMaxColourTargets; ++index) {
    const unsigned from_shader = registers.read(kShaderChannels.nth(index));
    if ((from_shader & registers.read(kTargetChannels.nth(index))) != 0 && ColourTarget::is_bound(registers, index)) {
      colours.push_back({export_target, {memory, registers, index}});
    }
    export_target += from_shader != 0;
  }
}

unsigned Framebuffer::samples() const {
  unsigned count = depth_stencil.samples();
  for (const Colour& colour : colours) count = std::max(count, colour.target.samples());
  return count;
}

}  // namespace vkgraft::simulator::graphics
