#pragma once

#include <array>

#include "compiler/ir/rebuilder.h"
#include "compiler/isa/fields.h"
#include "compiler/isa/opcode.h"
#include "compiler/radv/abi.h"
#include "compiler/radv/arguments.h"
#include "compiler/radv/lower.h"
#include "compiler/radv/usage.h"

// What the lowering of every stage shares.
namespace vkgraft::radv {

using ir::Builtin;
using ir::Op;
using ir::Type;
using ir::Value;
using Vector = std::array<Value, 4>;  // Value::none where a component is absent.

constexpr bool present(Value value) { return value != Value::none; }

// A run of bits in a register, or in one dword of a descriptor.
struct BitField {
  uint8_t first_bit;
  uint8_t bits;
  uint8_t dword = 0;

  constexpr uint32_t mask() const { return ((1U << bits) - 1) << first_bit; }
};

struct Context {
  Context(ir::Builder& builder, const ir::Function& source, const Environment& environment, HardwareStage stage);

  Value field(Value from, BitField which) { return b.ubfe(b.extract(from, which.dword), which.first_bit, which.bits); }
  Value address(Value pointer) { return b.pack64(pointer, b.u32(environment.target.address_high)); }
  Value load_constant(Type type, Value address, Value offset, uint32_t constant_offset, uint8_t alignment);
  Value hardware_alu(isa::Opcode opcode, std::initializer_list<Value> sources);
  // Enables the components that are present.
  void export_vector(isa::ExportTarget target, const Vector& values, ir::Export flags = {});

  ir::Builder& b;
  const Environment& environment;
  const GenerationAbi& generation;
  const ReleaseAbi& release;
  const Usage usage;
  Arguments arguments;
  ShaderInfo info;
};

// The final values of a stage's outputs. One that was never written is absent.
struct Outputs {
  std::array<Vector, kMaxLocations> locations{};  // A second blend source counts as the next location.
  std::array<ir::NumberKind, kMaxLocations> kinds{};
  Vector position{};
  std::array<Value, 8> distances{};  // Clip, then cull.
  Value point_size{};
  Value layer{};
  Value viewport_index{};
  Value depth{};
  Value stencil{};
  Value sample_mask{};
};

// Walks a shader, and lowers what is the same in all stages.
class Lowering : public ir::Rebuilder {
 public:
  LoweredShader lower();

 protected:
  Lowering(const ir::Function& function, const Environment& environment, HardwareStage stage);

  // The most user SGPRs that the stage itself will ask for.
  virtual unsigned own_user_sgprs() const = 0;
  virtual void begin() {}
  virtual void end(const Outputs& outputs) = 0;
  // These give Value::none for what the stage does not have.
  virtual Value builtin(Builtin which, unsigned component) = 0;
  virtual Value input(Type /*type*/, const ir::InterfaceSlot& /*slot*/, ir::Values /*operands*/) { return {}; }
  virtual Vector subpass_origin() { return {}; }

  Context context_;

 private:
  Value rewrite(Value old, const ir::Instruction& instruction, ir::Values operands) final;
  Value image(Value old, const ir::Instruction& instruction, ir::Values operands);
  void note_output(const ir::InterfaceSlot& slot, Value value);

  Outputs outputs_;
};

LoweredShader lower_compute(const ir::Function& function, const Environment& environment);
LoweredShader lower_vertex(const ir::Function& function, const Environment& environment);
LoweredShader lower_fragment(const ir::Function& function, const Environment& environment);

}  // namespace vkgraft::radv
