#include "compiler/ir/rules.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/pattern.h"
#include "compiler/ir/rebuilder.h"
#include "compiler/opt/passes.h"
#include "tests/compiler/opt/interpreter.h"
#include "tests/compiler/opt/programs.h"

// Every rule in the tables is tested here without being named: its pattern is filled with random types and constants,
// and both of its sides are run.
namespace vkgraft::test {
namespace {

using namespace ir;
using Kind = PatternNode::Kind;

constexpr unsigned kAttempts = 6000;
constexpr unsigned kInstances = 24;
constexpr unsigned kRuns = 8;

uint64_t random_integer(std::mt19937_64& random) {
  switch (random() % 8) {
    case 0: return random();
    case 1: return uint64_t{1} << random() % 33;
    case 2: return (uint64_t{1} << random() % 33) - 1;
    case 3: return ~uint64_t{0} << random() % 32;
    case 4: return random() % 5 * 8 - random() % 2;
    default: return random() % 34;
  }
}

uint64_t random_float(std::mt19937_64& random, Type type, bool with_specials) {
  constexpr double kSpecials[] = {0.0, -0.0, 1.0, -1.0, INFINITY, -INFINITY, NAN, 0.5};
  if (with_specials && random() % 2 == 0) return encode_float(type, kSpecials[random() % std::size(kSpecials)]);
  const double magnitude = static_cast<double>(random() % 40 + 1) / 8;
  return encode_float(type, random() % 3 == 0 ? -magnitude : magnitude);
}

bool is_float_type(Type type) { return type >= Type::b16; }

// Makes a well-typed expression of a pattern, or fails.
class Instance {
 public:
  Instance(std::mt19937_64& random, bool inexact)
      : b({.float_mode = {.keep_denormals_32 = true}}, all_switches_off()), random_(random), inexact_(inexact) {
    b.float_flags.exact = !inexact;
  }

  Value build(const PatternNode* node, Type type, bool is_float) {
    if (node->type != Type::none && node->type != type) return Value::none;
    if (node->kind == Kind::literal) return b.constant(type, node->literal(type));
    return node->kind == Kind::operation ? operation(node, type, is_float) : variable(node, type, is_float);
  }

  Type any_type() { return random_() % 2 == 0 ? Type::b32 : static_cast<Type>(1 + random_() % 5); }

  std::vector<uint64_t> random_arguments() {
    std::vector<uint64_t> arguments(variables.size());
    for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = random_bits(b.type(variables[i]), is_float_[i]);
    if (random_() % 4 == 0 && !inexact_ && b.type(variables[0]) == b.type(variables[1])) arguments[1] = arguments[0];
    return arguments;
  }

  Builder b;
  std::array<Value, 4> variables = {};

 private:
  uint64_t random_bits(Type type, bool is_float) {
    if (type == Type::b1) return random_() % 2;
    return is_float && is_float_type(type) ? random_float(random_, type, !inexact_) : random_integer(random_);
  }

  // Some variables get a known range or origin, which conditions ask for.
  Value variable(const PatternNode* node, Type type, bool is_float) {
    Value& value = variables[node->variable];
    if (value != Value::none) return b.type(value) == type ? value : Value::none;
    is_float_[node->variable] = is_float;
    if (node->kind == Kind::constant_variable) return value = b.constant(type, random_bits(type, is_float));
    value = argument(b, node->variable, type);
    if (random_() % 2 == 0 || type == Type::b1) return value;
    return value = is_float ? b.alu(random_() % 2 == 0 ? Op::ffloor : Op::fexp2, value)
                            : b.bit_and(value, random_integer(random_));
  }

