#include <new>

#include "compiler/pipeline/heap.h"

// Within the library, all containers take their memory from the compilation's heap. The other forms of these operators
// call these. Sanitizers keep their own, which see each block apart.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(std::size_t bytes) { return vkgraft::pipeline::Heap::allocate(bytes); }
void operator delete(void* memory) noexcept { vkgraft::pipeline::Heap::release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { vkgraft::pipeline::Heap::release(memory); }
#endif
