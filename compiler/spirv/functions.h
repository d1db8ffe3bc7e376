#pragma once

#include "compiler/spirv/locals.h"

namespace vkgraft::spirv {

struct Function {
  const uint32_t* start = nullptr;  // Its OpFunction.
  Label* first_block = nullptr;
  bool is_active = false;
};

inline constexpr uint32_t kNoFrame = UINT32_MAX;

struct Label {
  // From the survey.
  Id id = 0;
  bool has_phis = false;
  const Function* function = nullptr;
  const uint32_t* body = nullptr;   // After its OpLabel.
  const uint32_t* merge = nullptr;  // Its OpSelectionMerge or OpLoopMerge.
  const uint32_t* terminator = nullptr;

  // The state of the translation. Each inlined call has its own number.
  uint32_t reached_in_call = 0;
  uint32_t translated_in_call = 0;
  Dominators::Node dominator = Dominators::kRoot;  // Of the branches here so far.
  uint32_t claimed_by = kNoFrame;                  // The open construct that ends where this block begins.
  Local phis;
};

// The first instruction of a block, from `position` on, that is more than a note for debuggers.
const uint32_t* skip_debug_lines(Context& c, const uint32_t* position);

// A block's phis share one local, which each branch to the block writes.
void begin_phis(Context& c, Label& block);
void store_phis(Context& c, const Label& from, Label& to);
const uint32_t* load_phis(Context& c, Label& block);  // Returns the instruction after them.

void bind_parameters(Context& c, const Function& function, Instruction call);

}  // namespace vkgraft::spirv
