#include "compiler/backend/allocate/allocate.h"

#include <gtest/gtest.h>

#include "compiler/backend/select/emitter.h"
#include "compiler/ir/unsupported.h"

namespace vkgraft::backend {
namespace {

using enum isa::Opcode;

// A divergent branch. `kept` is made before it and read on its else-side only; the then-side makes `passing`.
struct Branch {
  explicit Branch(Operand::Kind kind) {
    Emitter emitter(program, false);
    const auto make = [&](unsigned number) {
      const Operand result = program.new_registers(kind, 1);
      emitter.copy(result, Operand::constant(number));
      return result;
    };
    const auto read = [&](Operand value) { emitter.raw(v_cmpx_eq_u32, {}, {value, Operand::constant(0)}); };
    const Label then_side = emitter.new_label();
    const Label else_side = emitter.new_label();
    const Label end = emitter.new_label();
    kept = make(1);
    emitter.end_block(s_cbranch_execz, else_side, then_side, else_side);
    emitter.place(then_side);
    read(passing = make(2));
    emitter.end_block(invalid, Label::none, end);
    emitter.place(else_side);
    read(kept);
    emitter.place(end);
    emitter.end_block(s_endpgm, Label::none, Label::none);
    emitter.finish();
  }

  Allocation allocate() { return allocate_registers(program, RegisterBudget({}, {}), {}); }

  Allocation in_one_register() const {
    Allocation allocation;
    allocation.registers.assign(program.virtuals.size(), 0);
    return allocation;
  }

  Program program;
  Operand kept;
  Operand passing;
};

TEST(Allocation, TheSidesOfADivergentBranchMayShareVectorRegisters) {
  const Branch branch(Operand::Kind::vector);
  EXPECT_NO_THROW(check_allocation(branch.program, branch.in_one_register()));
}

TEST(Allocation, ScalarsLiveThroughBothSides) {
  Branch branch(Operand::Kind::scalar);
  EXPECT_THROW(check_allocation(branch.program, branch.in_one_register()), ir::InternalError);
  const Allocation allocation = branch.allocate();
  EXPECT_NE(allocation.registers[branch.kept.value], allocation.registers[branch.passing.value]);
  EXPECT_NO_THROW(check_allocation(branch.program, allocation));
}

TEST(Allocation, SoDoTheInputsOfDerivatives) {
  Branch branch(Operand::Kind::vector);
  branch.program.virtuals[branch.kept.value].read_by_neighbours = true;
  EXPECT_THROW(check_allocation(branch.program, branch.in_one_register()), ir::InternalError);
  EXPECT_NO_THROW(check_allocation(branch.program, branch.allocate()));
}

TEST(RegisterBudget, ALargeWorkgroupMustFitItsUnits) {
  ir::ShaderFacts facts;
  facts.workgroup_size = {1024, 1, 1};
  EXPECT_EQ(RegisterBudget(facts, {.workgroup_spans_two_cus = true}).limit(), 128U);
  EXPECT_EQ(RegisterBudget(facts, {}).limit(), 64U);
  facts.workgroup_size = {64, 1, 1};
  EXPECT_EQ(RegisterBudget(facts, {}).limit(), 256U);
  EXPECT_EQ(RegisterBudget(facts, {}).round_up(57), 64U);
}

}  // namespace
}  // namespace vkgraft::backend
