// The generator's statements. A lane writes only its own results, atomics on common words commute and return
// nothing, and subgroup operations are used so that neither the subgroup's size nor its active lanes show.

#include "tests/harness/generator.h"

#include <algorithm>

#include "tests/harness/generator_expressions.h"
#include "tests/support/text.h"

namespace vkgraft::test {
namespace {

constexpr uint32_t kGroups = 2;
constexpr uint32_t kSlots = 24;  // Result words of a lane. Statements use the first 8, and the variables the rest.
constexpr uint32_t kSpecial = 0x12345;
constexpr unsigned kMaxNesting = 5;
constexpr unsigned kMaxLoops = 3;

constexpr const char* kHelpers = R"(layout(constant_id = 0) const uint kSpecial = 1u;
uint special() { return kSpecial; }  // glslang writes invalid SPIR-V for some constant expressions of it.
const uint kSize = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
const uint kPrimes[8] = {2u, 3u, 5u, 7u, 11u, 13u, 65537u, 4294967291u};
#define self (gl_WorkGroupID.x * kSize + gl_LocalInvocationIndex)
shared uint exchanged[kSize];
shared uint tallies[4];
shared uint16_t halves[kSize * 2u];
#define HELP(T, P) T fold(P pair) { return pair.x ^ pair.y; }
HELP(uint, uvec2) HELP(int, ivec2) HELP(uint8_t, u8vec2) HELP(int8_t, i8vec2)
HELP(uint16_t, u16vec2) HELP(int16_t, i16vec2) HELP(uint64_t, u64vec2) HELP(int64_t, i64vec2)
#define WRAP(T) T wrap(T x) { return x - floor(x * T(0.03125) + T(0.5)) * T(32); }
WRAP(float16_t) WRAP(float) WRAP(double)
float16_t even(float16_t x) { return roundEven(x); }
float even(float x) { return roundEven(x); }
double even(double x) { return roundEven(float(x)); }  // lavapipe rounds doubles wrongly.
uint multiply_high(uint a, uint b) { uint high, low; umulExtended(a, b, high, low); return high; }
int multiply_high(int a, int b) { int high, low; imulExtended(a, b, high, low); return high; }
uint add_with_carry(uint a, uint b) { uint c, d; uint sum = uaddCarry(a, b, c); return usubBorrow(sum, b * 3u, d) + c - d * 5u; }
#define NORMAL(bits) uintBitsToFloat(bits & 0x83ffffffu | 0x3c000000u)
uint rounded(uint a, uint b, uint c) { precise float x = NORMAL(a) * NORMAL(b) + NORMAL(c); return floatBitsToUint(x); }
)";

constexpr std::string_view kEffects[] = {
    "results[self * kSlots + $u % 8u] = $u;",
    "results[self * kSlots + $nu] += $u;",
    "results[self * kSlots + $nu] ^= $u;",
    "atomicAdd(totals[$u % 4u], $u);",
    "atomicAdd(totals[4], $nu);",
    "atomicMax(totals[8u + $u % 4u], $u);",
    "atomicXor(totals[12], $u);",
    "{ uint sum = subgroupAdd($u); if (subgroupElect()) atomicAdd(totals[5], sum); }",
    "{ uint top = subgroupMax($u); if (subgroupElect()) atomicMax(totals[13], top); }",
    "{ uint count = subgroupBallotBitCount(subgroupBallot($b)); if (subgroupElect()) atomicAdd(totals[6], count); }",
    "if (subgroupAny($b) && subgroupElect()) atomicOr(totals[14], 1u << $n);",
};
constexpr std::string_view kSharedEffects[] = {"atomicAdd(tallies[$u % 2u], $u);", "atomicMax(tallies[2], $u);",
                                               "atomicOr(tallies[3], 1u << $u % 32u);"};
// Each is followed by the assignment of `got` to a variable.
constexpr std::string_view kFetches[] = {
    "uint got = atomicAdd(results[self * kSlots + $nu], $u);",
    "uint got = atomicCompSwap(results[self * kSlots + $nu], $u & 1u, $u);",
    "uint got = atomicExchange(results[self * kSlots + $u % 8u], $u);",
    "uint mine = $u; uint got = subgroupInclusiveAdd(mine) - subgroupExclusiveAdd(mine);",
    "uint mine = $u; uint got = subgroupInclusiveXor(mine) ^ subgroupExclusiveXor(mine);",
    "uint got = subgroupShuffle($u, gl_SubgroupInvocationID);",
    ("uint key = $u % 3u, got = 0u; for (;;) { uint first = subgroupBroadcastFirst(key); "
     "if (first == key) { got = table[first].x; break; } }"),
};
// These need every lane of the workgroup.
constexpr std::string_view kCollectiveFetches[] = {
    "uint mine = $u; barrier(); exchanged[gl_LocalInvocationIndex] = mine; barrier(); uint got = exchanged[$u % "
    "kSize];",
    "uint mine = $u; barrier(); halves[gl_LocalInvocationIndex] = uint16_t(mine); halves[gl_LocalInvocationIndex + "
    "kSize] = uint16_t(mine >> 16); barrier(); uint got = uint(halves[$u % (kSize * 2u)]);",
    "barrier(); uint got = tallies[0] + tallies[1] * 3u + tallies[2] ^ tallies[3]; barrier();",
};
constexpr std::string_view kQuadFetches[] = {
    "uint got = subgroupShuffleXor($u, $nu);",  "uint got = subgroupQuadBroadcast($u, 2u);",
    "uint got = subgroupQuadSwapDiagonal($u);", "uint got = subgroupClusteredAdd($u, 4u);",
    "uint got = subgroupClusteredMin($u, 8u);", "uint got = subgroupShuffle($u, gl_SubgroupInvocationID ^ $u % 8u);",
};

struct Function {
  std::string name;
  const ValueType *result, *first, *second;  // The second parameter is inout.
};

// What a statement may do where it stands.
struct Context {
  unsigned nesting = 0;
  unsigned loops = 0;
  bool can_break = false;
  bool can_continue = false;
  bool can_return = false;
  bool converged = false;  // Every lane of the workgroup gets here.
};

class Generator {
 public:
  explicit Generator(uint32_t seed)
      : random_(seed), expressions_(random_), scale_(seed % 10), spills_(seed % 20 == 13) {}

