// The extended instructions of GLSL.std.450. Their operands start at word 5.
#include <spirv/unified1/GLSL.std.450.h>

#include <limits>
#include <numbers>

#include "compiler/spirv/maths.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

constexpr uint32_t kFirstOperand = 5;

class Glsl {
 public:
  Glsl(Context& context, Instruction instruction) : c(context), b(context.b), m(context), in(instruction) {}

  bool translate_on_floats();
  bool translate_transcendental();
  bool translate_on_integers();
  bool translate_geometric();
  bool translate_other();

 private:
  // Applies a formula of one, two or three scalars to each component.
  template <typename Formula>
  void map(const Type& type, Formula formula) {
    const Value* x = operand(0, type);
    if constexpr (std::is_invocable_v<Formula, Value>) {
      c.define_each(in, type, [&](uint32_t i) { return formula(x[i]); });
    } else if constexpr (std::is_invocable_v<Formula, Value, Value>) {
      const Value* y = operand(1, type);
      c.define_each(in, type, [&](uint32_t i) { return formula(x[i], y[i]); });
    } else {
      const Value* y = operand(1, type);
      const Value* z = operand(2, type);
      c.define_each(in, type, [&](uint32_t i) { return formula(x[i], y[i], z[i]); });
    }
  }
  void unary(const Type& type, Op op) {
    map(type, [&](Value x) { return b.alu(op, x); });
  }
  void binary(const Type& type, Op op) {
    map(type, [&](Value x, Value y) { return b.alu(op, x, y); });
  }
  void unary(Value (Maths::*function)(Value)) {
    map(narrow_floats(), [&](Value x) { return (m.*function)(x); });
  }
  void integer_clamp(Op lower, Op upper) {
    map(integers(), [&](Value x, Value low, Value high) { return b.alu(upper, b.alu(lower, x, low), high); });
  }

  GLSLstd450 function() const { return static_cast<GLSLstd450>(in[4]); }
  const Value* operand(uint32_t position, const Type& type) { return c.value(in[kFirstOperand + position], type); }
  const Type& integers() { return c.integer_result(in); }
  const Type& floats() { return c.float_result(in); }
  const Type& narrow_floats();
  const Type& floats_with_nan();
  Operand first_vector();

  void find_bit(Op op);
  void length();
  void normalise();
  void cross();
  void face_forward();
  void reflect();
  void refract();
  void determinant_or_inverse();
  void split();
  void ldexp();
  void interpolate();

  Context& c;
  ir::Builder& b;
  Maths m;
  Instruction in;
};

const Type& Glsl::narrow_floats() {
  const Type& type = floats();
  require(type.scalar != ir::Type::b64, "the function is not defined for doubles");
  return type;
}

const Type& Glsl::floats_with_nan() {
  const Type& type = floats();
  b.float_flags.preserve_specials = true;
  return type;
}

Operand Glsl::first_vector() {
  const Operand x = c.value(in[kFirstOperand]);
  if (!x.type->is_vector_or_scalar()) Context::wrong_type(in[kFirstOperand]);
  c.set_float_flags(in[2], x.type->scalar);
  return x;
}

bool Glsl::translate_on_floats() {
  switch (function()) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: unary(floats(), Op::fround_even); break;
    case GLSLstd450Trunc: unary(floats(), Op::ftrunc); break;
    case GLSLstd450Floor: unary(floats(), Op::ffloor); break;
    case GLSLstd450Ceil: unary(floats(), Op::fceil); break;
    case GLSLstd450Fract: unary(floats(), Op::ffract); break;
    case GLSLstd450FAbs: unary(floats(), Op::fabs); break;
    case GLSLstd450Sqrt: map(floats(), [&](Value x) { return m.sqrt(x); }); break;
    case GLSLstd450InverseSqrt: map(floats(), [&](Value x) { return m.inverse_sqrt(x); }); break;
    case GLSLstd450FMin: binary(floats(), Op::fmin); break;
    case GLSLstd450FMax: binary(floats(), Op::fmax); break;
    case GLSLstd450NMin: binary(floats_with_nan(), Op::fmin); break;
    case GLSLstd450NMax: binary(floats_with_nan(), Op::fmax); break;
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      map(function() == GLSLstd450NClamp ? floats_with_nan() : floats(),
          [&](Value x, Value low, Value high) { return m.clamp(x, low, high); });
      break;
    case GLSLstd450FSign: map(floats(), [&](Value x) { return m.sign(x); }); break;
    case GLSLstd450Radians: map(floats(), [&](Value x) { return m.scale(x, std::numbers::pi / 180); }); break;
    case GLSLstd450Degrees: map(floats(), [&](Value x) { return m.scale(x, 180 / std::numbers::pi); }); break;
    case GLSLstd450FMix: map(floats(), [&](Value x, Value y, Value t) { return m.mix(x, y, t); }); break;
    case GLSLstd450Fma: map(floats(), [&](Value x, Value y, Value z) { return m.fma(x, y, z); }); break;
    case GLSLstd450Step:
      map(floats_with_nan(),
          [&](Value edge, Value x) { return b.select(m.less(x, edge), m.like(x, 0), m.like(x, 1)); });
      break;
    case GLSLstd450SmoothStep:
      map(floats(), [&](Value low, Value high, Value x) { return m.smooth_step(low, high, x); });
      break;
    default: return false;
  }
  return true;
}

