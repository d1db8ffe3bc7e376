// How many registers an image instruction's address and data take, and what each address word means.
#pragma once

#include "compiler/isa/modifiers.h"
#include "compiler/isa/opcode.h"

namespace vkgraft::isa {

// The parts of an address, in the order in which they come.
struct ImageAddressLayout {
  bool offset = false;
  bool bias = false;
  bool compare = false;
  uint8_t gradients = 0;    // components of each of the two derivatives
  uint8_t coordinates = 0;  // with face, layer and sample
  bool lod = false;         // or mip level
  bool lod_clamp = false;

  bool lod_zero = false;  // takes no register
  bool g16 = false;       // each derivative is packed in halves
  uint8_t dwords = 0;
};

ImageAddressLayout image_address_layout(Opcode opcode, const Modifiers& modifiers);

// The size of the data that is loaded or stored, with the status word of tfe or lwe.
unsigned image_data_dwords(Opcode opcode, const Modifiers& modifiers);

// The same, except that a compare-and-swap returns only the first half of its data.
unsigned image_result_dwords(Opcode opcode, const Modifiers& modifiers);

}  // namespace vkgraft::isa