  // The type of an operation's operands, or none if it cannot give this result.
  Type operand_type(Op op, Type type) {
    const Type other = any_type();
    const auto given = [](bool valid, Type result) { return valid ? result : Type::none; };
    if (is_comparison(op))
      return given(type == Type::b1 && (has_float_flags(op) ? is_float_type(other) : other != Type::b1), other);
    switch (op) {
      case Op::pack64: return given(type == Type::b64, Type::b32);
      case Op::pack16: return given(type == Type::b32, Type::b16);
      case Op::low32:
      case Op::high32: return given(type == Type::b32, Type::b64);
      case Op::half: return given(type == Type::b16, Type::b32);
      case Op::zext:
      case Op::sext: return given(other != Type::b1 && other < type, other);
      case Op::trunc: return given(type != Type::b1 && other > type, other);
      case Op::f2f: return given(is_float_type(type) && is_float_type(other) && other != type, other);
      case Op::f2i:
      case Op::f2u:
      case Op::i2f:
      case Op::u2f: return given(is_float_type(type) && is_float_type(other), other);
      case Op::ubfe:
      case Op::sbfe:
      case Op::udot4:
      case Op::sdot4:
      case Op::udot2:
      case Op::sdot2:
      case Op::fmul_legacy:
      case Op::ffma_legacy:
      case Op::bit_select: return given(type == Type::b32, type);
      case Op::select:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
      case Op::bit_not: return type;
      default: return given(has_float_flags(op) ? is_float_type(type) : type != Type::b1, type);
    }
  }

  Value operation(const PatternNode* node, Type type, bool is_float) {
    const Op op = node->op;
    const Type shared = operand_type(op, type);
    if (shared == Type::none) return Value::none;
    const bool takes_floats = op == Op::select ? is_float : has_float_flags(op) && op != Op::i2f && op != Op::u2f;
    const bool takes_count = op == Op::shl || op == Op::lshr || op == Op::ashr || op == Op::fldexp;
    std::vector<Value> operands;
    for (const PatternNode* child = node + 1; child != node + node->size; child += child->size) {
      if (op == Op::select && operands.empty()) {
        operands.push_back(build(child, Type::b1, false));
      } else {
        operands.push_back(takes_count && !operands.empty() ? build(child, Type::b32, false)
                                                            : build(child, shared, takes_floats));
      }
      if (operands.back() == Value::none) return Value::none;
    }
    return b.emit(op, type, operands, has_float_flags(op) ? to_bits(b.float_flags) : node->bits.back());
  }