bool Glsl::translate_transcendental() {
  switch (function()) {
    case GLSLstd450Exp2: unary(narrow_floats(), Op::fexp2); break;
    case GLSLstd450Log2: unary(narrow_floats(), Op::flog2); break;
    case GLSLstd450Exp: unary(&Maths::exp); break;
    case GLSLstd450Log: unary(&Maths::log); break;
    case GLSLstd450Sin: unary(&Maths::sin); break;
    case GLSLstd450Cos: unary(&Maths::cos); break;
    case GLSLstd450Tan: unary(&Maths::tan); break;
    case GLSLstd450Asin: unary(&Maths::asin); break;
    case GLSLstd450Acos: unary(&Maths::acos); break;
    case GLSLstd450Atan: unary(&Maths::atan); break;
    case GLSLstd450Sinh: unary(&Maths::sinh); break;
    case GLSLstd450Cosh: unary(&Maths::cosh); break;
    case GLSLstd450Tanh: unary(&Maths::tanh); break;
    case GLSLstd450Asinh: unary(&Maths::asinh); break;
    case GLSLstd450Acosh: unary(&Maths::acosh); break;
    case GLSLstd450Atanh: unary(&Maths::atanh); break;
    case GLSLstd450Atan2: map(narrow_floats(), [&](Value y, Value x) { return m.atan2(y, x); }); break;
    case GLSLstd450Pow: map(narrow_floats(), [&](Value x, Value y) { return m.pow(x, y); }); break;
    default: return false;
  }
  return true;
}

void Glsl::find_bit(Op op) {
  const Type& type = integers();
  const Operand x = c.numbers(in[kFirstOperand], type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) { return resize(b, b.alu(op, x[i]), type.scalar, Op::sext); });
}

bool Glsl::translate_on_integers() {
  switch (function()) {
    case GLSLstd450SAbs: unary(integers(), Op::iabs); break;
    case GLSLstd450UMin: binary(integers(), Op::umin); break;
    case GLSLstd450SMin: binary(integers(), Op::imin); break;
    case GLSLstd450UMax: binary(integers(), Op::umax); break;
    case GLSLstd450SMax: binary(integers(), Op::imax); break;
    case GLSLstd450UClamp: integer_clamp(Op::umax, Op::umin); break;
    case GLSLstd450SClamp: integer_clamp(Op::imax, Op::imin); break;
    case GLSLstd450FindILsb: find_bit(Op::find_lsb); break;
    case GLSLstd450FindSMsb: find_bit(Op::find_smsb); break;
    case GLSLstd450FindUMsb: find_bit(Op::find_umsb); break;
    case GLSLstd450SSign:
      map(integers(), [&](Value x) {
        const Value at_least_minus_one = b.alu(Op::imax, x, b.constant(b.type(x), UINT64_MAX));
        return b.alu(Op::imin, at_least_minus_one, b.constant(b.type(x), 1));
      });
      break;
    default: return false;
  }
  return true;
}

