#include "simulator/wave/texture_unit.h"

#include "simulator/image/instructions.h"

namespace vkgraft::simulator {

void execute_image_instruction(Wave& wave, const isa::Instruction& instruction) {
  const image::Operands operands(wave, instruction);
  if (instruction.modifiers.dmask == 0) fault("an image instruction with an empty channel mask");
  if (instruction.info().has(isa::kSampler)) return image::execute_sample(operands);
  if (instruction.info().has(isa::kAtomic)) return image::execute_atomic(operands);
  switch (instruction.opcode) {
    case isa::Opcode::image_load:
    case isa::Opcode::image_load_mip: return image::execute_load(operands);
    case isa::Opcode::image_store:
    case isa::Opcode::image_store_mip: return image::execute_store(operands);
    case isa::Opcode::image_get_resinfo: return image::execute_resource_query(operands);
    default: unmodelled("this image instruction");
  }
}

uint32_t common_format(Generation generation, uint32_t field) {
  // Beyond the formats that buffers have too, GFX11 keeps three runs.
  constexpr uint32_t kBufferFormats = 64;
  struct Run {
    uint8_t first, count, common;
  };
  constexpr Run kRuns[] = {{64, 3, 128}, {67, 6, 132}, {109, 14, 169}};
  if (generation < Generation::gfx11) return field;
  if (field < kBufferFormats) return static_cast<uint32_t>(isa::find_buffer_format(field, generation));
  for (const Run run : kRuns) {
    if (field - run.first < run.count) return field - run.first + run.common;
  }
  unmodelled("format %u", field);
}

BufferFormat buffer_format(uint32_t code) {
  const image::Format& format = image::resource_format(code);
  if (!format.valid() && code != 0) unmodelled("buffer format %u", code);
  const bool is_packed = format.bits[0] % 8 != 0;
  const image::Numeric numeric = format.numeric;
  return {.bytes = format.bytes,
          .channels = format.channels,
          .channel_bytes = is_packed ? format.bytes : format.bits[0] / 8u,
          .integer = format.is_integer(),
          .is_signed = numeric == image::Numeric::sint || numeric == image::Numeric::snorm ||
                       numeric == image::Numeric::sscaled};
}

std::array<uint32_t, 4> decode_buffer_element(uint32_t format, const uint8_t* element) {
  return image::unpack(image::resource_format(format), element);
}

void encode_buffer_element(uint32_t format, const std::array<uint32_t, 4>& channels, uint8_t* element) {
  image::pack(image::resource_format(format), channels, element);
}

}  // namespace vkgraft::simulator
