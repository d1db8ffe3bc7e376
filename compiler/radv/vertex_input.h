#pragma once

#include "compiler/radv/lowering.h"

namespace vkgraft::radv {

// A vertex shader's attributes and the parameters of its draw.
class VertexInput {
 public:
  // Declares what the driver must provide.
  explicit VertexInput(Context& context);

  // Loads all that the shader reads, unless the driver's prolog has.
  void fetch();

  Value attribute(Type type, const ir::InterfaceSlot& slot);
  Value builtin(Builtin which);

 private:
  // One 32-bit channel, which an untyped load brings together with its neighbours.
  struct Dword {
    uint8_t descriptor;
    uint8_t location;  // Of its attribute.
    uint32_t offset;
    Value* result;
  };

  unsigned attribute_location(unsigned location) const;
  unsigned descriptor_bit(unsigned location) const;
  Value index(const VertexAttribute& attribute);
  Value load(unsigned location, isa::Opcode opcode, unsigned dwords, uint32_t offset, isa::BufferFormat format = {});
  void fetch_dwords(std::span<Dword> dwords);
  void fetch_typed(unsigned location);
  unsigned binding_alignment(unsigned binding) const;

  Context& context_;
  const VertexState& state_;
  VertexInfo& info_;
  std::array<Vector, kMaxLocations> values_{};
};

}  // namespace vkgraft::radv
