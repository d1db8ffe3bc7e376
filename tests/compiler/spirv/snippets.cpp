// Valid SPIR-V of the kinds that translators and optimisers write, and glslang does not.

#include "tests/compiler/spirv/modules.h"

namespace vkgraft::test {

std::vector<Snippet> control_flow_snippets() {
  return {
      {"a loop of one block, with swapped phis", R"(
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %c0 %start %next %loop
        %u = OpPhi %uint %a %start %v %loop
        %v = OpPhi %uint %b %start %u %loop
        %next = OpIAdd %uint %i %c1
        %again = OpULessThan %bool %i %small
        OpLoopMerge %end %loop None
        OpBranchConditional %again %loop %end
        %end = OpLabel
        %r = OpISub %uint %u %v
        OpStore %out %r
        OpReturn
        OpFunctionEnd)"},
      {"a conditional branch to the selection's merge block", R"(
        OpSelectionMerge %end None
        OpBranchConditional %p %first %end
        %first = OpLabel
        OpStore %x %c5
        OpBranchConditional %q %end %second
        %second = OpLabel
        OpStore %x %b
        OpBranch %end
        %end = OpLabel
        %w = OpPhi %uint %c2 %start %c3 %first %a %second
        %v = OpLoad %uint %x
        %r = OpIMul %uint %v %w
        OpStore %out %r
        OpReturn
        OpFunctionEnd)"},
      {"a merge block that only one side reaches uses its values", R"(
        OpSelectionMerge %end None
        OpBranchConditional %p %leave %stay
        %leave = OpLabel
        OpStore %out %c9
        OpReturn
        %stay = OpLabel
        %r = OpIMul %uint %a %b
        OpBranch %end
        %end = OpLabel
        OpStore %out %r
        OpReturn
        OpFunctionEnd)"},
      {"cases that fall through the default, with phis", R"(
        OpSelectionMerge %end None
        OpSwitch %small %other 1 %one 2 %two 3 %two 4 %end 5 %five
        %one = OpLabel
        OpBranchConditional %p %other %end
        %other = OpLabel
        %u = OpPhi %uint %a %start %b %one
        OpBranch %two
        %two = OpLabel
        %v = OpPhi %uint %c7 %start %u %other
        %w = OpIAdd %uint %v %id
        OpBranch %end
        %five = OpLabel
        OpStore %out %c5
        OpReturn
        %end = OpLabel
        %r = OpPhi %uint %c4 %start %c1 %one %w %two
        OpStore %out %r
        OpReturn
        OpFunctionEnd)"},
      {"a switch on 64 bits that continues and leaves its loop", R"(
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %small %start %next %latch
        OpLoopMerge %end %latch None
        OpBranch %body
        %body = OpLabel
        %low = OpUConvert %ulong %i
        %wide = OpShiftLeftLogical %ulong %low %c31
        OpSelectionMerge %after None
        OpSwitch %wide %after 0x100000000 %skip 0x200000000 %skip 0x280000000 %leave 0x480000000 %leave
        %skip = OpLabel
        OpBranch %latch
        %leave = OpLabel
        OpBranch %end
        %after = OpLabel
        %old = OpLoad %uint %x
        %new = OpIMul %uint %old %b
        OpStore %x %new
        OpBranch %latch
        %latch = OpLabel
        %next = OpIAdd %uint %i %c1
        OpBranch %loop
        %end = OpLabel
        %v = OpLoad %uint %x
        %r = OpIAdd %uint %v %i
        OpStore %out %r
        OpReturn
        OpFunctionEnd)",
       "%ulong = OpTypeInt 64 0\n%c31 = OpConstant %uint 31", "", "OpCapability Int64"},
      {"a selection in the continue construct, and a loop that never repeats", R"(
        OpBranch %once
        %once = OpLabel
        OpLoopMerge %end %never None
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %c0 %once %next %back
        OpLoopMerge %after %latch None
        OpBranchConditional %q %latch %body
        %body = OpLabel
        OpStore %x %i
        OpBranch %latch
        %latch = OpLabel
        OpSelectionMerge %back None
        OpBranchConditional %p %twice %back
        %twice = OpLabel
        OpBranch %back
        %back = OpLabel
        %step = OpPhi %uint %c1 %latch %c2 %twice
        %next = OpIAdd %uint %i %step
        %done = OpUGreaterThan %bool %next %small
        OpBranchConditional %done %after %loop
        %after = OpLabel
        OpBranchConditional %p %end %last
        %last = OpLabel
        OpBranch %end
        %never = OpLabel
        OpBranch %once
        %end = OpLabel
        %w = OpPhi %uint %next %after %b %last
        %v = OpLoad %uint %x
        %r = OpIAdd %uint %v %w
        OpStore %out %r
        OpReturn
        OpFunctionEnd)"},
      {"calls that return from loops, and write through their parameters", R"(
        %u = OpFunctionCall %uint %search %small %x
        %v = OpFunctionCall %uint %search %u %x
        %w = OpLoad %uint %x
        %r = OpIMul %uint %v %w
        OpStore %out %r
        OpReturn
        OpFunctionEnd
        %search = OpFunction %uint None %searching
        %from = OpFunctionParameter %uint
        %count = OpFunctionParameter %to_local
        %entry = OpLabel
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %uint %from %entry %next %latch
        %next = OpIAdd %uint %i %c1
        %old = OpLoad %uint %count
        %new = OpIAdd %uint %old %next
        OpStore %count %new
        %rest = OpUMod %uint %next %c5
        %found = OpIEqual %bool %rest %c0
        OpLoopMerge %never %latch None
        OpBranchConditional %found %leave %latch
        %leave = OpLabel
        OpReturnValue %next
        %latch = OpLabel
        OpBranch %loop
        %never = OpLabel
        OpUnreachable
        OpFunctionEnd)",
       "%searching = OpTypeFunction %uint %uint %to_local"},
      {"blocks that are not in the order of their execution", R"(
        OpSelectionMerge %end None
        OpBranchConditional %p %yes %no
        %end = OpLabel
        %r = OpPhi %uint %a %yes %b %no
        OpStore %out %r
        OpReturn
        %no = OpLabel
        OpBranch %end
        %yes = OpLabel
        OpBranch %end
        OpFunctionEnd)"},
      {"a constant selector whose case falls through", R"(
        OpSelectionMerge %end None
        OpSwitch %selector %end 3 %three 4 %four
        %three = OpLabel
        OpStore %x %a
        OpBranchConditional %q %four %end
        %four = OpLabel
        OpStore %x %b
        OpBranch %end
        %end = OpLabel
        %r = OpLoad %uint %x
        OpStore %out %r
        OpReturn
        OpFunctionEnd)",
       "%seven = OpSpecConstant %uint 7\n%selector = OpSpecConstantOp %uint UDiv %seven %c2"},
  };
}

