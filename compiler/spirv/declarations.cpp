// Everything before the first function: the entry point, its execution modes, types, constants and variables.
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

using Mode = spv::ExecutionMode;
using WorkgroupSize = std::array<uint32_t, 3>;

spv::ExecutionModel model_of(ir::Stage stage) {
  switch (stage) {
    case ir::Stage::vertex: return spv::ExecutionModel::Vertex;
    case ir::Stage::fragment: return spv::ExecutionModel::Fragment;
    default: return spv::ExecutionModel::GLCompute;
  }
}

InstructionSet instruction_set(std::string_view name) {
  if (name == "GLSL.std.450") return InstructionSet::glsl;
  if (name == "SPV_AMD_shader_trinary_minmax") return InstructionSet::trinary_min_max;
  if (name.starts_with("NonSemantic.")) return InstructionSet::non_semantic;
  unsupported("instruction set", name);
}

void check_memory_model(Instruction in) {
  const auto addressing = in.as<spv::AddressingModel>(1);
  if (addressing != spv::AddressingModel::Logical && addressing != spv::AddressingModel::PhysicalStorageBuffer64) {
    unsupported("addressing model", in[1]);
  }
  const auto model = in.as<spv::MemoryModel>(2);
  if (model != spv::MemoryModel::Simple && model != spv::MemoryModel::GLSL450 && model != spv::MemoryModel::Vulkan) {
    unsupported("memory model", in[2]);
  }
}

class Declarations {
 public:
  explicit Declarations(Context& context) : c(context) {}

  void read(Instruction in);
  void finish();

 private:
  void read_mode(Instruction in);
  void read_float_control(Mode mode, uint32_t bits);
  void read_mode_with_ids(Instruction in);
  void note_workgroup_size(Id constant);
  void set_workgroup_size();

  Context& c;
  std::vector<Instruction> modes_with_ids_;  // They name constants that come later.
  WorkgroupSize workgroup_size_ = {};
  Id workgroup_size_constant_ = 0;
};

void Declarations::read(Instruction in) {
  switch (in.opcode()) {
    case OpNop:
    case OpName:
    case OpMemberName:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
    case OpString:
    case OpLine:
    case OpNoLine:
    case OpModuleProcessed: return;
    case OpCapability: return check_capability(in.as<spv::Capability>(1));
    case OpExtension: return check_extension(in.string(1));
    case OpMemoryModel: return check_memory_model(in);
    case OpExtInstImport:
      c.declare(in[1], Kind::instruction_set).instruction_set = instruction_set(in.string(2));
      return;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR: {
      const Entry& set = c.entry(in[3], Kind::instruction_set, "is not an instruction set");
      return require(set.instruction_set == InstructionSet::non_semantic, "an instruction stands outside a function");
    }
    case OpEntryPoint:
      if (in.as<spv::ExecutionModel>(1) == model_of(c.source.stage) && in.string(3) == c.source.entry_point) {
        c.module.entry_point = in[2];
      }
      return;
    case OpExecutionMode:
    case OpExecutionModeId:
      if (in[1] == c.module.entry_point) read_mode(in);
      return;
    case OpVariable: return declare_variable(c, in);
    default: break;
  }
  if (read_decoration(c, in) || read_type(c, in)) return;
  if (!read_constant(c, in)) unsupported(in.opcode());
  if (c.entry(in[2]).decorations != nullptr) note_workgroup_size(in[2]);
}