  GeneratedShader run() {
    constexpr std::array<uint32_t, 2> kShapes[] = {{64, 1},  {64, 1}, {128, 1}, {32, 1}, {8, 8},
                                                   {16, 12}, {37, 1}, {5, 19},  {1, 1}};
    const auto [width, height] = random_.pick(kShapes);
    // Which invocations share a subgroup is known only for rows of whole subgroups.
    has_whole_quads_ = height == 1 && width % 64 == 0;
    for (const ValueType* type : optional_types()) {
      if (random_.chance(scale_ < 2 ? 10 : 35)) expressions_.types.push_back(type);
    }
    line("layout(local_size_x = " + std::to_string(width) + ", local_size_y = " + std::to_string(height) + ") in;");
    line("const uint kSlots = " + std::to_string(kSlots) + "u;");
    text_ += kHelpers;
    for (unsigned count = random_.below(scale_ / 3 + 1); count > 0; --count) write_function();
    write_main();
    constexpr SpirvForm kForms[] = {SpirvForm::plain, SpirvForm::phis, SpirvForm::phis, SpirvForm::optimised};
    return {text_, random_.pick(kForms), random_.chance(50) ? 32u : 64u, width * height};
  }

 private:
  void line(const std::string& text) { text_ += std::string(size_t{2} * indent_, ' ') + text + "\n"; }
  std::string fresh(const char* prefix) { return prefix + std::to_string(names_++); }
  const ValueType& any_type() { return random_.chance(30) ? kUint : *random_.pick(expressions_.types); }
  std::string value(const ValueType& type, bool uniform = false) {
    return expressions_.make(type, uniform, random_.between(1, 2));
  }
  std::string expand(std::string_view pattern, bool uniform = false) {
    return expressions_.expand(pattern, kUint, uniform, 1);
  }
  std::string condition() { return value(kBool, random_.chance(30)); }

