#include "compiler/opt/passes.h"

#include <gtest/gtest.h>

#include <functional>

#include "compiler/ir/print.h"
#include "compiler/ir/validate.h"
#include "tests/compiler/opt/programs.h"

// What each pass makes of a small function. That results stay the same is the random programs' test.
namespace vkgraft::test {
namespace {

using namespace ir;

class Passes : public testing::Test {
 protected:
  Function optimise(std::optional<Switch> without = std::nullopt) {
    opt::PassOptions options;
    options.after_pass = [](std::string_view, const Function& passed) { validate(passed); };
    if (without) options.switches.set(*without, false);
    Function function = b.function();
    opt::run_early_passes(function, options);
    opt::run_late_passes(function, options);
    return function;
  }

  Value read(uint32_t local, uint32_t slot = 0, Value index = Value::none, Type type = Type::b32) {
    return b.emit(Op::load_local, type, {index}, LocalAccess{local, slot, 1});
  }
  void write(uint32_t local, Value value, uint32_t slot = 0, Value index = Value::none) {
    b.emit(Op::store_local, Type::none, {index, value}, LocalAccess{local, slot, 1});
  }

  Value load(Value offset, uint32_t constant, MemoryFlags flags = {.readonly = 1}, Type type = Type::b32) {
    return b.emit(Op::load, type, {buffer_descriptor(b), offset}, MemoryAccess{constant, Space::buffer, flags, 4, {}});
  }

  void when(Value condition, const std::function<void()>& body) {
    b.begin_if(condition);
    body();
    b.end_if();
  }

  void repeat(Value limit, const std::function<void(Value)>& body, ControlHint hint = ControlHint::none) {
    const uint32_t counter = b.add_local(1);
    write(counter, b.u32(0));
    const ConstructId exit = b.begin_block();
    b.begin_loop({}, hint);
    b.break_if(b.alu(Op::ige, read(counter), limit), exit);
    body(read(counter));
    write(counter, b.iadd(read(counter), 1));
    b.end_loop();
    b.end_block();
  }

  // An array of the squares, or of values from memory.
  uint32_t array(uint32_t size, bool constant) {
    const uint32_t local = b.add_local(size);
    for (uint32_t slot = 0; slot < size; ++slot) write(local, constant ? b.u32(slot * slot) : b.iadd(y, slot), slot);
    return local;
  }

  static size_t position(const Function& function, Op op) {
    const auto is_it = [&](const Instruction& instruction) { return instruction.op == op; };
    return std::find_if(function.instructions.begin(), function.instructions.end(), is_it) -
           function.instructions.begin();
  }

