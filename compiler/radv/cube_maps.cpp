#include "compiler/radv/images.h"

namespace vkgraft::radv {
namespace {

constexpr float kFaceCentre = 1.5F;  // The hardware takes face coordinates between 1 and 2.
constexpr float kFacesPerLayer = 8;

// Which face a direction points to. Faces are numbered +X, -X, +Y, -Y, +Z, -Z.
struct Face {
  Value along_z;
  Value along_y_or_z;
  Value sign;  // 1.0 or -1.0.
};

// A vector in the axes of a face.
struct FaceVector {
  Value s, t, outward;
};

FaceVector in_face_axes(ir::Builder& b, const Face& face, Value x, Value y, Value z) {
  const auto by_axis = [&](Value on_x, Value on_y, Value on_z) {
    return b.select(face.along_z, on_z, b.select(face.along_y_or_z, on_y, on_x));
  };
  const Value signed_x = b.fmul(x, face.sign);
  const Value signed_z = b.fmul(z, face.sign);
  const Value down = b.fneg(y);
  return {by_axis(b.fneg(signed_z), x, signed_x), by_axis(down, signed_z, down),
          by_axis(signed_x, b.fmul(y, face.sign), signed_z)};
}

// With s = S / 2M, the quotient rule gives ds = (dS - 2 s dM) / 2M.
void project_gradients(ir::Builder& b, ImageOperation& operation, const Face& face, Value s, Value t, Value scale) {
  for (const ImageOperand first : {ImageOperand::ddx_x, ImageOperand::ddy_x}) {
    const FaceVector change =
        in_face_axes(b, face, operation.at(first), operation.at(first, 1), operation.at(first, 2));
    const Value shrink = b.fmul(change.outward, b.f32(-2));
    operation.at(first, 0) = b.fmul(b.ffma(s, shrink, change.s), scale);
    operation.at(first, 1) = b.fmul(b.ffma(t, shrink, change.t), scale);
    operation.at(first, 2) = Value::none;
  }
}

}  // namespace

void project_onto_cube_face(Context& context, ImageOperation& operation) {
  ir::Builder& b = context.b;
  const auto of_direction = [&](isa::Opcode opcode) {
    return context.hardware_alu(
        opcode, {operation.at(ImageOperand::x), operation.at(ImageOperand::y), operation.at(ImageOperand::z)});
  };
  const Value twice_major = of_direction(isa::Opcode::v_cubema_f32);
  const Value s = of_direction(isa::Opcode::v_cubesc_f32);
  const Value t = of_direction(isa::Opcode::v_cubetc_f32);
  const Value number = of_direction(isa::Opcode::v_cubeid_f32);
  const Value scale = b.alu(Op::frcp, b.fabs(twice_major));

  if (operation.has(ImageOperand::ddx_x)) {
    const Face face = {b.alu(Op::fge, number, b.f32(4)), b.alu(Op::fge, number, b.f32(2)),
                       b.select(b.alu(Op::fge, twice_major, b.f32(0)), b.f32(1), b.f32(-1))};
    project_gradients(b, operation, face, b.fmul(s, scale), b.fmul(t, scale), scale);
  }
  operation.at(ImageOperand::x) = b.ffma(s, scale, b.f32(kFaceCentre));
  operation.at(ImageOperand::y) = b.ffma(t, scale, b.f32(kFaceCentre));
  operation.at(ImageOperand::z) =
      operation.access.arrayed ? b.ffma(operation.at(ImageOperand::w), b.f32(kFacesPerLayer), number) : number;
}

}  // namespace vkgraft::radv