  void declare(const ValueType& type) {
    Variable variable{fresh("v"), &type, random_.chance(30)};
    if (random_.chance(12)) variable.length = random_.chance(70) ? random_.between(2, 6) : random_.between(17, 40);
    const std::string start = std::string(type.name) + " " + variable.name;
    if (variable.length == 0) {
      line(start + " = " + value(type, variable.uniform) + ";");
    } else {
      const std::string length = std::to_string(variable.length);
      expressions_.variables.push_back({"e", &kUint, true, false});
      line(start + "[" + length + "]; for (uint e = 0u; e < " + length + "u; ++e) " + variable.name +
           "[e] = " + value(type, variable.uniform) + ";");
      expressions_.variables.pop_back();
    }
    expressions_.variables.push_back(variable);
  }

  // Null `type` stands for any. Every function starts with a writable uint, which is the last resort.
  Variable target(const ValueType* type) {
    std::vector<Variable> found;
    for (const Variable& variable : expressions_.variables) {
      if (variable.writable && (type == nullptr || variable.type == type)) found.push_back(variable);
    }
    return found.empty() ? expressions_.variables.front() : random_.pick(found);
  }

  void assign() {
    const Variable variable = target(nullptr);
    const bool accumulates =
        variable.type->kind != Kind::boolean && variable.type->kind != Kind::floating && random_.chance(50);
    const std::string place = expressions_.place(variable, variable.uniform);
    line(place + (accumulates ? " += " : " = ") + value(*variable.type, variable.uniform) + ";");
  }

  void rotate() {
    const Variable first = target(nullptr);
    const std::string a = expressions_.place(first, true);
    const std::string b = expressions_.place(target(first.type), true);
    const std::string c = random_.chance(50) ? b : expressions_.place(target(first.type), true);
    line("{ " + std::string(first.type->name) + " old = " + a + "; " + a + " = " + b + "; " + b + " = " + c + "; " + c +
         " = old; }");
  }

  void fetch(std::string_view pattern) {
    // When a wave64 takes all 256 VGPRs, ACO's shuffle in Mesa 25.0 overwrites v0 and v1.
    if (spills_ && pattern.find("Shuffle") != std::string_view::npos) return assign();
    const std::string code = expand(pattern);
    line("{ " + code + " " + expressions_.place(target(&kUint), true) + " += got; }");
  }

  void call() {
    const Function& function = random_.pick(functions_);
    const Variable changed = target(function.second);
    if (changed.type != function.second) return;
    const std::string argument = value(*function.first), result = fresh("v");
    line(std::string(function.result->name) + " " + result + " = " + function.name + "(" + argument + ", " +
         expressions_.place(changed, true) + ");");
    expressions_.variables.push_back({result, function.result});
  }

  std::string jump(const Context& context) {
    std::vector<std::string> choices;
    if (context.can_break) choices.insert(choices.end(), 2, "break;");
    if (context.can_continue) choices.insert(choices.end(), 2, "continue;");
    if (context.can_return)
      choices.push_back(result_ != nullptr ? "return " + value(*result_) + ";" : "{ " + outputs_ + "return; }");
    return choices.empty() ? ";" : random_.pick(choices);
  }

  void block(Context context, unsigned size) {
    const size_t scope = expressions_.variables.size();
    ++context.nesting;
    ++indent_;
    for (unsigned left = size; left > 0;) left -= statement(context, left);
    --indent_;
    expressions_.variables.resize(scope);
  }

  void branch(Context context, unsigned size) {
    context.converged = false;
    line("if (" + condition() + ") {");
    const unsigned second = random_.chance(50) ? random_.below(size) : 0;
    block(context, size - second);
    if (random_.chance(25)) line("  " + jump(context));
    if (second != 0) {
      line("} else {");
      block(context, second);
      if (random_.chance(15)) line("  " + jump(context));
    }
    line("}");
  }

