#include "layer/describe/stage.h"

#include <algorithm>
#include <cstring>

#include "layer/device.h"

namespace vkgraft::layer {
namespace {

std::string module_identifier(const Device& device, const VkShaderModuleCreateInfo& info, VkShaderModule handle) {
  VkShaderModuleIdentifierEXT identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
  if (handle) {
    device.next.GetShaderModuleIdentifierEXT(device.handle, handle, &identifier);
  } else {
    VkShaderModuleCreateInfo alone = info;
    alone.pNext = nullptr;
    device.next.GetShaderModuleCreateInfoIdentifierEXT(device.handle, &alone, &identifier);
  }
  return {reinterpret_cast<const char*>(identifier.identifier), identifier.identifierSize};
}

store::Digest identifier_key(std::string_view identifier) {
  return store::DigestBuilder().add_text("module identifier").add_text(identifier).finish();
}

// An unknown identifier gets a digest that no cached pipeline has.
store::Digest digest_by_identifier(const Device& device,
                                   const VkPipelineShaderStageModuleIdentifierCreateInfoEXT& given) {
  store::Digest digest = identifier_key({reinterpret_cast<const char*>(given.pIdentifier), given.identifierSize});
  const std::optional<std::string> known = device.cache ? device.cache->find(digest) : std::nullopt;
  if (known && known->size() == sizeof digest) std::memcpy(&digest, known->data(), sizeof digest);
  return digest;
}

void find_code(const Device& device, const VkPipelineShaderStageCreateInfo& info, Stage& stage, Obstacle& obstacle) {
  const auto* code = find_struct<VkShaderModuleCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  const auto* identifier = find_struct<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  if (info.module) {
    stage.module = device.modules.find(info.module);
  } else if (code) {
    stage.module = std::make_shared<Module>(describe_module(device, *code, VK_NULL_HANDLE));
  } else if (identifier && identifier->identifierSize > 0) {
    stage.digest = digest_by_identifier(device, *identifier);
    return;
  }
  if (!stage.module) return obstacle.note("a stage without a shader module that the layer has seen");
  stage.digest = stage.module->digest;
  obstacle.note(stage.module->obstacle);
}

std::vector<pipeline::Specialisation> read_specialisations(const VkSpecializationInfo& info, Obstacle& obstacle) {
  std::vector<pipeline::Specialisation> constants;
  constants.reserve(info.mapEntryCount);
  for (const VkSpecializationMapEntry& entry : std::span(info.pMapEntries, info.mapEntryCount)) {
    pipeline::Specialisation constant{.id = entry.constantID, .bytes = static_cast<uint32_t>(entry.size)};
    if (entry.size > sizeof constant.value || entry.offset + entry.size > info.dataSize) {
      obstacle.note("a specialisation constant that is too large, or lies outside its data");
    } else if (entry.size > 0) {
      std::memcpy(&constant.value, static_cast<const char*>(info.pData) + entry.offset, entry.size);
      constants.push_back(constant);
    }
  }
  // Of two entries with one id, the driver takes the first.
  std::stable_sort(constants.begin(), constants.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  constants.erase(
      std::unique(constants.begin(), constants.end(), [](const auto& a, const auto& b) { return a.id == b.id; }),
      constants.end());
  return constants;
}

radv::Robustness robustness(VkPipelineRobustnessBufferBehavior behaviour, const Device& device, Obstacle& obstacle) {
  switch (behaviour) {
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT: return device.features.robustness;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED: return radv::Robustness::none;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS: return radv::Robustness::bounded;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2: return radv::Robustness::strict;
    default: obstacle.note("unknown robustness behaviour"); return radv::Robustness::strict;
  }
}

radv::StageState read_state(const Device& device, const VkPipelineShaderStageCreateInfo& info,
                            const void* pipeline_chain, Obstacle& obstacle) {
  VkPipelineRobustnessCreateInfo asked{VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO};
  for (const void* chain : {pipeline_chain, info.pNext}) {
    if (const auto* given = find_struct<VkPipelineRobustnessCreateInfo>(chain, asked.sType)) asked = *given;
  }
  const auto* size = find_struct<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  if (size && size->requiredSubgroupSize != 32 && size->requiredSubgroupSize != 64) {
    obstacle.note("a required subgroup size other than 32 or 64");
  }
  const bool is_vertex = info.stage == VK_SHADER_STAGE_VERTEX_BIT;
  return {.required_subgroup_size = static_cast<uint8_t>(size ? size->requiredSubgroupSize : 0),
          .full_subgroups = (info.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) != 0,
          .varying_subgroup_size = (info.flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT) != 0,
          .storage_buffers = robustness(asked.storageBuffers, device, obstacle),
          .uniform_buffers = robustness(asked.uniformBuffers, device, obstacle),
          .vertex_inputs = is_vertex ? robustness(asked.vertexInputs, device, obstacle) : radv::Robustness::none};
}

}  // namespace

Module describe_module(const Device& device, const VkShaderModuleCreateInfo& info, VkShaderModule handle) {
  Module module{.digest = store::digest_of(info.pCode, info.codeSize)};
  // The chain of an inline module is the rest of its stage's.
  if (handle) {
    module.obstacle.allow_structs("shader module", info.pNext,
                                  {VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT});
  }
  module.obstacle.allow_flags("shader module", info.flags, 0);
  if (info.codeSize % sizeof(uint32_t) != 0) module.obstacle.note("SPIR-V that is not a whole number of words");
  if (device.mode == Mode::compiling || !device.session().settings().dump_folder.empty()) {
    module.words.assign(info.pCode, info.pCode + info.codeSize / sizeof(uint32_t));
  }
  if (device.cache && device.features.module_identifiers && device.next.GetShaderModuleIdentifierEXT) {
    module.identifier = module_identifier(device, info, handle);
  }
  return module;
}

Stage describe_stage(const Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipeline_chain,
                     VkPipelineCreateFlags2 pipeline_flags, Obstacle& obstacle) {
  obstacle.allow_structs(
      "shader stage", info.pNext,
      {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT,
       VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
       VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
       VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT});
  obstacle.allow_flags("shader stage", info.flags,
                       VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT |
                           VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
  Stage stage{.bit = info.stage,
              .entry_point = info.pName ? info.pName : "",
              .state = read_state(device, info, pipeline_chain, obstacle)};
  stage.state.view_index_is_device_index = info.stage != VK_SHADER_STAGE_COMPUTE_BIT &&
                                           (pipeline_flags & VK_PIPELINE_CREATE_2_VIEW_INDEX_FROM_DEVICE_INDEX_BIT);
  find_code(device, info, stage, obstacle);
  if (info.pSpecializationInfo) stage.specialisations = read_specialisations(*info.pSpecializationInfo, obstacle);
  return stage;
}

void remember_identifier(const Device& device, const Stage& stage) {
  if (!stage.module || stage.module->identifier.empty()) return;
  const store::Digest key = identifier_key(stage.module->identifier);
  if (!device.cache->find(key))
    device.cache->insert(key, {reinterpret_cast<const char*>(&stage.digest), sizeof stage.digest});
}

std::string_view stage_name(VkShaderStageFlagBits bit) {
  switch (bit) {
    case VK_SHADER_STAGE_VERTEX_BIT: return "vertex";
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT: return "tessellation_control";
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT: return "tessellation_evaluation";
    case VK_SHADER_STAGE_GEOMETRY_BIT: return "geometry";
    case VK_SHADER_STAGE_FRAGMENT_BIT: return "fragment";
    case VK_SHADER_STAGE_COMPUTE_BIT: return "compute";
    case VK_SHADER_STAGE_TASK_BIT_EXT: return "task";
    case VK_SHADER_STAGE_MESH_BIT_EXT: return "mesh";
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR: return "ray_generation";
    case VK_SHADER_STAGE_ANY_HIT_BIT_KHR: return "any_hit";
    case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR: return "closest_hit";
    case VK_SHADER_STAGE_MISS_BIT_KHR: return "miss";
    case VK_SHADER_STAGE_INTERSECTION_BIT_KHR: return "intersection";
    case VK_SHADER_STAGE_CALLABLE_BIT_KHR: return "callable";
    default: return "unknown";
  }
}

}  // namespace vkgraft::layer
