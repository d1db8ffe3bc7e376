#pragma once

#include <cstdint>
#include <ctime>

namespace vkgraft::tools {

inline uint64_t read_clock_ns(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

inline uint64_t wall_ns() { return read_clock_ns(CLOCK_MONOTONIC); }
inline uint64_t thread_cpu_ns() { return read_clock_ns(CLOCK_THREAD_CPUTIME_ID); }
inline uint64_t process_cpu_ns() { return read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace vkgraft::tools
