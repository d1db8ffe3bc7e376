#pragma once

#include <span>

#include "store/records.h"

namespace vkgraft::tools {

// A statistic that reports compare.
struct Metric {
  const char* label;  // As in Mesa's reports.
  const char* field;  // As in the log.
  uint64_t store::ShaderStatistics::*member;
  bool more_is_better = false;
};

inline constexpr Metric kMetrics[] = {
    {"CodeSize", "code_size", &store::ShaderStatistics::code_size},
    {"Instrs", "instructions", &store::ShaderStatistics::instructions},
    {"Latency", "latency", &store::ShaderStatistics::latency},
    {"InvThroughput", "inv_throughput", &store::ShaderStatistics::inv_throughput},
    {"Copies", "copies", &store::ShaderStatistics::copies},
    {"Branches", "branches", &store::ShaderStatistics::branches},
    {"VGPRs", "vgprs", &store::ShaderStatistics::vgprs},
    {"MaxWaves", "waves", &store::ShaderStatistics::waves, true},
    {"Spills", "spills", &store::ShaderStatistics::spills},
    {"Scratch", "scratch", &store::ShaderStatistics::scratch},
    {"LDS", "lds", &store::ShaderStatistics::lds},
};
// The rest are mostly zero, and make poor ratios.
inline constexpr std::span<const Metric> kRatioMetrics(kMetrics, 8);

}  // namespace vkgraft::tools
