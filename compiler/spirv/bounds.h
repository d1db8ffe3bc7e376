#pragma once

#include <cstdint>

// Beyond these a shader is unsupported. They bound the time and memory that any module can cost.
namespace vkgraft::spirv {

inline constexpr uint32_t kMaxIdBound = 1 << 22;
inline constexpr uint32_t kMaxScalars = (1 << 18) - 1;  // Of one value or variable.
inline constexpr uint32_t kMaxNesting = 1 << 16;        // Constructs and calls, together.
inline constexpr uint32_t kMaxWork = 1 << 24;           // Words translated, calls inlined, and scalars made.
inline constexpr uint32_t kMaxInstructions = 1 << 21;   // Of the IR.

// The device's own.
inline constexpr uint32_t kMaxSharedBytes = 64 << 10;
inline constexpr uint32_t kMaxInvocations = 1024;
inline constexpr uint32_t kMaxLocations = 32;
inline constexpr uint32_t kMaxColourOutputs = 8;
inline constexpr uint32_t kMaxDistances = 8;
inline constexpr uint32_t kMaxSets = 32;

}  // namespace vkgraft::spirv
