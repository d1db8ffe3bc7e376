// Seeded fragment shaders with exact results: derivatives, quad reads and sampling between divergent flow, demotion,
// discarding and stores.
#include <cstdio>
#include <cstdlib>

#include "tests/graphics/scenes/scene.h"

namespace vkgraft::test {
namespace {

constexpr uint32_t kSize = 24;
constexpr unsigned kVariables = 6;
constexpr unsigned kMaxDepth = 4;

constexpr const char* kPlainMacros = R"(#define DEMOTE demote
#define GUARD
#define IS_HELPER helperInvocationEXT()
)";
// SwiftShader lets a lane that was demoted inside a loop go on storing, so its shader keeps track of that itself.
constexpr const char* kGuardingMacros = R"(bool demoted = false;
#define DEMOTE { demoted = true; demote; }
#define GUARD if (!demoted)
#define IS_HELPER (demoted || helperInvocationEXT())
)";

// Where a statement stands. Derivatives are defined only where all lanes of a quad are together.
struct Place {
  unsigned depth = 0;
  bool quad_is_together = true;
  bool may_leave_loop = false;  // The innermost loop has no derivative that leaving it early would spoil.
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string shader() {
    std::string text = R"(layout(binding = 0) buffer Stores { uint stores[]; };
layout(binding = 1) uniform usampler2D source;
layout(location = 0) in vec2 uv;
layout(location = 0) out uvec4 result;
uint pixel, quad;
// Exact, since the operand has few bits.
uint derivative(float difference) { return uint(int(difference)); }
void main() {
  uvec2 p = uvec2(gl_FragCoord.xy);
  pixel = p.x + 32 * p.y;
  quad = uint(noise(p.x / 2 + 16 * (p.y / 2)).x * 256.0);
)";
    for (unsigned i = 0; i < kVariables; ++i) {
      text += "  uint v" + std::to_string(i) + " = uint(noise(pixel + " + number(5000) + ").x * 256.0);\n";
    }
    for (unsigned count = 5 + below(8); count > 0; --count) text += statement({});
    // Lanes that are gone take no part in derivatives, so a divergent discard comes last.
    if (below(4) == 0) text += "  if (" + condition() + ") discard;\n" + block({.depth = 1, .quad_is_together = false});
    return text + "  result = uvec4(v0 + v4, v1 ^ v5, v2, v3);\n}\n";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string number(unsigned limit) { return std::to_string(below(limit)) + "u"; }
  std::string variable() { return "v" + std::to_string(below(kVariables)); }

  // Replaces $v by a variable, $e by an expression, $c by a condition and $n by a small number, from left to right.
  std::string expand(const std::string& pattern) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$') {
        text += pattern[i];
        continue;
      }
      const char kind = pattern[++i];
      text += kind == 'v' ? variable() : kind == 'e' ? expression() : kind == 'c' ? condition() : number(8);
    }
    return text;
  }
  std::string one_of(std::initializer_list<const char*> patterns) {
    return expand(patterns.begin()[below(patterns.size())]);
  }

  std::string expression() {
    return one_of({"($v + $v)", "($v * 33u + $n)", "($v ^ $v >> $n)", "($v - pixel)", "min($v, $v + $n)",
                   "($c ? $v : $n)", "(uint(uv.x * 24.0) + $v)", "($v + stores[2048 + ($v & 63u)])"});
  }
  std::string condition() { return one_of({"(($v >> $n & 1u) == 0u)", "(($v & 7u) < $n)", "($v < $v)"}); }
  std::string quad_condition() {
    return one_of({"(quad >> $n & 1u) == 0u", "(mode >> $n & 1u) == 0u", "quad % 9u > $n"});
  }

  std::string across_quad() {
    return one_of({"$v += derivative(dFdxFine(float($e & 1023u)));", "$v ^= derivative(dFdyFine(float($e & 1023u)));",
                   "$v += derivative(fwidthFine(float($e & 255u)));", "$v += subgroupQuadSwapHorizontal($e);",
                   "$v ^= subgroupQuadSwapDiagonal($e);", "$v += subgroupQuadBroadcast($e, 2);",
                   // Neighbours differ by nothing or by a power of two, so the level is clear.
                   "$v += texture(source, vec2(float(($e & 1u) << $n % 4u) + 0.5, 2.5) / 16.0).x;",
                   "$v += uint(IS_HELPER);"});
  }

  std::string side_effect() {
    return one_of({"if ($c && $c) DEMOTE;", "GUARD stores[pixel] += $e;",
                   "GUARD atomicAdd(stores[1024 + ($v & 31u)], $v);",
                   "GUARD { uint old = atomicXor(stores[1100 + pixel], $v); if (!helperInvocationEXT()) $v += old; }"});
  }

  std::string block(Place place) {
    ++place.depth;
    std::string text;
    for (unsigned count = 1 + below(3); count > 0; --count) text += statement(place);
    return text;
  }

  std::string branch(Place place, const std::string& indent) {
    const bool diverges = below(3) != 0;
    place.quad_is_together &= !diverges;
    std::string text = "if (" + (diverges ? condition() : quad_condition()) + ") {\n";
    text += block(place);
    if (below(6) == 0) text += indent + (place.quad_is_together && below(2) == 0 ? "  discard;\n" : "  DEMOTE;\n");
    if (below(2) == 0) text += indent + "} else {\n" + block(place);
    return text + indent + "}";
  }

  std::string loop(Place place, const std::string& indent) {
    const bool diverges = below(2) == 0;
    place.quad_is_together &= !diverges;
    place.may_leave_loop = !place.quad_is_together;
    const std::string counter = "i" + std::to_string(place.depth);
    const std::string turns = diverges ? expand("$v & 3u") : one_of({"quad >> $n & 3u", "mode >> $n & 3u", "2u"});
    return "for (uint " + counter + " = " + turns + "; " + counter + " > 0u; --" + counter + ") {\n" + block(place) +
           indent + "}";
  }

  std::string statement(const Place& place) {
    const std::string indent(2 * place.depth + 2, ' ');
    const unsigned choice = below(place.depth < kMaxDepth ? 12 : 8);
    std::string text;
    if (choice >= 8) {
      text = choice < 11 ? branch(place, indent) : loop(place, indent);
    } else if (choice >= 4 && place.quad_is_together) {
      text = across_quad();
    } else if (choice >= 6 && place.may_leave_loop) {
      text = one_of({"if ($c) break;", "if ($c) continue;"});
    } else {
      text = choice < 2 ? side_effect() : expand("$v = $e;");
    }
    return indent + text + "\n";
  }

  std::mt19937 random_;
};

}  // namespace

void draw_generated(Scene& scene, uint32_t seed, bool guards_stores) {
  const std::string shader = (guards_stores ? kGuardingMacros : kPlainMacros) + Generator(seed).shader();
  if (std::getenv("PRINT_SHADERS") != nullptr) std::fputs(shader.c_str(), stderr);
  Pass pass = scene.pass(kFullScreen, shader, {.format = kUints, .width = kSize, .height = kSize});
  // One word for each pixel, shared counters, another word for each pixel, then constants.
  const Buffer stores = scene.device.buffer(scene.random_bytes(sizeof(uint32_t) * (2048 + 64)));
  pass.resources = {{.buffer = stores.handle}, scene.sampled(scene.random_image({VK_FORMAT_R8_UINT, 16, 16, 1, 1, 5}))};
  pass.push_constants[0] = seed * 2654435761u >> 16;
  pass.scissors = {{{1, 1}, {kSize - 2, kSize - 4}}};  // Cuts quads, so some lanes start as helpers.
  scene.draw_and_report("colours", pass);
  scene.report("stores", stores);
}

}  // namespace vkgraft::test
