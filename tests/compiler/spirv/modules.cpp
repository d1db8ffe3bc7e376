#include "tests/compiler/spirv/modules.h"

#include "compiler/ir/unsupported.h"
#include "compiler/ir/validate.h"
#include "compiler/spirv/instruction.h"
#include "tests/support/shaders.h"

namespace vkgraft::test {

Words assemble(const Snippet& snippet) {
  std::string constants;
  for (char digit = '0'; digit <= '9'; ++digit)
    constants += std::string("%c") + digit + " = OpConstant %uint " + digit + "\n";
  return assemble_spirv("OpCapability Shader\n" + snippet.capabilities + R"(
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index
    OpExecutionMode %main LocalSize 64 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %uints ArrayStride 4
    OpDecorate %to_stored ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %inputs DescriptorSet 0
    OpDecorate %inputs Binding 0
    OpDecorate %results DescriptorSet 0
    OpDecorate %results Binding 1
    )" + snippet.annotations +
                            R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %procedure = OpTypeFunction %void
    %uints = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %uints
    %to_block = OpTypePointer StorageBuffer %block
    %to_stored = OpTypePointer StorageBuffer %uint
    %to_input = OpTypePointer Input %uint
    %to_local = OpTypePointer Function %uint
    %index = OpVariable %to_input Input
    %inputs = OpVariable %to_block StorageBuffer
    %results = OpVariable %to_block StorageBuffer
    %c64 = OpConstant %uint 64
    %true = OpConstantTrue %bool
    )" + constants + snippet.declarations +
                            R"(
    %main = OpFunction %void None %procedure
    %start = OpLabel
    %x = OpVariable %to_local Function %c1
    %id = OpLoad %uint %index
    %id_b = OpIAdd %uint %id %c64
    %to_a = OpAccessChain %to_stored %inputs %c0 %id
    %to_b = OpAccessChain %to_stored %inputs %c0 %id_b
    %out = OpAccessChain %to_stored %results %c0 %id
    %a = OpLoad %uint %to_a
    %b = OpLoad %uint %to_b
    %small = OpBitwiseAnd %uint %a %c7
    %p = OpULessThan %bool %a %b
    %q = OpULessThan %bool %small %c3
    )" + snippet.body,
                        "spv1.3");
}

spirv::Source source_of(const Words& words) {
  constexpr size_t kHeaderWords = 5;
  spirv::Source source{.words = words};
  for (size_t word = kHeaderWords; word < words.size();) {
    const spirv::Instruction in(&words[word]);
    word += in.size();
    if (in.opcode() != spv::Op::OpEntryPoint) continue;
    source.entry_point = in.string(3);
    if (in.as<spv::ExecutionModel>(1) == spv::ExecutionModel::Vertex) source.stage = ir::Stage::vertex;
    if (in.as<spv::ExecutionModel>(1) == spv::ExecutionModel::Fragment) source.stage = ir::Stage::fragment;
    break;
  }
  return source;
}

std::string verdict(const spirv::Source& source) {
  try {
    ir::validate(spirv::read(source).function);
  } catch (const ir::InvalidInput& error) {
    return std::string("invalid: ") + error.what();
  } catch (const ir::Unsupported& error) {
    return std::string("unsupported: ") + error.what();
  }
  return "accepted";
}

}  // namespace vkgraft::test
