#include "compiler/isa/cost.h"

#include <algorithm>

namespace vkgraft::isa {

unsigned issue_cycles(const Instruction& instruction, unsigned wave_size) {
  const unsigned passes = is_vector(instruction.encoding) ? wave_size / 32 : 1;
  const Cost pass = cost(instruction);
  const unsigned last_pass = std::max<unsigned>(pass.busy, 1);
  return (passes - 1) * std::max<unsigned>(last_pass, pass.transcendental_busy) + last_pass;
}

unsigned memory_latency(const Instruction& instruction) {
  constexpr unsigned kExport = 16;
  constexpr unsigned kLds = 20;
  constexpr unsigned kScalarCacheHit = 30;
  constexpr unsigned kScalarCacheMiss = 200;

  switch (instruction.info().cost) {
    case CostClass::exp: return kExport;
    case CostClass::lds: return kLds;
    case CostClass::vmem: return instruction.source_count != 0 ? kVectorMemoryLatency : 0;
    case CostClass::smem: {
      // Descriptors and uniforms at fixed offsets are shared by all waves, so they are taken to be cached.
      const bool is_indexed = instruction.sources[0].dwords() == 4 && instruction.sources[1].is_register();
      return is_indexed ? kScalarCacheMiss : kScalarCacheHit;
    }
    default: return 0;
  }
}

}  // namespace vkgraft::isa