  void loop(Context context, unsigned size) {
    const std::string i = fresh("i");
    context.converged = context.converged && random_.chance(40);
    context.can_break = context.can_continue = !context.converged;
    context.can_return = context.can_return && !context.converged;
    ++context.loops;
    const bool uniform = context.converged || random_.chance(50);
    std::string count = random_.chance(50) ? "push[0]" : std::to_string(random_.between(1, 4)) + "u";
    if (!context.converged && random_.chance(70)) count = expand("$u % 5u", uniform);
    const std::string start = "uint " + i + " = 0u";
    const unsigned shape = random_.below(4);
    if (shape == 0) {
      line("{ " + start + "; do {");
    } else if (shape == 1) {
      line("{ " + start + "; while (true) { if (" + i + "++ >= " + count + ") break;");
    } else {
      line("for (" + start + "; " + i + " < " + count + "; ++" + i + ") {");
    }
    expressions_.variables.push_back({i, &kUint, true, false});
    block(context, size);
    expressions_.variables.pop_back();
    line(shape == 0 ? "} while (++" + i + " < " + count + "); }" : shape == 1 ? "} }" : "}");
  }

  void choose(Context context, unsigned size) {
    context.converged = false;
    context.can_break = true;
    line("switch (" + expand("$u % 7u", random_.chance(30)) + ") {");
    const unsigned cases = random_.between(1, std::min(size, 4u)), fallback = random_.below(cases + 1);
    const unsigned first = random_.below(7);
    for (unsigned i = 0; i < cases; ++i) {
      const std::string label = i == fallback ? "default" : "case " + std::to_string((first + 3 * i) % 7) + "u";
      line(label + (i == 1 && random_.chance(40) ? ": case " + std::to_string((first + 1) % 7) + "u: {" : ": {"));
      block(context, size / cases);
      line("  ++w;");
      if (random_.chance(65)) line("  " + (random_.chance(70) ? "break;" : jump(context)));
      line("}");
    }
    line("}");
  }

  // Returns how much of `budget` it used.
  unsigned statement(const Context& context, unsigned budget) {
    if (budget > 1 && context.nesting < kMaxNesting && random_.chance(40)) {
      const unsigned size = random_.between(1, std::min(budget - 1, 14u)), kind = random_.below(10);
      if (kind < 4 && context.loops < kMaxLoops) {
        loop(context, size);
      } else if (kind < 8) {
        branch(context, size);
      } else {
        choose(context, size);
      }
      return size + 1;
    }
    simple_statement(context);
    return 1;
  }

  void simple_statement(const Context& context) {
    const unsigned roll = random_.below(100);
    if (context.converged && expressions_.reads_shared && random_.chance(25))
      return fetch(random_.pick(kCollectiveFetches));
    if (context.converged && has_whole_quads_ && random_.chance(10)) return fetch(random_.pick(kQuadFetches));
    if (roll < 8) return declare(any_type());
    if (roll < 18) return rotate();
    if (roll < 28) return line(expand(random_.pick(kEffects)));
    if (roll < 33) return fetch(random_.pick(kFetches));
    if (roll < 36 && expressions_.reads_shared) return line(expand(random_.pick(kSharedEffects)));
    if (roll < 46 && !functions_.empty() && context.loops < kMaxLoops) return call();
    if (roll < 60 && (context.can_break || (context.can_return && context.nesting > 1))) {
      const std::string test = condition();
      return line("if (" + test + ") " + jump(context));
    }
    assign();
  }

  void write_function() {
    const Function function{fresh("f"), &any_type(), &any_type(), &any_type()};
    line(std::string(function.result->name) + " " + function.name + "(" + function.first->name + " a, inout " +
         function.second->name + " b) {");
    line("  uint w = inputs[self % 1024u];");
    expressions_.variables = {{"w"}, {"a", function.first}, {"b", function.second}};
    result_ = function.result;
    block({.loops = kMaxLoops - 1, .can_return = true}, random_.between(2, 8));
    line("  return " + value(*result_) + "; }");
    functions_.push_back(function);
  }

  static std::string as_word(const std::string& place, const ValueType& type) {
    if (type.kind == Kind::floating) return "uint(int(" + place + "))";
    return type.width == 64 ? "fold(unpack32(uint64_t(" + place + ")))" : "uint(" + place + ")";
  }

