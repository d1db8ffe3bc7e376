#include "tools/reflect/glsl.h"

#include <spirv_glsl.hpp>

#include "tools/reflect/validate.h"

namespace vkgraft::tools {

std::string to_glsl(std::string_view spirv) {
  constexpr uint32_t kGlslVersion = 460;
  std::vector<uint32_t> words = to_words(spirv);
  // SPIRV-Cross trusts its input.
  if (const std::string fault = validate_spirv(words); !fault.empty())
    return "/* SPIRV-Tools rejects this module: " + fault + " */\n";
  try {
    spirv_cross::CompilerGLSL compiler(std::move(words));
    spirv_cross::CompilerGLSL::Options options;
    options.version = kGlslVersion;
    options.vulkan_semantics = true;
    compiler.set_common_options(options);
    return compiler.compile();
  } catch (const std::exception& error) {
    return std::string("/* SPIRV-Cross cannot show this module: ") + error.what() + " */\n";
  }
}

}  // namespace vkgraft::tools