void Glsl::length() {
  const Operand x = first_vector();
  const Value* y = function() == GLSLstd450Distance ? operand(1, *x.type) : nullptr;
  std::array<Value, kMaxComponents> parts = {};
  for (uint32_t i = 0; i < x.size(); ++i) parts[i] = y != nullptr ? b.fsub(x[i], y[i]) : x[i];
  const Values vector(parts.data(), x.size());
  const bool is_magnitude = x.size() == 1 && !b.float_flags.exact;
  c.define_result(in, is_magnitude ? b.fabs(parts[0]) : m.sqrt(m.dot(vector, vector)));
}

void Glsl::normalise() {
  const Type& type = floats();
  const Values x(operand(0, type), type.scalar_count);
  const Value square = m.dot(x, x);
  const Value factor = b.float_flags.exact ? m.reciprocal(m.sqrt(square)) : m.inverse_sqrt(square);
  c.define_each(in, type, [&](uint32_t i) { return b.fmul(x[i], factor); });
}

void Glsl::cross() {
  const Type& type = floats();
  require(type.scalar_count == 3, "a cross product needs three components");
  const Value* x = operand(0, type);
  const Value* y = operand(1, type);
  c.define_each(in, type, [&](uint32_t i) {
    const uint32_t next = (i + 1) % 3;
    const uint32_t last = (i + 2) % 3;
    return m.fma(x[next], y[last], b.fneg(b.fmul(x[last], y[next])));
  });
}

void Glsl::face_forward() {
  const Type& type = floats();
  const Value* normal = operand(0, type);
  const Value facing = m.dot({operand(2, type), type.scalar_count}, {operand(1, type), type.scalar_count});
  const Value keeps = m.less(facing, m.like(facing, 0));
  c.define_each(in, type, [&](uint32_t i) { return b.select(keeps, normal[i], b.fneg(normal[i])); });
}

void Glsl::reflect() {
  const Type& type = floats();
  const Values incident(operand(0, type), type.scalar_count);
  const Values normal(operand(1, type), type.scalar_count);
  const Value twice_along = m.scale(m.dot(incident, normal), 2);
  c.define_each(in, type, [&](uint32_t i) { return m.minus_product(incident[i], normal[i], twice_along); });
}

void Glsl::refract() {
  const Type& type = floats();
  const Values incident(operand(0, type), type.scalar_count);
  const Values normal(operand(1, type), type.scalar_count);
  const Value given_ratio = c.numbers(in[kFirstOperand + 2], 1)[0];
  require(is_float(b.type(given_ratio)), "an operand is not a float");
  const Value ratio = b.convert(Op::f2f, type.scalar, given_ratio);
  const Value zero = m.like(ratio, 0);
  const Value one = m.like(ratio, 1);
  const Value cosine = m.dot(normal, incident);
  const Value k = m.minus_product(one, ratio, b.fmul(ratio, m.minus_product(one, cosine, cosine)));
  const Value along_normal = m.fma(ratio, cosine, m.sqrt(k));
  const Value is_reflected = m.less(k, zero);
  c.define_each(in, type, [&](uint32_t i) {
    return b.select(is_reflected, zero, m.minus_product(b.fmul(ratio, incident[i]), along_normal, normal[i]));
  });
}

void Glsl::determinant_or_inverse() {
  const Type& type = floats();
  const Operand x = c.value(in[kFirstOperand]);
  const uint32_t size = x.type->length;
  require(x.type->kind == TypeKind::matrix && x.size() == size * size && x.type->scalar == type.scalar,
          "the operand is not a square matrix");
  const Value determinant = m.determinant(x.values, size);
  if (function() == GLSLstd450Determinant) return c.define_result(in, determinant);
  require(type.scalar_count == x.size(), "the result type is wrong");
  const Value factor = m.reciprocal(determinant);
  c.define_each(in, type, [&](uint32_t i) {
    const Value minor = m.minor(x.values, size, i / size, i % size);
    return b.fmul((i / size + i % size) % 2 != 0 ? b.fneg(minor) : minor, factor);
  });
}

bool Glsl::translate_geometric() {
  switch (function()) {
    case GLSLstd450Length:
    case GLSLstd450Distance: length(); break;
    case GLSLstd450Normalize: normalise(); break;
    case GLSLstd450Cross: cross(); break;
    case GLSLstd450FaceForward: face_forward(); break;
    case GLSLstd450Reflect: reflect(); break;
    case GLSLstd450Refract: refract(); break;
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse: determinant_or_inverse(); break;
    default: return false;
  }
  return true;
}

