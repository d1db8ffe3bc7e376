#pragma once

#include <string_view>

#include "store/records.h"

namespace vkgraft::tools::csv {

enum class Holds : uint8_t {
  nothing,  // A figure from inside ACO, which machine code does not tell.
  database,
  kind,
  pipeline_hash,
  duration,
  stage,
  own_hash,
  code_hash,
  statistic,
  more_spills,  // The log has one sum for both kinds of registers, which is written as VGPRs.
  side,
};

struct Column {
  std::string_view title;
  Holds holds = Holds::nothing;
  uint64_t store::ShaderStatistics::*member = nullptr;
};

// The last is vkgraft's own, and only in a file with two sides.
inline constexpr Column kColumns[] = {
    {"Database", Holds::database},
    {"Pipeline type", Holds::kind},
    {"Pipeline hash", Holds::pipeline_hash},
    {"PSO wall duration (ns)", Holds::duration},
    {"PSO duration (ns)", Holds::duration},
    {"Stage duration (ns)"},
    {"Executable name", Holds::stage},
    {"Subgroup size", Holds::statistic, &store::ShaderStatistics::wave_size},
    {"Driver pipeline hash", Holds::own_hash},
    {"SGPRs", Holds::statistic, &store::ShaderStatistics::sgprs},
    {"VGPRs", Holds::statistic, &store::ShaderStatistics::vgprs},
    {"Spilled SGPRs", Holds::more_spills, &store::ShaderStatistics::spills},
    {"Spilled VGPRs", Holds::statistic, &store::ShaderStatistics::spills},
    {"Code size", Holds::statistic, &store::ShaderStatistics::code_size},
    {"LDS size", Holds::statistic, &store::ShaderStatistics::lds},
    {"Scratch size", Holds::statistic, &store::ShaderStatistics::scratch},
    {"Subgroups per SIMD", Holds::statistic, &store::ShaderStatistics::waves},
    {"Combined inputs"},
    {"Combined outputs"},
    {"Hash", Holds::code_hash},
    {"Instructions", Holds::statistic, &store::ShaderStatistics::instructions},
    {"Copies", Holds::statistic, &store::ShaderStatistics::copies},
    {"Branches", Holds::statistic, &store::ShaderStatistics::branches},
    {"Latency", Holds::statistic, &store::ShaderStatistics::latency},
    {"Inverse Throughput", Holds::statistic, &store::ShaderStatistics::inv_throughput},
    {"VMEM Clause"},
    {"SMEM Clause"},
    {"Pre-Sched SGPRs"},
    {"Pre-Sched VGPRs"},
    {"VALU"},
    {"SALU"},
    {"VMEM"},
    {"SMEM"},
    {"VOPD"},
    {"Side", Holds::side},
};

inline constexpr uint64_t kNsPerUs = 1000;
// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
inline constexpr std::string_view kFormulaStarts = "=+-@\t\r\n '";

}  // namespace vkgraft::tools::csv
