#pragma once

#include <cstdint>

// How a tool talks to the layer in its own process, with no change to its Vulkan calls.
namespace vkgraft::store {

// Applies to the pipelines that one thread creates.
struct Observer {
  const char* archive = nullptr;  // When set, goes into each record with `archive_hash`.
  uint64_t archive_hash = 0;
  // When set, gets each pipeline's line of the log (see parse_log) before its vkCreate*Pipelines returns,
  // also with the log off.
  void (*on_record)(void* context, const char* json_line) = nullptr;
  void* context = nullptr;
};

// vkGetDeviceProcAddr finds this function whenever the layer is loaded. It keeps the pointer for the calling thread
// until the next call; null ends the observation.
inline constexpr const char* kObserveFunction = "vkgraftObserve1";
using ObserveFunction = void (*)(const Observer* observer);

// Found in the same way. For a process that is about to die of a signal: it writes the records that still wait.
inline constexpr const char* kLastWordsFunction = "vkgraftLastWords1";

}  // namespace vkgraft::store
