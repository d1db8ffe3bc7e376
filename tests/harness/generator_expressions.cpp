#include "tests/harness/generator_expressions.h"

namespace vkgraft::test {

const ValueType kUint{"uint", Kind::unsigned_integer, 32, "uvec2"};
const ValueType kBool{"bool", Kind::boolean, 1, "bvec2"};

namespace {

const ValueType kInt{"int", Kind::signed_integer, 32, "ivec2"};
const ValueType kUint8{"uint8_t", Kind::unsigned_integer, 8, "u8vec2"};
const ValueType kInt8{"int8_t", Kind::signed_integer, 8, "i8vec2"};
const ValueType kUint16{"uint16_t", Kind::unsigned_integer, 16, "u16vec2"};
const ValueType kInt16{"int16_t", Kind::signed_integer, 16, "i16vec2"};
const ValueType kUint64{"uint64_t", Kind::unsigned_integer, 64, "u64vec2"};
const ValueType kInt64{"int64_t", Kind::signed_integer, 64, "i64vec2"};
const ValueType kHalf{"float16_t", Kind::floating, 16, "f16vec2"};
const ValueType kFloat{"float", Kind::floating, 32, "vec2"};
const ValueType kDouble{"double", Kind::floating, 64, "dvec2"};
const ValueType* const kOptionalTypes[] = {&kInt,    &kUint8, &kInt8, &kUint16, &kInt16,
                                           &kUint64, &kInt64, &kHalf, &kFloat,  &kDouble};

constexpr std::string_view kIntegerPatterns[] = {
    "($t + $t)",
    "($t + $k)",
    "($t - $t)",
    "($t * $t)",
    "($t * $k)",
    "($t * $t + $t)",
    "($t + $t + $t)",
    "($t & $t)",
    "($t & $k)",
    "($t | $t)",
    "($t ^ $t)",
    "(~$t)",
    "(-$t)",
    "(($t & $t) | $t)",
    "($t & ~$t)",
    "($t << ($u & $mu))",
    "($t >> ($u & $mu))",
    "($t << $i)",
    "($t >> $i)",
    "(($t << $i) + $t)",
    "(($t << $i) | $t)",
    "(($t >> $i) & $T(127))",
    "(($t << $i) >> $i)",
    "min($t, $t)",
    "max($t, $t)",
    "min(max($t, $t), $t)",
    "clamp($t, $T($n), $T(100))",
    "($t / $T($n))",
    "($t / $T(($u & 63u) + 1u))",
    "($b ? $t : $t)",
    "mix($t, $t, $b)",
    "mix($k, $k, $b)",
    "$T($b)",
    "($t + $T($b))",
    "$T($o)",
    "$T($o)",
    "$T($f + $F(16))",
    "fold($P($t, $t) * $P($t, $k) + $P($t, $t).yx)",
    "fold(max($P($t, $t), $P($t)) - $P($k, $t))",
};
constexpr std::string_view kUnsignedPatterns[] = {
    "($t % $T($n))", "($t % ($t | $T(1)))", "($t / ($t | $T(1)))", "($t / ($k | $T(1)))", "($t % ($k | $T(2)))",
};
constexpr std::string_view kSignedPatterns[] = {"abs($t | $T(1))", "sign($t)", "$T($f)", "($t / $T(-1 - $n))"};
constexpr std::string_view kWordPatterns[] = {
    "$T(bitCount($t))",
    "$T(findLSB($t))",
    "$T(findMSB($t))",
    "bitfieldReverse($t)",
    "multiply_high($t, $t)",
    "bitfieldExtract($t, $n, 3 * $n)",
    "bitfieldExtract($t, 8 * ($n & 3), 8)",
    "bitfieldInsert($t, $t, $n, 2 * $n)",
    "bitfieldExtract($t, int($u & 15u), int($u % 17u))",
    "bitfieldInsert($t, $t, int($u & 15u), int($u % 17u))",
    "$T(add_with_carry($u, $u))",
    "$T(rounded($u, $u, $u))",
    "$T(($u & 0xffffffu) * ($u & 0xffffu))",
    "$T(packHalf2x16(abs(vec2($f, $f))))",
    "$T(table[$u % 64u][$u % 4u])",
    "$T(inputs[$u % 1024u])",
    "$T(push[(push[1] + $iu) % 8u])",
    "$T(kPrimes[$u % 8u])",
    "$T(uvec3($u, $u, $u)[$u % 3u])",
};
constexpr std::string_view kFloatPatterns[] = {
    "wrap($t + $t)",
    "wrap($t - $t)",
    "wrap($t * $t)",
    "wrap($t * $t + $t)",
    "wrap(fma($t, -$t, abs($t)))",
    "wrap($t * $T(2))",
    "(-$t)",
    "abs($t)",
    "sign($t)",
    "min($t, $t)",
    "max($t, -$t)",
    "min(min($t, $t), $t)",
    "clamp($t * $t, $T(0), $T(1))",
    "clamp($t + $t, $T(-7), $T(9))",
    "floor($t * $T(0.5))",
    "ceil($t * $T(0.25))",
    "trunc(($t + $t) * $T(0.5))",
    "even($t * $T(0.5))",
    "(fract($t * $T(0.25)) * $T(4))",
    "step($t, $t)",
    "($b ? $t : $t)",
    "mix($t, -$t, $b)",
    "$T($b)",
    "$T($f)",
    "$T($u % 17u)",
    "$T(int($u) >> 27)",
    "wrap(dot($P($t, $t), $P($t, $k)))",
    "wrap(dot($P($t, $t) * -$P($t, $t).yx + $P($t), $P(1, -1)))",
    "wrap($T($f) * $T($f) + $t)",
};
constexpr std::string_view kBoolPatterns[] = {
    "($b && $b)",         "($b || $b)",
    "($b ^^ $b)",         "(!$b)",
    "($b == $b)",         "mix($b, $b, $b)",
    "all(bvec2($b, $b))", "any(bvec3($b, $b, $b))",
    "(($u & $nu) == 0u)", "(($u >> $n & 1u) != 0u)",
    "($u % 3u != 0u)",    "($u < $u)",
};
constexpr std::string_view kComparisons[] = {"($t < $t)",  "($t <= $t)", "($t > $k)", "($t >= $t)",
                                             "($t == $t)", "($t != $t)", "!($t > $t)"};
constexpr std::string_view kUniformLeaves[] = {"push[$n]",         "table[$n].y", "table[$i].w",
                                               "gl_WorkGroupID.x", "inputs[$i]",  "special()"};
constexpr std::string_view kDivergentLeaves[] = {"self",
                                                 "gl_LocalInvocationID.x",
                                                 "gl_LocalInvocationIndex",
                                                 "inputs[(self * $nu + $iu) % 1024u]",
                                                 "inputs[(self + $iu) % 1024u]",
                                                 "results[self * kSlots + $nu]"};

}  // namespace

std::span<const ValueType* const> optional_types() { return kOptionalTypes; }

const ValueType& Expressions::type_of_kind(bool floating) {
  std::vector<const ValueType*> found;
  for (const ValueType* type : types) {
    if (type->kind != Kind::boolean && (type->kind == Kind::floating) == floating) found.push_back(type);
  }
  return found.empty() ? kFloat : *random_.pick(found);
}

std::string Expressions::expand(std::string_view pattern, const ValueType& type, bool uniform, unsigned depth) {
  std::string text;
  const ValueType* floating = &kFloat;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
      continue;
    }
    switch (pattern[++i]) {
      case 't': text += make(type, uniform, depth); break;
      case 'u': text += make(kUint, uniform, depth); break;
      case 'b': text += make(kBool, uniform, depth); break;
      case 'o': text += make(type_of_kind(false), uniform, depth); break;
      case 'f': text += make(*(floating = &type_of_kind(true)), uniform, depth); break;
      case 'F': text += floating->name; break;
      case 'k': text += constant(type); break;
      case 'T': text += type.name; break;
      case 'P': text += type.pair; break;
      case 'm': text += std::to_string(type.width - 1); break;
      case 'n': text += std::to_string(random_.between(1, 7)); break;
      default: text += std::to_string(random_.below(type.width)); break;
    }
  }
  return text;
}