// Modf and Frexp, whose second result goes through a pointer or into a structure.
void Glsl::split() {
  const Operand x = first_vector();
  const Id pointer = second_result_pointer(c, in);
  const Type& second_holder = pointer != 0 ? *pointer_of(c, pointer).part.type : c.type(in[1]);
  require(second_holder.scalar_count == (pointer != 0 ? 1 : 2) * x.size(), "the result type is wrong");
  const ir::Type second_type = second_holder.scalar_type(second_holder.scalar_count - 1);
  require(is_integer(second_type), "the result type is wrong");
  std::array<Value, 2 * kMaxComponents> results = {};
  Value* second = results.data() + x.size();
  for (uint32_t i = 0; i < x.size(); ++i) {
    if (function() == GLSLstd450Frexp || function() == GLSLstd450FrexpStruct) {
      results[i] = b.alu(Op::frexp_mant, x[i]);
      second[i] = resize(b, b.alu(Op::frexp_exp, x[i]), second_type, Op::sext);
      continue;
    }
    b.float_flags.preserve_specials = true;
    const Value magnitude = b.fabs(x[i]);
    const Value is_infinite = b.alu(Op::feq, magnitude, m.like(x[i], std::numeric_limits<double>::infinity()));
    results[i] = m.with_sign_of(b.select(is_infinite, m.like(x[i], 0), b.alu(Op::ffract, magnitude)), x[i]);
    second[i] = b.alu(Op::ftrunc, x[i]);
  }
  if (pointer != 0) {
    require(second_holder.scalar == b.type(second[0]), "the pointer has the wrong type");
    store(c, pointer_of(c, pointer), second);
  }
  c.define_result(in, Values(results.data(), (pointer != 0 ? 1 : 2) * x.size()));
}

void Glsl::ldexp() {
  const Type& type = floats();
  const Value* x = operand(0, type);
  const Operand exponents = c.numbers(in[kFirstOperand + 1], type.scalar_count);
  c.define_each(in, type, [&](uint32_t i) {
    Value exponent = exponents[i];
    if (b.type(exponent) == ir::Type::b64) {
      exponent = b.alu(Op::imax, exponent, b.u64(INT32_MIN));
      exponent = b.alu(Op::imin, exponent, b.u64(INT32_MAX));
    }
    return b.alu(Op::fldexp, x[i], resize(b, exponent, ir::Type::b32, Op::sext));
  });
}

void Glsl::interpolate() {
  const Pointer& pointer = pointer_of(c, in[kFirstOperand]);
  require(pointer.place == Place::input && c.source.stage == ir::Stage::fragment, "only an input can be interpolated");
  SampleAt at{ir::SamplePoint::centroid};
  if (function() == GLSLstd450InterpolateAtSample) at = {ir::SamplePoint::at_sample, c.integer(in[kFirstOperand + 1])};
  if (function() == GLSLstd450InterpolateAtOffset) {
    const Operand offset = c.numbers(in[kFirstOperand + 1], 2);
    c.set_float_flags(in[2], offset.type->scalar);
    at = {ir::SamplePoint::at_offset, b.convert(Op::f2f, ir::Type::b32, offset[0]),
          b.convert(Op::f2f, ir::Type::b32, offset[1])};
  }
  c.define_result(in, Values(load_input(c, pointer, &at), pointer.part.type->scalar_count));
}

bool Glsl::translate_other() {
  switch (function()) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: split(); break;
    case GLSLstd450Ldexp: ldexp(); break;
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: interpolate(); break;
    default: return false;
  }
  return true;
}

}  // namespace

Id second_result_pointer(Context& c, Instruction in) {
  if (in[4] != GLSLstd450Modf && in[4] != GLSLstd450Frexp) return 0;
  const Entry& set = c.entry(in[3]);
  return set.kind == Kind::instruction_set && set.instruction_set == InstructionSet::glsl ? in[kFirstOperand + 1] : 0;
}

void translate_glsl(Context& c, Instruction in) {
  Glsl glsl(c, in);
  const bool known = in[4] < GLSLstd450Count &&
                     (glsl.translate_on_floats() || glsl.translate_geometric() || glsl.translate_transcendental() ||
                      glsl.translate_on_integers() || translate_glsl_packing(c, in) || glsl.translate_other());
  if (!known) unsupported("GLSL.std.450 instruction", in[4]);
}

}  // namespace vkgraft::spirv