std::vector<Snippet> pointer_snippets() {
  const std::string variable_pointers = "OpCapability VariablePointers\nOpCapability VariablePointersStorageBuffer";
  return {
      {"a pointer that is chosen between two buffers", R"(
        %to_later = OpAccessChain %to_stored %results %c0 %id_b
        OpStore %to_later %c7
        %to_first = OpAccessChain %to_stored %inputs %c0 %c0
        %first = OpLoad %uint %to_first
        %uniform = OpULessThan %bool %first %c64
        %chosen = OpSelect %to_stored %uniform %to_a %to_later
        %other = OpSelect %to_stored %uniform %to_later %to_a
        %u = OpLoad %uint %chosen
        %v = OpLoad %uint %other
        %r = OpISub %uint %u %v
        OpStore %out %r
        OpReturn
        OpFunctionEnd)",
       "", "", variable_pointers},
      {"a pointer that walks through a buffer in a loop", R"(
        OpBranch %loop
        %loop = OpLabel
        %at = OpPhi %to_stored %to_a %start %next %loop
        %sum = OpPhi %uint %c0 %start %r %loop
        %v = OpLoad %uint %at
        %r = OpIAdd %uint %sum %v
        %next = OpPtrAccessChain %to_stored %at %c2
        %bits = OpBitwiseAnd %uint %v %c1
        %again = OpINotEqual %bool %bits %c0
        OpLoopMerge %end %loop None
        OpBranchConditional %again %loop %end
        %end = OpLabel
        OpStore %out %r
        OpReturn
        OpFunctionEnd)",
       "", "", variable_pointers},
      {"a function that returns a pointer into shared memory", R"(
        %to_first = OpAccessChain %to_shared %first %id
        %to_second = OpAccessChain %to_shared %second %id
        OpStore %to_first %a
        OpStore %to_second %b
        %chosen = OpFunctionCall %to_shared %choose %q %to_first %to_second
        %old = OpAtomicIAdd %uint %chosen %c2 %c0 %c9
        %u = OpLoad %uint %to_first
        %v = OpLoad %uint %to_second
        %w = OpISub %uint %u %v
        %r = OpBitwiseXor %uint %w %old
        OpStore %out %r
        OpReturn
        OpFunctionEnd
        %choose = OpFunction %to_shared None %choosing
        %which = OpFunctionParameter %bool
        %left = OpFunctionParameter %to_shared
        %right = OpFunctionParameter %to_shared
        %entry = OpLabel
        OpSelectionMerge %no None
        OpBranchConditional %which %yes %no
        %yes = OpLabel
        OpReturnValue %left
        %no = OpLabel
        OpReturnValue %right
        OpFunctionEnd)",
       R"(%row = OpTypeArray %uint %c64
          %to_row = OpTypePointer Workgroup %row
          %to_shared = OpTypePointer Workgroup %uint
          %choosing = OpTypeFunction %to_shared %bool %to_shared %to_shared
          %first = OpVariable %to_row Workgroup
          %second = OpVariable %to_row Workgroup)",
       "", variable_pointers},
      {"registers and an immediate constant buffer, as translated from DXBC", R"(
        %row = OpBitwiseAnd %uint %a %c3
        %column = OpBitwiseAnd %uint %b %c1
        %to_constant = OpAccessChain %to_private %icb %row %column
        %constant = OpLoad %uint %to_constant
        OpCopyMemory %temps %icb
        %to_temp = OpInBoundsAccessChain %to_private %temps %column %column
        OpStore %to_temp %id
        %to_pair = OpAccessChain %to_private_pair %temps %row
        %loaded = OpLoad %pair %to_pair
        %inserted = OpVectorInsertDynamic %pair %loaded %a %second
        %u = OpVectorExtractDynamic %uint %inserted %column
        %r = OpIMul %uint %u %constant
        OpStore %out %r
        OpReturn
        OpFunctionEnd)",
       R"(%pair = OpTypeVector %uint 2
          %pairs = OpTypeArray %pair %c4
          %to_pairs = OpTypePointer Private %pairs
          %to_private_pair = OpTypePointer Private %pair
          %to_private = OpTypePointer Private %uint
          %second = OpSpecConstant %uint 1
          %k0 = OpConstantComposite %pair %c2 %c3
          %k1 = OpConstantComposite %pair %c5 %c7
          %k2 = OpConstantNull %pair
          %k3 = OpConstantComposite %pair %c9 %c64
          %table = OpConstantComposite %pairs %k0 %k1 %k2 %k3
          %icb = OpVariable %to_pairs Private %table
          %temps = OpVariable %to_pairs Private)"},
      {"a structure of mixed types in a phi, and decorations from a group", R"(
        %made = OpCompositeConstruct %mixed %p %a %half
        OpSelectionMerge %end None
        OpBranchConditional %q %change %end
        %change = OpLabel
        %changed = OpCompositeInsert %mixed %b %nothing 1
        OpBranch %end
        %end = OpLabel
        %merged = OpPhi %mixed %made %start %changed %change
        %flag = OpCompositeExtract %bool %merged 0
        %number = OpCompositeExtract %uint %merged 1
        %to_total = OpAccessChain %to_stored %totals %c0 %id
        %r = OpSelect %uint %flag %number %c3
        OpStore %to_total %r
        OpStore %out %number
        OpReturn
        OpFunctionEnd)",
       R"(%mixed = OpTypeStruct %bool %uint %float
          %half = OpConstant %float 0.5
          %nothing = OpConstantNull %mixed
          %totals = OpVariable %to_block StorageBuffer)",
       R"(OpDecorate %group Binding 3
          OpDecorate %group DescriptorSet 0
          %group = OpDecorationGroup
          OpGroupDecorate %group %totals)"},
  };
}

}  // namespace vkgraft::test
