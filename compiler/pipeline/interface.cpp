#include "compiler/pipeline/interface.h"

#include <elf.h>
#include <link.h>

#include <cfenv>
#include <cstdio>
#include <memory>
#include <span>

#include "compiler/ir/unsupported.h"
#include "compiler/pipeline/compile.h"
#include "compiler/pipeline/heap.h"
#include "compiler/pipeline/options.h"

// The linker's name for this library's own ELF header.
extern "C" __attribute__((visibility("hidden"))) const ElfW(Ehdr) __ehdr_start;

namespace vkgraft::pipeline {
namespace {

constexpr Result kOutOfMemory = {.status = Status::internal_error, .reason = "out of memory", .shaders = {}};

// Constants are folded on the caller's thread, which may round differently or flush denormals.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
  std::fenv_t saved_{};
};

struct OwnedResult : Result {
  std::vector<CompiledShader> compiled;
  std::vector<Shader> views;
  std::string reason_text;
  std::string trace_text;

  void publish() {
    for (const CompiledShader& shader : compiled) {
      views.push_back(
          {shader.info, {shader.code.data(), shader.code.size()}, shader.instruction_bytes, shader.trace.c_str()});
    }
    shaders = {views.data(), views.size()};
  }

  void fail(Status failure, const std::exception& error) {
    status = failure;
    reason_text = error.what();
    reason = reason_text.c_str();
    for (const CompiledShader& shader : compiled) trace_text += shader.trace;
    trace = trace_text.c_str();
  }
};

// The linker's hash of the library's contents.
radv::Array<uint8_t> build_id() noexcept {
  const auto* image = reinterpret_cast<const uint8_t*>(&__ehdr_start);
  const std::span segments(reinterpret_cast<const ElfW(Phdr)*>(image + __ehdr_start.e_phoff), __ehdr_start.e_phnum);
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const auto aligned = [&](size_t size) { return (size + segment.p_align - 1) & -segment.p_align; };
    for (size_t at = segment.p_vaddr; at < segment.p_vaddr + segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(image + at);
      const size_t contents = at + aligned(sizeof note + note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID) return {image + contents, note.n_descsz};
      at = contents + aligned(note.n_descsz);
    }
  }
  return {};
}

bool parse_options_to_buffer(const char* text, Options* options, char* error, size_t error_size) noexcept {
  try {
    *options = {};
    const std::string message = parse_options(text != nullptr ? text : "", *options);
    std::snprintf(error, error_size, "%s", message.c_str());
    return message.empty();
  } catch (const std::bad_alloc&) {
    std::snprintf(error, error_size, "%s", kOutOfMemory.reason);
    return false;
  }
}

const Result* compile_to_result(const radv::Target* target, const Options* options, const Description* description,
                                Workspace workspace) noexcept {
  const DefaultFloatEnvironment floats;
  try {
    const Heap::Scope heap({static_cast<std::byte*>(workspace.memory), workspace.bytes});
    auto result = std::make_unique<OwnedResult>();
    try {
      compile(*target, *options, *description, result->compiled);
      result->publish();
    } catch (const ir::Unsupported& error) {
      result->fail(Status::unsupported, error);
    } catch (const ir::InvalidInput& error) {
      result->fail(Status::invalid_input, error);
    } catch (const std::exception& error) {
      result->fail(Status::internal_error, error);
    }
    return result.release();
  } catch (const std::bad_alloc&) {
    return &kOutOfMemory;
  }
}

void release(const Result* result) noexcept {
  if (result != &kOutOfMemory) delete static_cast<const OwnedResult*>(result);
}

constexpr Compiler kCompiler = {kInterfaceVersion,       build_id,          list_options,
                                parse_options_to_buffer, compile_to_result, release};

}  // namespace
}  // namespace vkgraft::pipeline

extern "C" __attribute__((visibility("default"))) const vkgraft::pipeline::Compiler* vkgraft_compiler() {
  return &vkgraft::pipeline::kCompiler;
}