  std::string output(const Variable& variable, size_t index) const {
    const std::string slot = "results[self * kSlots + " + std::to_string(8 + index % (kSlots - 8)) + "u]";
    if (variable.length == 0) return slot + " += " + as_word(variable.name, *variable.type) + ";";
    return "for (uint e = 0u; e < " + std::to_string(variable.length) + "u; ++e) " + slot +
           " += " + as_word(variable.name + "[e]", *variable.type) + " * (e + 1u);";
  }

  // Values that come out of a loop cannot be recomputed where they are used, so they stay live.
  std::vector<std::string> add_pressure(unsigned vectors, bool uniform) {
    std::vector<std::string> names;
    for (unsigned i = 0; i < vectors; ++i) {
      names.push_back(fresh("p"));
      line("uvec4 " + names.back() + " = table[" + std::to_string(i % 64) +
           (uniform ? "];" : "] + self * " + std::to_string(i + 1) + "u;"));
      if (i % 8 == 0) expressions_.variables.push_back({names.back() + ".z", &kUint, uniform});
    }
    line("for (uint round = 0u; round < push[0]; ++round) {");
    for (unsigned i = 0; i < vectors; ++i) line("  " + names[i] + " += " + names[(i + 1) % vectors] + ".yzwx;");
    line("}");
    return names;
  }

  void write_main() {
    line("void main() {");
    ++indent_;
    line("uint w = inputs[self % 1024u];");
    expressions_.variables = {{"w"}};
    result_ = nullptr;
    if (scale_ >= 2 && random_.chance(45)) {
      line(
          "exchanged[gl_LocalInvocationIndex] = w; for (uint e = gl_LocalInvocationIndex; e < 4u; e += kSize) "
          "tallies[e] = 0u; barrier();");
      expressions_.reads_shared = true;
    }
    for (unsigned count = random_.between(1, 3 + scale_); count > 0; --count) declare(any_type());
    for (size_t i = 0; i < std::min<size_t>(expressions_.variables.size(), 3); ++i)
      outputs_ += output(expressions_.variables[i], i) + " ";
    std::vector<std::string> held;
    if (spills_ || (scale_ >= 6 && random_.chance(20))) held = add_pressure(random_.between(16, 36), true);
    if (spills_) {
      for (const std::string& name : add_pressure(random_.between(62, 72), false)) held.push_back(name);
    }
    --indent_;

    // Lanes may leave only once the last barrier is behind them.
    const unsigned size = 2 + scale_ * scale_ / 3 + scale_ + random_.below(3), converged = random_.below(size);
    block({.converged = true}, converged);
    block({.can_return = true}, size - converged);
    for (size_t i = 0; i < expressions_.variables.size(); ++i) line("  " + output(expressions_.variables[i], i));
    for (const std::string& name : held) line(joined({"  w = w * 31u + fold(", name, ".xy + ", name, ".zw * w);"}));
    if (!held.empty()) line("  results[self * kSlots] += w;");
    line("}");
  }

  Random random_;
  Expressions expressions_;
  unsigned scale_;
  bool spills_;
  bool has_whole_quads_ = false;
  std::string text_;
  std::string outputs_;  // What main stores before it returns early.
  unsigned indent_ = 0;
  unsigned names_ = 0;
  std::vector<Function> functions_;
  const ValueType* result_ = nullptr;  // Of the function being written.
};

}  // namespace

GeneratedShader generate_shader(uint32_t seed) { return Generator(seed).run(); }

Job make_job(std::string name, const GeneratedShader& shader) {
  return make_job(std::move(name), shader, compile_compute(kStandardHeader + shader.body, shader.form));
}

Job make_job(std::string name, const GeneratedShader& shader, Words spirv) {
  Job job = standard_job(std::move(name), std::move(spirv), size_t{shader.group_size} * kGroups * kSlots);
  job.subgroup_size = shader.wave_size;
  job.specialisation = {kSpecial};
  job.groups[0] = kGroups;
  return job;
}

}  // namespace vkgraft::test
