#pragma once

#include <cstdint>
#include <span>

#include "tools/verify/layout.h"

namespace vkgraft::tools::verify {

// Names one set of inputs. Both compilers' code gets the same.
struct InputSet {
  uint64_t seed = 0;
  // What a shader's integers mean is unknown: a size, a flag, an index. Each style is one guess.
  unsigned style = 0;
  // Other than zero: every float of 32 or 64 bits moves by one unit in the last place, up or down by this seed.
  unsigned nudge = 0;
  bool mip_maps = true;
};

inline constexpr unsigned kInputStyles = 8;

// Parameters are uniform data and push constants. Attributes are vertex data, whose integers mostly index bones.
enum class Role { parameters, attributes, data };

// A stream of seeded values.
class Inputs {
 public:
  explicit Inputs(const InputSet& set);

  // Pointers are left as they are.
  void fill(std::span<char> memory, const Layout& layout, Role role);
  // Whether to use several workgroups in each dimension, and more vertices.
  bool large() const { return set_.style % 2 == 1; }
  // Filtering rounds its weights, which makes the result of many samples jump when a coordinate is nudged.
  bool filters() const { return set_.style % 4 < 2; }

  bool mip_maps() const { return set_.mip_maps; }

  // A shader that was written for one workgroup races with itself in two.
  bool single_workgroup() const { return set_.style % 4 == 2; }

 private:
  uint64_t floating(const Slot& slot, bool may_nudge = true);
  uint64_t integer(const Slot& slot, Role role, bool untyped);

  InputSet set_;
  uint64_t values_;
  uint64_t nudges_;
};

}  // namespace vkgraft::tools::verify
