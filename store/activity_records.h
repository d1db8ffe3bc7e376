#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/records.h"

// The log's records of what a program ran, from counting and from A/B tests. docs/formats.md describes each field.
namespace vkgraft::store {

enum class Unit : uint8_t { frame, submission };
enum class Event : uint8_t { started, started_whole_run, finished, never_records };

inline constexpr std::array<std::string_view, 2> kUnitNames = {"frame", "submission"};
inline constexpr std::array<std::string_view, 4> kEventNames = {"started", "started_whole_run", "finished",
                                                                "never_records"};

constexpr std::string_view name(Unit unit) { return kUnitNames[static_cast<size_t>(unit)]; }
constexpr std::string_view name(Event event) { return kEventNames[static_cast<size_t>(event)]; }

// What was submitted with one pipeline since its last such record.
struct UseRecord {
  uint64_t run = 0;
  uint64_t hash = 0;
  std::string name;  // The program's debug name. Empty is null in the log.
  uint64_t binds = 0;
  uint64_t draws = 0;
  uint64_t dispatches = 0;
  uint64_t timed_a = 0;  // The draws and dispatches that `gpu_ns_a` is the total of.
  uint64_t gpu_ns_a = 0;
  uint64_t timed_b = 0;
  uint64_t gpu_ns_b = 0;
  bool operator==(const UseRecord&) const = default;
};

// Neighbouring frames on one side of an A/B test.
struct BlockRecord {
  uint64_t run = 0;
  uint64_t experiment = 0;  // Stands for the program, the two sides and their builds.
  uint64_t index = 0;       // Blocks 2n and 2n + 1 of a run are a pair.
  AbSide side = AbSide::a;
  Unit unit = Unit::frame;
  bool whole_run = false;  // Then the run's records together are one block.
  uint64_t draws = 0;      // With dispatches.
  uint64_t differing_draws = 0;
  std::vector<uint64_t> gpu_ns;  // One for each frame, like `frame_ns`.
  std::vector<uint64_t> frame_ns;
  bool operator==(const BlockRecord&) const = default;
};

struct EventRecord {
  uint64_t run = 0;
  uint64_t experiment = 0;
  Event event = Event::started;
  bool operator==(const EventRecord&) const = default;
};

// Those of one log, each kind in the log's order.
struct Activity {
  std::vector<UseRecord> uses;
  std::vector<BlockRecord> blocks;
  std::vector<EventRecord> events;
};

std::string to_json_line(const UseRecord& record);
std::string to_json_line(const BlockRecord& record);
std::string to_json_line(const EventRecord& record);

}  // namespace vkgraft::store
