#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/pipeline/description.h"
#include "compiler/radv/shader_info.h"
#include "compiler/radv/target.h"

// The whole interface of libvkgraft_compiler.so: one C symbol that gives a table of functions over plain structs.
// Every function may be called from any thread at any time, throws nothing, and needs under 48 KiB of stack.
namespace vkgraft::pipeline {

// Goes up with every change to a struct that this header reaches.
inline constexpr uint32_t kInterfaceVersion = 3;

// What a list of options means to one build of the library. Equal options have equal bytes.
struct Options {
  uint64_t switches_off = 0;
  uint32_t validate = 0;
  uint32_t print_ir = 0;
};

struct OptionInfo {
  const char* name;
  const char* description;
  bool is_switch;  // An optimisation: on unless `no-NAME` is given.
};

enum class Status : uint32_t {
  compiled,
  unsupported,     // Something that this compiler does not handle.
  invalid_input,   // The SPIR-V or the description breaks a rule.
  internal_error,  // The compiler's own fault, or no memory.
};

struct Shader {
  radv::ShaderInfo info;
  radv::Array<uint32_t> code;      // The instructions, the end padding, then the constant data.
  uint32_t instruction_bytes = 0;  // RADV's exec_size.
  const char* trace = "";          // With `print-ir`: the IR after each pass.
};

struct Result {
  Status status = Status::compiled;
  const char* reason = "";      // Unless compiled.
  radv::Array<Shader> shaders;  // In pipeline order; none unless compiled.
  const char* trace = "";       // With `print-ir`, after a failure: the IR up to it.
};

// Memory that the caller lends to one compilation, until it releases the result. It is aligned as malloc's is, and may
// be of any size or none: what the compiler needs beyond it comes from malloc.
struct Workspace {
  void* memory = nullptr;
  size_t bytes = 0;
};

struct Compiler {
  uint32_t interface_version;  // First in every version.

  // Changes whenever the library's code does.
  radv::Array<uint8_t> (*build_id)();
  radv::Array<OptionInfo> (*list_options)();
  // Reads a list such as "validate,no-unroll". On false, `error` holds a terminated message.
  bool (*parse_options)(const char* text, Options* options, char* error, size_t error_size);

  // Never null. The result owns all that it points to, until it is given to `release`.
  const Result* (*compile)(const radv::Target* target, const Options* options, const Description* description,
                           Workspace workspace);
  void (*release)(const Result* result);
};

inline constexpr char kEntryPoint[] = "vkgraft_compiler";

}  // namespace vkgraft::pipeline

extern "C" const vkgraft::pipeline::Compiler* vkgraft_compiler();