  Builder b = Builder({}, {});
  Value x = argument(b, 1);
  Value y = argument(b, 2);
  Value uniform = argument(b, 3, Type::b32, false);
};

TEST_F(Passes, EqualValuesAreSharedOnlyWhereOneDominates) {
  const Value outer = b.imul(x, y);
  Value inner = Value::none;
  when(b.ieq(x, y), [&] {
    EXPECT_EQ(b.imul(y, x), outer);
    inner = b.isub(x, y);
  });
  EXPECT_NE(b.isub(x, y), inner);
}

TEST_F(Passes, AComparisonFromLongAgoIsMadeAgain) {
  const Value in_bounds = b.ult(x, y);
  EXPECT_EQ(b.ult(x, y), in_bounds);
  for (uint32_t i = 0; i < 1000; ++i) store_result(b, x, 4 * i);
  EXPECT_NE(b.ult(x, y), in_bounds);
}

TEST_F(Passes, ALoadIsRepeatedAfterAWriteUnlessItIsReadOnly) {
  const Value writable = load(x, 0, {});
  const Value constant = load(x, 0);
  EXPECT_EQ(load(x, 0, {}), writable);
  store_result(b, y);
  EXPECT_NE(load(x, 0, {}), writable);
  EXPECT_EQ(load(x, 0), constant);
  EXPECT_NE(load(x, 0, {.is_volatile = 1}), load(x, 0, {.is_volatile = 1}));
}

TEST_F(Passes, AValueIsReusedAcrossWritesThatNoLaneCanAimAtIt) {
  const auto store = [&](Value offset, uint32_t constant, Value value, MemoryFlags flags = {}) {
    b.emit(Op::store, Type::none, {buffer_descriptor(b), offset, value},
           MemoryAccess{constant, Space::buffer, flags, 4, {}});
  };
  const Value element = b.shl(x, 3);
  const Value first_field = load(element, 0, {});
  store(b.shl(y, 4), 4, y);
  EXPECT_EQ(load(element, 0, {}), first_field);
  store(element, 8, y);
  EXPECT_NE(load(element, 0, {}), first_field);
  EXPECT_EQ(load(element, 8, {}), y);
  EXPECT_NE(load(element, 8, {.coherent = 1}), y);
  EXPECT_NE(load(element, 8, {.robust = 1}), y);
  when(b.ieq(x, y), [&] { store(element, 8, uniform); });
  EXPECT_EQ(b.op(load(element, 8, {})), Op::load);
}

TEST_F(Passes, BranchesDecideTheirConditionUntilPathsMeet) {
  const Value condition = b.ult(x, y);
  const auto chosen = [&] { return b.select(condition, x, uniform); };
  const ConstructId body = b.begin_block();
  b.begin_if(condition);
  EXPECT_EQ(chosen(), x);
  b.begin_else();
  EXPECT_EQ(chosen(), uniform);
  b.end_if();
  EXPECT_EQ(b.op(chosen()), Op::select);
  when(condition, [&] { b.break_to(body); });
  EXPECT_EQ(chosen(), uniform);
  b.end_block();
  EXPECT_EQ(b.op(chosen()), Op::select);
}

TEST_F(Passes, OneLaneDoesTheAtomicsOnOneAddress) {
  b.function().facts.workgroup_size = {64, 1, 1};
  const auto atomic = [&](AtomicOp op, Value offset, Value data) {
    return b.emit(Op::atomic, Type::b32, {buffer_descriptor(b), offset, data, Value::none},
                  MemoryAccess{0, Space::buffer, {}, 4, op});
  };
  atomic(AtomicOp::add, x, y);
  atomic(AtomicOp::exchange, uniform, y);
  when(b.ieq(b.emit(Op::lane_index, Type::b32), 0), [&] { atomic(AtomicOp::add, uniform, y); });
  EXPECT_EQ(count(optimise(), Op::elect), 0);

  store_result(b, atomic(AtomicOp::add, uniform, b.u32(1)));
  EXPECT_EQ(count(optimise(), Op::elect), 1);
  EXPECT_EQ(count(optimise(), Op::reduce), 0);
  atomic(AtomicOp::umax, uniform, y);
  EXPECT_EQ(count(optimise(), Op::elect), 2);
  EXPECT_EQ(count(optimise(), Op::reduce), 1);
  EXPECT_EQ(count(optimise(Switch::wave_atomics), Op::elect), 0);
}

TEST_F(Passes, ABallotIsRepeatedAfterAKill) {
  const Value first = b.alu(Op::ballot, b.ieq(x, y));
  EXPECT_EQ(b.alu(Op::ballot, b.ieq(x, y)), first);
  b.emit(Op::demote, Type::none, {b.ult(x, y)});
  EXPECT_NE(b.alu(Op::ballot, b.ieq(x, y)), first);
}

TEST_F(Passes, ALoopThatOnlyFeedsItselfIsRemoved) {
  const uint32_t sum = b.add_local(1);
  write(sum, x);
  repeat(y, [&](Value i) { write(sum, b.iadd(read(sum), i)); });
  EXPECT_EQ(optimise().size(), 1U);
}

TEST_F(Passes, EarlyReturnsBecomeBranches) {
  const ConstructId body = b.begin_block();
  for (uint32_t i = 0; i < 3; ++i) {
    b.break_if(b.ieq(x, i), body);
    store_result(b, y, 64 * i);
  }
  b.end_block();
  const Function function = optimise();
  EXPECT_EQ(count(function, Op::block_begin), 0);
  EXPECT_EQ(count(function, Op::if_begin), 3);
}

TEST_F(Passes, ASwitchBecomesAChainOfBranches) {
  const ConstructId end = b.begin_block();
  const ConstructId second = b.begin_block();
  const ConstructId first = b.begin_block();
  b.break_if(b.ieq(x, 1), first);
  b.break_if(b.ieq(x, 2), second);
  b.break_to(end);
  b.end_block();
  store_result(b, x);
  b.break_to(end);
  b.end_block();
  store_result(b, y);
  b.end_block();
  EXPECT_EQ(count(optimise(), Op::block_break), 0);
}

TEST_F(Passes, ABranchAroundAKillBecomesItsCondition) {
  const ConstructId body = b.begin_block();
  when(b.ieq(x, y), [&] {
    b.emit(Op::terminate, Type::none, {b.boolean(true)});
    b.break_to(body);
  });
  when(b.ult(x, y), [&] { b.emit(Op::demote, Type::none, {b.boolean(true)}); });
  b.end_block();
  const Function function = optimise();
  EXPECT_EQ(function.constructs.size(), 1U);
  EXPECT_EQ(count(function, Op::terminate) + count(function, Op::demote), 2);
}

TEST_F(Passes, ShortBranchesBecomeSelects) {
  const uint32_t result = b.add_local(1);
  write(result, x);
  when(b.ult(x, uniform), [&] { write(result, b.imul(x, y)); });
  store_result(b, read(result));
  EXPECT_EQ(count(optimise(), Op::if_begin), 0);
  EXPECT_EQ(count(optimise(Switch::if_convert), Op::if_begin), 1);
}

TEST_F(Passes, UnrollingKeepsAnArrayInRegisters) {
  const uint32_t local = array(80, false);
  repeat(b.u32(3), [&](Value i) { repeat(i, [&](Value j) { store_result(b, read(local, 0, b.iadd(i, j))); }); });
  EXPECT_EQ(optimise().constructs.size(), 1U) << print(optimise());
  EXPECT_EQ(optimise().facts.scratch_bytes, 0U);
  EXPECT_EQ(optimise(Switch::unroll).facts.scratch_bytes, 320U);
}

TEST_F(Passes, AnArraysLengthBoundsALoopOverIt) {
  const uint32_t local = array(4, false);
  repeat(uniform, [&](Value i) { store_result(b, read(local, 0, b.emit(Op::array_index, Type::b32, {i}, Index{4}))); });
  const Function function = optimise();
  EXPECT_EQ(count(function, Op::loop_begin) + count(function, Op::select), 0);
  EXPECT_EQ(count(function, Op::store), 4);
}

TEST_F(Passes, ACountInALongerConditionBoundsALoop) {
  const uint32_t counter = b.add_local(1);
  write(counter, b.u32(0));
  const ConstructId exit = b.begin_block();
  b.begin_loop();
  const Value i = read(counter);
  b.break_if(b.bit_not(b.bit_and(b.ult(i, b.u32(6)), b.ine(load(b.shl(i, 2), 0), x))), exit);
  write(counter, b.iadd(i, 1));
  b.end_loop();
  b.end_block();
  store_result(b, read(counter));
  EXPECT_EQ(count(optimise(), Op::loop_begin), 0);
  EXPECT_EQ(count(optimise(Switch::algebraic), Op::loop_begin), 0);
}

TEST_F(Passes, OnlyAnElseSideIsEmpty) {
  b.begin_if(b.ult(x, y));
  b.begin_else();
  store_result(b, x);
  b.end_if();
  const Function function = optimise();
  EXPECT_LT(position(function, Op::store), position(function, Op::if_else));
  EXPECT_EQ(count(function, Op::uge), 1);
}

TEST_F(Passes, LongLoopsAndThoseThatAskStayRolled) {
  repeat(b.u32(1000), [&](Value i) { store_result(b, i); });
  repeat(
      b.u32(4), [&](Value i) { store_result(b, i); }, ControlHint::keep);
  EXPECT_EQ(count(optimise(), Op::loop_begin), 2);
}

TEST_F(Passes, IndexedArraysBecomeTablesOrSelects) {
  store_result(b, b.bit_xor(read(array(16, true), 0, x), read(array(4, false), 0, x)));
  const Function function = optimise();
  ASSERT_EQ(function.constant_data.size(), 64U);
  EXPECT_EQ(function.constant_data[4 * 15], 225);
  EXPECT_EQ(count(function, Op::select), 3);
}

TEST_F(Passes, UniformLoadsMergeFurtherThanDivergentOnes) {
  for (uint32_t i = 0; i < 16; ++i)
    store_result(b, b.iadd(load(Value::none, 4 * i), load(b.shl(b.iadd(x, i), 2), 0)), 4 * i);
  EXPECT_EQ(count(optimise(), Op::load), 1 + 4);
  EXPECT_EQ(count(optimise(), Op::store), 4);
  EXPECT_EQ(count(optimise(Switch::wide_memory), Op::load), 32);
}

TEST_F(Passes, RobustLoadsStayApartWhereTheOffsetMayWrapBetweenThem) {
  for (const Value offset : {b.shl(x, 2), b.shl(y, 3)}) {
    const auto access = [&](uint32_t constant) { return load(offset, constant, {.readonly = 1, .robust = 1}); };
    store_result(b, b.iadd(access(0), access(4)));
  }
  EXPECT_EQ(count(optimise(), Op::load), 2 + 1);
}

TEST_F(Passes, AConstantStaysInAUniformOffsetThatMayWrap) {
  store_result(b, load(b.iadd(x, 16), 0));
  store_result(b, load(b.iadd(b.bit_and(uniform, 0xFF0), 32), 0));
  store_result(b, load(b.iadd(uniform, 48), 0));
  EXPECT_EQ(count(optimise(), Op::iadd), 1);
  EXPECT_EQ(count(optimise(Switch::fold_offsets), Op::iadd), 3);
}

TEST_F(Passes, BuffersAreReadOnlyUntilTheShaderWritesOne) {
  const auto is_readonly = [&] {
    const Function function = optimise();
    return function.instructions.at(position(function, Op::load)).as<MemoryAccess>().flags.readonly != 0;
  };
  b.emit(Op::store_output, Type::none, {load(x, 0, {})}, InterfaceSlot{});
  EXPECT_TRUE(is_readonly());
  store_result(b, y);
  EXPECT_FALSE(is_readonly());
}

TEST_F(Passes, BranchesShareAFragmentShadersInputs) {
  b.function().facts.stage = Stage::fragment;
  const uint32_t sum = b.add_local(1);
  write(sum, x);
  for (uint32_t i = 0; i < 2; ++i) {
    when(b.ieq(y, i), [&] {
      write(sum, b.fadd(read(sum), b.emit(Op::load_input, Type::b32, {Value::none, Value::none})));
    });
  }
  store_result(b, read(sum));
  EXPECT_EQ(count(optimise(), Op::load_input), 1);
}

TEST_F(Passes, SmallFactorsGetANarrowMultiply) {
  store_result(b, b.imul(b.imul(b.lshr(x, 8), 12), y));
  EXPECT_EQ(count(optimise(), Op::umul24), 1);
  EXPECT_EQ(count(optimise(), Op::imul), 1);
  EXPECT_EQ(count(optimise(Switch::narrow_multiply), Op::umul24), 0);
}

TEST_F(Passes, InvariantWorkLeavesALoop) {
  repeat(uniform, [&](Value i) { store_result(b, b.bit_xor(i, b.imul(x, y))); });
  EXPECT_LT(position(optimise(), Op::imul), position(optimise(), Op::loop_begin));
  EXPECT_GT(position(optimise(Switch::hoist), Op::imul), position(optimise(Switch::hoist), Op::loop_begin));
}

TEST_F(Passes, DivergentLoadsLeaveALoopWhileTheyHoldFewRegisters) {
  repeat(uniform, [&](Value sum) {
    for (uint32_t i = 0; i < 6; ++i) sum = b.bit_xor(b.imul(sum, y), load(x, 64 * i));
    store_result(b, sum);
  });
  const auto hoisted = [](const Function& function) {
    const auto before = std::span(function.instructions).first(position(function, Op::loop_begin));
    return std::ranges::count(before, Op::load, &Instruction::op);
  };
  EXPECT_EQ(hoisted(optimise()), 4);
  EXPECT_EQ(hoisted(optimise(Switch::hoist)), 0);
}

TEST_F(Passes, ValuesSinkIntoABranchButForThoseOfADerivative) {
  const Value loaded = load(x, 0);
  const Value coordinate = b.alu(Op::ffract, y);
  when(b.ieq(x, y), [&] { store_result(b, b.iadd(loaded, b.emit(Op::derivative, Type::b32, {coordinate}))); });
  EXPECT_GT(position(optimise(), Op::load), position(optimise(), Op::if_begin));
  EXPECT_LT(position(optimise(), Op::ffract), position(optimise(), Op::if_begin));
  EXPECT_LT(position(optimise(Switch::sink), Op::load), position(optimise(Switch::sink), Op::if_begin));
}

TEST_F(Passes, HalvesOfALoopsSumsArePacked) {
  const uint32_t sums = b.add_local(2);
  for (uint32_t slot = 0; slot < 2; ++slot) write(sums, b.constant(Type::b16, 0), slot);
  repeat(uniform, [&](Value i) {
    for (uint32_t slot = 0; slot < 2; ++slot) {
      write(sums, b.ffma(b.half(load(i, 0), slot), b.half(x, 0), read(sums, slot, Value::none, Type::b16)), slot);
    }
  });
  for (uint32_t slot = 0; slot < 2; ++slot) store_result(b, read(sums, slot, Value::none, Type::b16), 2 * slot);
  const Function function = optimise();
  EXPECT_EQ(count(function, Op::ffma), 1);
  EXPECT_EQ(count(function, Op::phi), 2);
  EXPECT_EQ(count(optimise(Switch::pack_16bit), Op::ffma), 2);
}

TEST_F(Passes, DeepNestingNeedsOnePhiForEachLevel) {
  constexpr uint32_t kDepth = 5000;
  const uint32_t first = b.add_local(1);
  for (uint32_t level = 0; level < kDepth; ++level) b.add_local(1);
  repeat(uniform, [&](Value) {
    for (uint32_t level = 0; level < kDepth; ++level) {
      b.begin_if(b.ine(x, level));
      store_result(b, y, 4 * level);
    }
    write(first + kDepth, y);
    for (uint32_t level = kDepth; level-- > 0;) {
      write(first + level, b.iadd(read(first + level + 1), x));
      b.begin_else();
      write(first + level, b.u32(level));
      b.end_if();
    }
    store_result(b, read(first));
  });
  EXPECT_EQ(count(optimise(), Op::phi), kDepth + 1);
}

}  // namespace
}  // namespace vkgraft::test
