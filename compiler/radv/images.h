#pragma once

#include <algorithm>

#include "compiler/radv/lowering.h"

// Operations on images and texel buffers.
namespace vkgraft::radv {

using ir::ImageOperand;

struct ImageOperation {
  ImageOperation(const ir::Instruction& instruction, ir::Values given) : access(instruction.as<ir::ImageAccess>()) {
    std::ranges::copy(given, operands.begin());
  }

  ir::ImageAccess access;
  std::array<Value, static_cast<unsigned>(ImageOperand::count)> operands{};
  uint8_t components = 0;  // Of a read: those that are used.
  bool needs_residency = false;
  bool needs_only_halves = false;
  Value fmask{};  // The descriptor through which a multisampled read finds its sample, if it needs one.

  // An operand, or one of those that follow it.
  Value& at(ImageOperand first, unsigned next = 0) { return operands[static_cast<unsigned>(first) + next]; }
  Value at(ImageOperand first, unsigned next = 0) const { return operands[static_cast<unsigned>(first) + next]; }
  bool has(ImageOperand operand) const { return present(at(operand)); }

  // Takes a read's entry of Usage::texel_components.
  void use(Type result, uint8_t dwords);

  // Turns the read of an input attachment into a fetch from a 2D array, around this x, y and layer.
  void move_to(ir::Builder& b, const Vector& origin);
};

// A read gives a dwords4 whose unused components are undefined. A sparse one gives a dwords8: behind the texel is a
// code that is zero if all was resident.
Value lower_image(Context& context, ImageOperation operation);

// The parts of lower_image.
Vector query_image(Context& context, const ImageOperation& query);
void project_onto_cube_face(Context& context, ImageOperation& operation);  // Leaves x, y and the face in z.

}  // namespace vkgraft::radv
