#pragma once

#include "compiler/pipeline/interface.h"

namespace vkgraft::layer {

// The loan of working memory for one compilation. The memory is kept between loans: malloc would give it back to the
// system, and the faults on fresh pages take a fifth of a small pipeline's time. When more threads compile at once than
// there are workspaces, or none can be mapped, the loan is empty and the compiler uses malloc.
class WorkspaceLoan {
 public:
  // Has the pages ready that even a small pipeline uses.
  static void prepare();

  WorkspaceLoan();
  ~WorkspaceLoan();
  WorkspaceLoan(const WorkspaceLoan&) = delete;
  WorkspaceLoan& operator=(const WorkspaceLoan&) = delete;

  pipeline::Workspace workspace() const;

 private:
  struct Slot;
  static Slot* take_slot();

  Slot* slot_;
};

}  // namespace vkgraft::layer
