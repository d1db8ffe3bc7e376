#pragma once

#include <array>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/spirv/arena.h"
#include "compiler/spirv/bounds.h"
#include "compiler/spirv/dominators.h"
#include "compiler/spirv/spirv.h"
#include "compiler/spirv/types.h"

// What all parts of the reader share: the table of ids, with access that checks kind, type and dominance.
namespace vkgraft::spirv {

using ir::Op;
using ir::Value;
using ir::Values;

struct Function;
struct Label;
struct Pointer;
struct Texture;

inline constexpr uint32_t kMaxComponents = 4;

template <typename Number>
constexpr Number align_up(Number value, Number alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

enum class InstructionSet : uint8_t { glsl, trinary_min_max, non_semantic };
enum class Kind : uint8_t { none, value, pointer, texture, type, label, function, instruction_set };

// What an id stands for. The ids inside a function are defined again each time that it is inlined.
struct Entry {
  const Type* type;
  union {
    const Value* values;
    const Pointer* pointer;
    const Texture* texture;
    Label* label;
    Function* function;
    InstructionSet instruction_set;
  };
  const Decoration* decorations;
  Dominators::Node node;
  Id root;        // From the survey: the variable or parameter that an access chain starts from.
  Id only_store;  // From the survey: what is stored in a variable, if that happens in one place only.
  Traits traits;
  Kind kind;
  uint8_t references;  // From the survey: places that may write a variable, up to two; 1 if a label is branched to.
};

struct Operand {
  const Type* type;
  const Value* values;

  uint32_t size() const { return type->scalar_count; }
  Value operator[](uint32_t position) const { return values[position]; }
  Values span() const { return {values, size()}; }
};

struct ModuleFacts {
  Id entry_point = 0;
  Traits declared_traits = 0;
  bool writes_memory = false;  // Buffers or images.
  bool shared_layout_declared = false;
  bool uses_subgroup_operations = false;
  bool derivatives_in_compute = false;
  bool reconverges = false;                        // Maximally, which includes that demoted lanes go on.
  bool ids_in_squares = false;                     // Each four lanes of a compute shader are two by two invocations.
  std::array<ir::FloatFlags, 3> float_flags = {};  // For 16, 32 and 64 bits.
};

struct Context {
  explicit Context(const Source& source, uint32_t id_bound);

  const Source& source;
  ir::Builder b;
  Arena arena;
  ModuleFacts module;
  Dominators dominators;
  Dominators::Node innermost_loop = Dominators::kRoot;
  std::vector<Pointer*> variables;  // Those of the module that need work at the start or the end of the shader.
  std::vector<Part> leaves;
  std::vector<Part> pending_parts;
  const uint32_t* position = nullptr;  // The instruction to blame for an error.

  ir::ShaderFacts& facts() { return b.function().facts; }
  uint32_t id_bound() const { return id_bound_; }
  bool has_derivatives() const { return source.stage == ir::Stage::fragment || module.derivatives_in_compute; }
  void spend(uint32_t work) {
    work_ += work;
    if (work_ > kMaxWork) too_large();
  }
  void check_size() const {
    if (b.function().size() > kMaxInstructions || dominators.steps() > kMaxWork) too_large();
  }

  Entry& entry(Id id) {
    if (id >= id_bound_) invalid(id, "is beyond the module's bound");
    return entries_[id];
  }
  Entry& entry(Id id, Kind kind, const char* otherwise) {
    Entry& found = entry(id);
    if (found.kind != kind) invalid(id, otherwise);
    return found;
  }
  const Type& type(Id id) { return *entry(id, Kind::type, "is not a type").type; }

  // A value, pointer or texture whose definition dominates this use.
  const Entry& use(Id id) {
    const Entry& found = entry(id);
    if (found.kind == Kind::none || found.kind > Kind::texture || !dominators.dominates(found.node)) bad_use(id);
    return found;
  }
  Operand value(Id id) {
    const Entry& found = use(id);
    return found.kind == Kind::value ? Operand{found.type, found.values} : pointer_as_value(id);
  }
  const Value* value(Id id, const Type& expected) {
    const Operand found = value(id);
    if (found.type != &expected && !same_scalars(*found.type, expected)) wrong_type(id);
    return found.values;
  }
  const Value* value(Id id, ir::Type scalar, uint32_t count) {
    const Operand found = value(id);
    if (found.type->scalar != scalar || found.size() != count) wrong_type(id);
    return found.values;
  }
  Value scalar(Id id, ir::Type type) { return *value(id, type, 1); }
  Operand numbers(Id id, uint32_t count);         // So many integers or floats of any width.
  Value integer(Id id, Op extension = Op::zext);  // A scalar of any width, as a b32.
  uint32_t constant(Id id);

  // For what is defined once: types, labels, functions and instruction sets.
  Entry& declare(Id id, Kind kind);
  Entry& define(Id id, Kind kind, const Type& type) {
    Entry& defined = entry(id);
    if (defined.kind > Kind::texture) invalid(id, "is defined twice");
    defined.kind = kind;
    defined.type = &type;
    defined.node = dominators.current();
    return defined;
  }
  void define(Id id, const Type& type, const Value* values) { define(id, Kind::value, type).values = values; }
  void define_copy(Id id, const Entry& original);

  Value* new_values(const Type& type) {
    if (!type.has_values) no_values(type);
    spend(type.scalar_count);
    return arena.allocate<Value>(type.scalar_count);
  }

  // Defines the instruction's result, whose type has been checked, as make(0), make(1) and so on.
  template <typename Make>
  void define_each(Instruction in, const Type& type, Make make) {
    Value* values = new_values(type);
    for (uint32_t i = 0; i < type.scalar_count; ++i) values[i] = make(i);
    define(in[2], type, values);
  }
  // The same from scalars that are ready; it checks them against the result's type.
  void define_result(Instruction in, Values values);
  void define_result(Instruction in, Value value) { define_result(in, Values(&value, 1)); }

  // The result's type, which must be made of such scalars.
  const Type& integer_result(Instruction in);
  const Type& boolean_result(Instruction in);
  const Type& float_result(Instruction in);  // Also calls set_float_flags().
  void set_float_flags(Id result, ir::Type width);

  [[noreturn, gnu::cold]] static void wrong_type(Id id);

 private:
  Operand pointer_as_value(Id id);
  [[noreturn, gnu::cold]] void bad_use(Id id);
  [[noreturn, gnu::cold]] static void too_large();
  [[noreturn, gnu::cold]] static void no_values(const Type& type);

  std::vector<Entry> entries_;
  uint32_t id_bound_;
  uint64_t work_ = 0;
};

constexpr bool is_integer(ir::Type type) { return type >= ir::Type::b8 && type <= ir::Type::b64; }
constexpr bool is_float(ir::Type type) { return type >= ir::Type::b16 && type <= ir::Type::b64; }
constexpr unsigned float_width_index(ir::Type type) {
  return static_cast<unsigned>(type) - static_cast<unsigned>(ir::Type::b16);
}

ir::FloatFlags fast_math_flags(spv::FPFastMathModeMask allowed);

// Truncates, or extends with zext or sext.
inline Value resize(ir::Builder& b, Value value, ir::Type to, Op extension) {
  return b.convert(to < b.type(value) ? Op::trunc : extension, to, value);
}

}  // namespace vkgraft::spirv
