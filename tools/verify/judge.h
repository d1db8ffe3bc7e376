#pragma once

#include "tools/replay/batch.h"
#include "tools/replay/replayer.h"

namespace vkgraft::tools::verify {

// An archive's pipelines, with fewer and fewer freedoms for a compiler.
struct Variants {
  Replayer plain;
  Replayer defined;  // No value is undefined.
  Replayer strict;   // Nor is contraction allowed.
};

// One compiler's device, and the archive's pipelines on it.
struct Side {
  Side(const foz::Archive& archive, const Instance& instance, const foz::Application& application);

  Device device;
  Variants as_given;
  Variants with_sorted_heaps;
};

// Executes a pipeline on both sides with up to `input_sets` conclusive sets of inputs, and gives the verdict.
Result judge(Side& driver, Side& ours, foz::Key pipeline, uint64_t seed, unsigned input_sets);

}  // namespace vkgraft::tools::verify
