#include "compiler/radv/lowering.h"

#include <string>

#include "compiler/ir/unsupported.h"
#include "compiler/radv/images.h"
#include "compiler/radv/resources.h"

namespace vkgraft::radv {
namespace {

constexpr unsigned kBufferSizeDword = 2;

uint8_t float_mode_field(const ir::FloatMode& mode) {
  // Four fields of two bits, in each of which 3 means towards zero, or denormals kept.
  const bool fields[] = {mode.round_to_zero_32, mode.round_to_zero_16_64, mode.keep_denormals_32,
                         mode.keep_denormals_16_64};
  uint8_t result = 0;
  for (unsigned i = 0; i < std::size(fields); ++i) {
    if (fields[i]) result |= 3 << 2 * i;
  }
  return result;
}

Value require(Value value, const char* what) {
  if (!present(value)) throw ir::Unsupported(std::string(what) + " that this stage does not support");
  return value;
}

template <size_t Size>
Value& element(std::array<Value, Size>& values, unsigned position) {
  if (position >= Size) throw ir::InvalidInput("an output has too many components");
  return values[position];
}

}  // namespace

Context::Context(ir::Builder& builder, const ir::Function& source, const Environment& environment, HardwareStage stage)
    : b(builder),
      environment(environment),
      generation(abi_of(environment.target.gfx_level)),
      release(abi_of(environment.target.release)),
      usage(source, environment.layout),
      arguments(builder, stage) {
  info.stage = stage;
  info.wave_size = source.facts.wave_size;
  info.resources.float_mode = float_mode_field(source.facts.float_mode);
}

Value Context::load_constant(Type type, Value address, Value offset, uint32_t constant_offset, uint8_t alignment) {
  if (const auto bits = b.constant_bits(offset)) {
    constant_offset += *bits;
    offset = Value::none;
  }
  return b.emit(Op::load, type, {address, offset},
                ir::MemoryAccess{constant_offset, ir::Space::global, {.readonly = 1}, alignment});
}

Value Context::hardware_alu(isa::Opcode opcode, std::initializer_list<Value> sources) {
  return b.emit(Op::hw_alu, Type::b32, sources, ir::HardwareAlu{static_cast<uint16_t>(opcode)});
}

void Context::export_vector(isa::ExportTarget target, const Vector& values, ir::Export flags) {
  flags.target = static_cast<uint8_t>(target);
  if (!generation.export_flags) flags.compressed = flags.valid_mask = 0;
  for (unsigned i = 0; i < values.size(); ++i) {
    if (present(values[i])) flags.enable_mask |= flags.compressed != 0 ? 3U << 2 * i : 1U << i;
  }
  b.emit(Op::hw_export, Type::none, values, flags);
}

Lowering::Lowering(const ir::Function& function, const Environment& environment, HardwareStage stage)
    : Rebuilder(function, environment.switches, Source::simplified), context_(b, function, environment, stage) {}

LoweredShader Lowering::lower() {
  plan_resources(context_, context_.arguments.user_sgpr_limit() - own_user_sgprs());
  begin();
  walk();
  // The exports that follow must be reached: a wave without them hangs the GPU.
  if (!b.reachable()) throw ir::Unsupported("a shader that never ends");
  b.float_flags = {};
  end(outputs_);
  LoweredShader shader{b.finish(), context_.info};
  shader.scratch_offset_sgpr = context_.arguments.assign(shader.function, shader.info);
  return shader;
}

Value Lowering::rewrite(Value old, const ir::Instruction& instruction, ir::Values operands) {
  switch (instruction.op) {
    case Op::builtin: {
      const auto access = instruction.as<ir::BuiltinAccess>();
      const Environment& environment = context_.environment;
      const bool single_view = !environment.graphics.multiview || environment.stage.view_index_is_device_index;
      if (access.builtin == Builtin::view_index && single_view) return b.u32(0);
      return require(builtin(access.builtin, access.component), "a built-in input");
    }
    case Op::load_input:
      return require(input(instruction.type, instruction.as<ir::InterfaceSlot>(), operands), "an input");
    case Op::store_output: note_output(instruction.as<ir::InterfaceSlot>(), operands[0]); return Value::none;
    case Op::descriptor: return load_descriptor(context_, instruction.as<ir::DescriptorAccess>(), operands[0]);
    case Op::buffer_size: return b.extract(operands[0], kBufferSizeDword);
    case Op::image_read:
    case Op::image_write: return image(old, instruction, operands);
    case Op::load: {
      const auto access = instruction.as<ir::MemoryAccess>();
      if (access.space != ir::Space::push_constants) return copy(instruction, operands);
      return load_push_constant(context_, instruction.type, access, operands[1]);
    }
    default: return copy(instruction, operands);
  }
}

Value Lowering::image(Value old, const ir::Instruction& instruction, ir::Values operands) {
  ImageOperation operation(instruction, operands);
  if (instruction.op == Op::image_read) operation.use(instruction.type, context_.usage.texel_components[index(old)]);

  const ir::ImageAccess& access = operation.access;
  const bool subpass = access.dim == ir::ImageDim::subpass;
  if (subpass) {
    const Vector origin = subpass_origin();
    require(origin[0], "an input attachment");
    operation.move_to(b, origin);
  }
  if (access.multisampled && (subpass || access.op == ir::ImageOp::fetch) && context_.environment.target.has_fmask) {
    const Value descriptor = source.operand(old, static_cast<unsigned>(ir::ImageOperand::image));
    if (source[descriptor].op != Op::descriptor) throw ir::Unsupported("a multisampled image chosen at run time");
    operation.fmask = load_fmask_descriptor(context_, source[descriptor].as<ir::DescriptorAccess>(),
                                            mapped(source.operand(descriptor, 0)));
  }
  return lower_image(context_, operation);
}

void Lowering::note_output(const ir::InterfaceSlot& slot, Value value) {
  if (b.op(value) == Op::undef) return;
  switch (slot.builtin) {
    case Builtin::none: {
      const unsigned location = slot.location + slot.blend_index;
      if (location >= kMaxLocations) throw ir::InvalidInput("an output's location is too high");
      element(outputs_.locations[location], slot.component) = value;
      outputs_.kinds[location] = slot.kind;
      break;
    }
    case Builtin::position: element(outputs_.position, slot.component) = value; break;
    case Builtin::clip_distance: element(outputs_.distances, slot.component) = value; break;
    case Builtin::cull_distance:
      element(outputs_.distances, source.facts.clip_distances + slot.component) = value;
      break;
    case Builtin::point_size: outputs_.point_size = value; break;
    case Builtin::layer: outputs_.layer = value; break;
    case Builtin::viewport_index: outputs_.viewport_index = value; break;
    case Builtin::frag_depth: outputs_.depth = value; break;
    case Builtin::frag_stencil: outputs_.stencil = value; break;
    case Builtin::sample_mask:
      if (slot.component == 0) outputs_.sample_mask = value;
      break;
    default: require(Value::none, "a built-in output");
  }
}

}  // namespace vkgraft::radv