  std::mt19937_64& random_;
  bool inexact_;
  std::array<bool, 4> is_float_ = {};
};

uint64_t result_of(const Function& function, const std::vector<uint64_t>& arguments, unsigned position) {
  uint64_t bits = 0;
  std::memcpy(&bits, interpret(function, arguments, std::vector<uint8_t>(16)).buffer.data() + 8 * position,
              sizeof bits);
  return bits;
}

bool agree(uint64_t expected, uint64_t actual, Type type, bool is_float, bool inexact) {
  if (expected == actual || !is_float || !is_float_type(type)) return expected == actual;
  const double want = decode_float(type, expected);
  const double got = decode_float(type, actual);
  if (!inexact) return std::isnan(want) && std::isnan(got);
  return !std::isfinite(want) ||
         std::fabs(want - got) <= (type == Type::b16 ? 0.05 : 1e-4) * std::max(1.0, std::fabs(want));
}

bool makes_float(const Pattern& pattern) {
  return std::any_of(pattern.begin(), pattern.end(),
                     [](const PatternNode& node) { return has_float_flags(node.op); }) &&
         pattern[0].op != Op::f2i && pattern[0].op != Op::f2u;
}

// Returns whether an instance could be made.
bool check_instance(const Rule& rule, const ParsedRule& parsed, std::mt19937_64& random) {
  Instance instance(random, parsed.inexact);
  Builder& b = instance.b;
  const Type type = instance.any_type();
  const Value before = instance.build(parsed.pattern.data(), type, false);
  const Match match = {b, type, instance.variables};
  if (before == Value::none || (rule.condition != nullptr && !rule.condition(match))) return false;
  const Value after = instantiate(b, parsed.replacement.data(), match, type);
  EXPECT_EQ(b.type(after), type);
  store_result(b, before, 0);
  store_result(b, after, 8);

  // The rebuilt function shows what all rules together make of the pattern.
  const Function& plain = b.function();
  const Function simplified = Rebuilder(plain, Switches()).run();
  for (unsigned run = 0; run < kRuns; ++run) {
    const std::vector<uint64_t> arguments = instance.random_arguments();
    const uint64_t expected = result_of(plain, arguments, 0);
    for (const uint64_t actual : {result_of(plain, arguments, 1), result_of(simplified, arguments, 0)}) {
      EXPECT_TRUE(agree(expected, actual, type, makes_float(parsed.pattern), parsed.inexact))
          << std::hex << "of " << bit_size(type) << " bits: " << expected << " became " << actual << " with "
          << testing::PrintToString(arguments);
    }
  }
  return true;
}

void check_rules(std::span<const Rule> rules) {
  std::mt19937_64 random(1);
  for (const Rule& rule : rules) {
    SCOPED_TRACE(std::string(rule.text));
    const ParsedRule parsed = parse_rule(rule.text);
    unsigned instances = 0;
    for (unsigned attempt = 0; attempt < kAttempts && instances < kInstances; ++attempt)
      instances += check_instance(rule, parsed, random);
    EXPECT_GT(instances, 0U) << "no expression fits the rule";
  }
}

TEST(Rules, IntegerRulesKeepResults) { check_rules(integer_rules()); }
TEST(Rules, BooleanRulesKeepResults) { check_rules(boolean_rules()); }
TEST(Rules, FloatRulesKeepResults) { check_rules(float_rules()); }

TEST(Rules, InexactRulesSpareExactOperations) {
  for (const FloatFlags flags : {FloatFlags{}, FloatFlags{.exact = 1}, FloatFlags{.preserve_specials = 1},
                                 FloatFlags{.preserve_signed_zeros = 1}}) {
    Builder b({}, {});
    b.float_flags = flags;
    EXPECT_EQ(b.is_constant(b.fmul(argument(b, 0), b.f32(0))), to_bits(flags) == 0);
  }
}

TEST(Rules, GuardedFactorsMakeALegacyProduct) {
  Builder b({}, {});
  const Value x = argument(b, 0);
  const Value y = argument(b, 1);
  const auto guarded = [&](Value factor, Value by) { return b.select(b.alu(Op::feq, by, b.f32(0)), b.f32(0), factor); };
  const auto product = [&](Value one, Value other) { return b.fmul(guarded(one, other), guarded(other, one)); };
  b.float_flags = {.exact = 1, .preserve_specials = 1};
  for (const Value other : {y, x, b.fneg(y), b.fneg(b.fabs(y)), b.f32(3)}) {
    const Value expected = b.alu(Op::fmul_legacy, x, other);
    EXPECT_EQ(product(x, other), expected);
    EXPECT_EQ(b.op(b.ffma(guarded(x, other), guarded(other, x), y)), Op::ffma_legacy);
  }
  EXPECT_EQ(b.op(b.fmul(guarded(x, y), y)), Op::fmul);
  EXPECT_EQ(b.op(b.fmul(guarded(x, y), guarded(y, argument(b, 2)))), Op::fmul);
  b.float_flags.preserve_signed_zeros = 1;
  EXPECT_EQ(b.op(product(x, y)), Op::fmul);
}

TEST(Rules, MatchCommutingOperandsInBothOrders) {
  Builder b({}, {});
  const Value x = argument(b, 0);
  const Value y = argument(b, 1);
  EXPECT_EQ(b.isub(b.iadd(x, y), x), y);
  EXPECT_EQ(b.isub(b.iadd(x, y), y), x);
  EXPECT_EQ(b.iadd(b.u32(0), x), x);
}

TEST(Rules, DivisionByAConstantIsExactAndNeedsNoDivider) {
  std::mt19937_64 random(2);
  for (unsigned round = 0; round < 1500; ++round) {
    const Op op = static_cast<Op>(static_cast<unsigned>(Op::udiv) + round % 5);
    const Type type = round % 7 == 0 ? Type::b16 : Type::b32;
    const uint64_t divisor = (round % 3 == 0 ? 0 - random_integer(random) : random_integer(random)) & bit_mask(type);
    if (divisor == 0) continue;
    const uint64_t mask = (round % 4 == 0 ? 0xFFFFF : UINT32_MAX) & bit_mask(type);
    Builder b({}, {});
    store_result(b, b.alu(op, b.bit_and(argument(b, 0, type), mask), b.constant(type, divisor)));
    ASSERT_EQ(count(b.function(), op), 0);
    const uint64_t top = mask / divisor * divisor;
    const uint64_t middle = mask / 2 / divisor * divisor;
    for (const uint64_t given : {uint64_t{0}, divisor - 1, divisor, top - 1, top, middle - 1, middle, 0 - middle,
                                 mask / 2 + 1, mask, random()}) {
      ASSERT_EQ(result_of(b.function(), {given}, 0), evaluate({op, type, type, {given & mask, divisor}}, {}))
          << info(op).name << " " << (given & mask) << ", " << divisor;
    }
  }
}

}  // namespace
}  // namespace vkgraft::test
