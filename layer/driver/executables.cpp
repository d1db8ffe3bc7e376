#include "layer/driver/executables.h"

#include <charconv>
#include <cmath>

namespace vkgraft::layer {
namespace {

std::string as_json(const VkPipelineExecutableStatisticKHR& statistic) {
  const VkPipelineExecutableStatisticValueKHR& value = statistic.value;
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return value.b32 ? "true" : "false";
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR: return std::to_string(value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR: return std::to_string(value.u64);
    default: break;
  }
  if (statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR || !std::isfinite(value.f64))
    return "null";
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value.f64).ptr};
}

}  // namespace

std::vector<VkPipelineExecutablePropertiesKHR> list_executables(const DeviceFunctions& next, VkPipeline pipeline) {
  const VkPipelineInfoKHR whole{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline};
  return enumerate(VkPipelineExecutablePropertiesKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR},
                   next.GetPipelineExecutablePropertiesKHR, next.handle, &whole);
}

std::vector<store::ExecutableRecord> read_executables(const DeviceFunctions& next, VkPipeline pipeline) {
  std::vector<store::ExecutableRecord> records;
  for (const VkPipelineExecutablePropertiesKHR& executable : list_executables(next, pipeline)) {
    const VkPipelineExecutableInfoKHR one{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline,
                                          static_cast<uint32_t>(records.size())};
    records.push_back({executable.name, executable.subgroupSize});
    for (const VkPipelineExecutableStatisticKHR& statistic :
         enumerate(VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR},
                   next.GetPipelineExecutableStatisticsKHR, next.handle, &one)) {
      records.back().statistics.emplace_back(statistic.name, as_json(statistic));
    }
  }
  return records;
}

}  // namespace vkgraft::layer