void Declarations::read_mode(Instruction in) {
  ir::ShaderFacts& facts = c.facts();
  const auto mode = in.as<Mode>(2);
  switch (mode) {
    case Mode::OriginUpperLeft:
    case Mode::OriginLowerLeft:  // Not allowed in Vulkan; old compilers wrote it and drivers ignore it.
    case Mode::DepthReplacing:
    case Mode::StencilRefReplacingEXT:
    case Mode::QuadDerivativesKHR:
    case Mode::SubgroupUniformControlFlowKHR: break;
    case Mode::MaximallyReconvergesKHR: c.module.reconverges = true; break;
    case Mode::RequireFullQuadsKHR: facts.needs_helpers = true; break;
    case Mode::EarlyFragmentTests: facts.early_fragment_tests = true; break;
    case Mode::PostDepthCoverage: facts.post_depth_coverage = true; break;
    case Mode::DepthGreater: facts.depth_layout = ir::DepthLayout::greater; break;
    case Mode::DepthLess: facts.depth_layout = ir::DepthLayout::less; break;
    case Mode::DepthUnchanged: facts.depth_layout = ir::DepthLayout::unchanged; break;
    case Mode::LocalSize: workgroup_size_ = {in[3], in[4], in[5]}; break;
    case Mode::DerivativeGroupQuadsKHR: c.module.ids_in_squares = true; [[fallthrough]];
    case Mode::DerivativeGroupLinearKHR: c.module.derivatives_in_compute = true; break;
    case Mode::LocalSizeId:
    case Mode::FPFastMathDefault: modes_with_ids_.push_back(in); break;
    case Mode::DenormPreserve:
    case Mode::DenormFlushToZero:
    case Mode::SignedZeroInfNanPreserve:
    case Mode::RoundingModeRTE:
    case Mode::RoundingModeRTZ: read_float_control(mode, in[3]); break;
    default: unsupported(mode);
  }
}

void Declarations::read_float_control(Mode mode, uint32_t bits) {
  require(bits == 16 || bits == 32 || bits == 64, "a float control names an unknown width");
  const ir::Type width = bits == 16 ? ir::Type::b16 : bits == 32 ? ir::Type::b32 : ir::Type::b64;
  ir::FloatMode& float_mode = c.facts().float_mode;
  bool& keep_denormals = bits == 32 ? float_mode.keep_denormals_32 : float_mode.keep_denormals_16_64;
  bool& round_to_zero = bits == 32 ? float_mode.round_to_zero_32 : float_mode.round_to_zero_16_64;
  float_mode.names_rounding_16_64 |= bits != 32 && (mode == Mode::RoundingModeRTE || mode == Mode::RoundingModeRTZ);
  switch (mode) {
    case Mode::DenormPreserve: keep_denormals = true; break;
    case Mode::DenormFlushToZero:
      keep_denormals = false;
      float_mode.must_flush = true;
      break;
    case Mode::RoundingModeRTZ: round_to_zero = true; break;
    case Mode::SignedZeroInfNanPreserve:
      c.module.float_flags[float_width_index(width)] = {.preserve_specials = true, .preserve_signed_zeros = true};
      break;
    default: break;
  }
}

void Declarations::read_mode_with_ids(Instruction in) {
  if (in.as<Mode>(2) == Mode::LocalSizeId) {
    workgroup_size_ = {c.constant(in[3]), c.constant(in[4]), c.constant(in[5])};
    return;
  }
  const ir::Type width = c.type(in[3]).scalar;
  require(is_float(width), "a fast-math default is not for a float");
  const auto allowed = static_cast<spv::FPFastMathModeMask>(c.constant(in[4]));
  c.module.float_flags[float_width_index(width)] = fast_math_flags(allowed);
}

void Declarations::note_workgroup_size(Id constant) {
  if (placement_of(c, constant).builtin == spv::BuiltIn::WorkgroupSize) workgroup_size_constant_ = constant;
}

void Declarations::set_workgroup_size() {
  uint64_t invocations = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint64_t size = workgroup_size_[axis];
    if (workgroup_size_constant_ != 0) {
      size = c.b.constant_bits(c.value(workgroup_size_constant_, ir::Type::b32, 3)[axis]).value_or(0);
    }
    invocations *= size;
    require(invocations != 0 && invocations <= kMaxInvocations, "the workgroup is empty or larger than 1024");
    require(!c.module.ids_in_squares || axis == 2 || size % 2 == 0, "the workgroup does not divide into quads");
    c.facts().workgroup_size[axis] = size;
  }
}

void Declarations::finish() {
  require(c.module.entry_point != 0, "the module has no entry point of that name and stage");
  for (const Instruction in : modes_with_ids_) read_mode_with_ids(in);
  if (c.source.stage == ir::Stage::compute) set_workgroup_size();
}

}  // namespace

const uint32_t* read_declarations(Context& c, const uint32_t* position, const uint32_t* end) {
  Declarations declarations(c);
  while (position != end) {
    c.position = position;
    const Instruction in = checked_instruction(position, end);
    if (in.opcode() == OpFunction) break;
    declarations.read(in);
    position = in.end();
  }
  c.position = nullptr;
  declarations.finish();
  return position;
}

}  // namespace vkgraft::spirv
