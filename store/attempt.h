#pragma once

#include <new>

namespace vkgraft::store {

// For work that may be left undone when memory runs out, since what follows must happen: the program's own call, the
// rest of a destructor, or the next round of a thread. Gives whether it was done.
template <typename Work>
bool attempt(Work work) {
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace vkgraft::store
