#pragma once

#include <cstdint>
#include <vector>

#include "tools/reflect/reflection.h"

// Seeded integers make poor indexes. These edits of a module give each one a meaning.
namespace vkgraft::tools::verify {

// An index beyond a vector, a matrix or an array becomes zero. Buffers are left to the hardware's own check.
void keep_indexes_in_bounds(std::vector<uint32_t>& code);

// A heap is declared once for each kind of resource in it, and only the program knows what lies where. So it is laid
// out as rows with a column for each kind, and an index into a run-time array of descriptors only chooses the row.
inline constexpr uint32_t kHeapColumns = 42;
inline constexpr uint32_t kHeapRows = 3;
uint32_t heap_column(VkDescriptorType type, const ImageShape& image);
void sort_heaps(std::vector<uint32_t>& code);

}  // namespace vkgraft::tools::verify
