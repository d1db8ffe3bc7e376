#include "compiler/spirv/spirv.h"

#include <string>

#include "compiler/ir/unsupported.h"
#include "compiler/spirv/translate.h"

namespace vkgraft::spirv {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t generator;
  uint32_t id_bound;
  uint32_t schema;
};
constexpr size_t kHeaderWords = sizeof(Header) / sizeof(uint32_t);

Header read_header(std::span<const uint32_t> words) {
  constexpr uint32_t kFirstVersion = 0x10000;
  constexpr uint32_t kLastVersion = 0x10600;
  require(words.size() >= kHeaderWords, "not SPIR-V: shorter than a header");
  if (words.size() > kMaxWork) unsupported("a module of more than 64 MiB");
  static_assert(kMaxWork * sizeof(uint32_t) == 64 << 20);
  Header header;
  std::memcpy(&header, words.data(), sizeof header);
  require(header.magic == spv::MagicNumber, "not SPIR-V: the magic number is wrong");
  if (header.version < kFirstVersion || header.version > kLastVersion) {
    unsupported("version", std::to_string(header.version >> 16) + "." + std::to_string((header.version >> 8) & 0xff));
  }
  if (header.id_bound > kMaxIdBound) unsupported("id bound", header.id_bound);
  return header;
}

void translate(Context& c) {
  const uint32_t* end = c.source.words.data() + c.source.words.size();
  const uint32_t* functions = read_declarations(c, c.source.words.data() + kHeaderWords, end);
  c.facts().distinct_bindings =
      c.source.switches[ir::Switch::distinct_bindings] && (c.module.declared_traits & kAliased) == 0;
  survey_functions(c, functions, end);
  c.position = nullptr;
  mark_invariant_sources(c, functions, end);
  initialise_variables(c);
  translate_entry_point(c);
  c.position = nullptr;
  store_outputs(c);
}

std::string describe_position(const Context& c) {
  if (c.position == nullptr) return "";
  const std::string word = std::to_string(c.position - c.source.words.data());
  return std::string(" (") + name_of(Instruction(c.position).opcode()) + " at word " + word + ")";
}

}  // namespace

Shader read(const Source& source) {
  const Header header = read_header(source.words);
  Context c(source, header.id_bound);
  try {
    translate(c);
  } catch (const ir::InvalidInput& error) {
    throw ir::InvalidInput(std::string("invalid SPIR-V: ") + error.what() + describe_position(c));
  }
  return {c.b.finish(), c.module.uses_subgroup_operations};
}

}  // namespace vkgraft::spirv