std::string Expressions::constant(const ValueType& type) {
  constexpr uint64_t kEdges[] = {0,
                                 1,
                                 64,
                                 65,
                                 255,
                                 0x8000,
                                 0xffff,
                                 0xffffff,
                                 0x7fffffff,
                                 0x80000000,
                                 0xffffffff,
                                 0x3f800000,
                                 0x100000000,
                                 0x3ff0000000000000,
                                 0xffffffff80000000,
                                 ~0ull - 15,
                                 ~0ull - 16,
                                 ~0ull};
  if (type.kind == Kind::boolean) return random_.chance(50) ? "true" : "false";
  const std::string name = type.name;
  if (type.kind == Kind::floating) return name + "(" + std::to_string(static_cast<int>(random_.below(17)) - 8) + ")";
  uint64_t value = random_.word();
  value |= uint64_t{random_.word()} << 32;
  if (random_.chance(70)) value = random_.chance(50) ? random_.below(20) : random_.pick(kEdges);
  if (type.width == 64) return name + "(" + std::to_string(value) + "ul)";
  const std::string word = std::to_string(value & ((uint64_t{1} << type.width) - 1)) + "u";
  return &type == &kUint ? word : name + "(" + word + ")";
}

std::string Expressions::place(const Variable& variable, bool uniform) {
  if (variable.length == 0) return variable.name;
  const std::string length = std::to_string(variable.length);
  // An index is never itself an element, which bounds the nesting.
  std::vector<Variable> all = variables;
  std::erase_if(variables, [](const Variable& other) { return other.length != 0; });
  const std::string index = make(kUint, uniform || random_.chance(30), 0);
  variables = std::move(all);
  return variable.name + "[" + index + " % " + length + "u]";
}

