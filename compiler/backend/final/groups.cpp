// Finds the runs of memory instructions that are issued in one go: one wait comes before the whole run, and a run
// of loads becomes a clause.
#include <algorithm>

#include "compiler/backend/final/code.h"
#include "compiler/isa/registers.h"

namespace vkgraft::backend::final {
namespace {

using isa::Format;
using isa::Instruction;

// By generation.
constexpr size_t kLongestClause[] = {63, 32};
// Instructions that differ in these flags cannot share a clause.
constexpr uint32_t kClauseKinds[] = {0, isa::kSampler | isa::kAtomic};

bool accesses_memory(const Instruction& instruction) {
  return instruction.info().has(isa::kLoad | isa::kStore | isa::kAtomic) && !instruction.modifiers.gds;
}

// No instruction of a run touches the result of an earlier one, so none has to wait inside it.
size_t run_length(std::span<const Instruction> from, isa::Generation generation) {
  const size_t longest = std::min(from.size(), kLongestClause[static_cast<size_t>(generation)]);
  const uint32_t kinds = kClauseKinds[static_cast<size_t>(generation)];
  isa::RegisterSet results;
  const auto is_result = [&](isa::Operand operand) { return results.overlaps(operand); };
  size_t length = 1;
  for (; length < longest && belong_together(from[0], from[length]); ++length) {
    if (((from[0].info().flags ^ from[length].info().flags) & kinds) != 0) break;
    results.insert(from[length - 1].definitions[0]);
    const std::span<const isa::Operand> sources = from[length].used_sources();
    if (is_result(from[length].definitions[0]) || std::any_of(sources.begin(), sources.end(), is_result)) break;
  }
  return length;
}

}  // namespace

bool belong_together(const Instruction& first, const Instruction& second) {
  if (first.encoding != second.encoding || first.definition_count != second.definition_count) return false;
  if (first.encoding == Format::exp) return true;
  if (!accesses_memory(first) || !accesses_memory(second)) return false;
  const auto buffer = [](const Instruction& in) { return in.sources[in.info().has(isa::kLoad) ? 1 : 2]; };
  switch (first.encoding) {
    case Format::smem:
      return first.sources[0] == second.sources[0] ||
             (first.sources[0].dwords() == 2 && second.sources[0].dwords() == 2);
    case Format::mubuf:
    case Format::mtbuf: return buffer(first) == buffer(second);
    case Format::mimg: return isa::image_operands(first).resource == isa::image_operands(second).resource;
    default: return true;
  }
}

void group_memory_instructions(Code& code) {
  for (const Block& block : code.blocks) {
    for (uint32_t index = block.begin; index < block.end; index += code.prefixes[index].group) {
      const Instruction& first = code.instructions[index];
      if (!accesses_memory(first) && first.encoding != Format::exp) continue;
      code.prefixes[index].group = run_length(code.instructions.subspan(index, block.end - index), code.generation);
    }
  }
}

}  // namespace vkgraft::backend::final
