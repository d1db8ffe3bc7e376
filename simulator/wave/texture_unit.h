#pragma once

// What waves need from simulator/image, which defines these functions.

#include <array>
#include <cstdint>

#include "simulator/gpu/chips.h"

namespace vkgraft::isa {
struct Instruction;
}

namespace vkgraft::simulator {

class Wave;

// Any MIMG instruction.
void execute_image_instruction(Wave& wave, const isa::Instruction& instruction);

// The format in a descriptor's FORMAT field, by its number on GFX10.3.
uint32_t common_format(Generation generation, uint32_t field);

// For typed buffer access. Formats are numbered as on GFX10.3.
struct BufferFormat {
  uint32_t bytes = 0;  // Of an element; 0 for the invalid format.
  uint32_t channels = 0;
  uint32_t channel_bytes = 0;  // Of a packed format: the element's size.
  bool integer = false;        // Registers hold integers, not floats.
  bool is_signed = false;
};
BufferFormat buffer_format(uint32_t format);

// Convert between an element and the 32-bit register values of its channels, in memory order. The caller applies
// the descriptor's channel selection, the defaults of missing channels, and 16-bit packing.
std::array<uint32_t, 4> decode_buffer_element(uint32_t format, const uint8_t* element);
void encode_buffer_element(uint32_t format, const std::array<uint32_t, 4>& channels, uint8_t* element);

}  // namespace vkgraft::simulator