std::string Expressions::leaf(const ValueType& type, bool uniform) {
  std::vector<Variable> usable;
  for (const Variable& variable : variables) {
    if (variable.type == &type && (variable.uniform || !uniform)) usable.push_back(variable);
  }
  if (!usable.empty() && random_.chance(75)) return place(random_.pick(usable), uniform);
  if (random_.chance(type.kind == Kind::boolean ? 4 : 20)) return constant(type);
  if (type.kind == Kind::boolean) return expand("(($u >> $n & 1u) == 0u)", type, uniform, 0);
  if (type.kind == Kind::floating) return expand("$T(int($u % 33u) - 16)", type, uniform, 0);
  if (type.width == 64) return expand("$T(pack64(uvec2($u, $u)))", type, uniform, 0);
  if (&type != &kUint) return expand("$T($u)", type, uniform, 0);
  if (uniform || random_.chance(25)) return expand(random_.pick(kUniformLeaves), type, true, 0);
  if (reads_shared && random_.chance(25)) return expand("exchanged[(self * $nu + $iu) % kSize]", type, false, 0);
  return expand(random_.pick(kDivergentLeaves), type, false, 0);
}

std::string_view Expressions::pattern_for(const ValueType& type) {
  if (type.kind == Kind::boolean) return random_.pick(kBoolPatterns);
  if (type.kind == Kind::floating) return random_.pick(kFloatPatterns);
  if (type.width == 32 && random_.chance(22)) return random_.pick(kWordPatterns);
  if (random_.chance(90)) return random_.pick(kIntegerPatterns);
  return type.kind == Kind::signed_integer ? random_.pick(kSignedPatterns) : random_.pick(kUnsignedPatterns);
}

std::string Expressions::make(const ValueType& type, bool uniform, unsigned depth) {
  if (depth == 0 || random_.chance(20)) return leaf(type, uniform);
  uniform = uniform || random_.chance(10);
  if (type.kind == Kind::boolean && random_.chance(50)) {
    const ValueType& compared = type_of_kind(random_.chance(25));
    return expand(random_.pick(kComparisons), compared, uniform, depth - 1);
  }
  return expand(pattern_for(type), type, uniform, depth - 1);
}

}  // namespace vkgraft::test
