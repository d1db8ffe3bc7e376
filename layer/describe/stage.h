#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/pipeline/description.h"
#include "layer/describe/objects.h"

namespace vkgraft::layer {

struct Stage {
  VkShaderStageFlagBits bit;
  // Null if the program gave only an identifier, or if a library did not ask to retain it.
  std::shared_ptr<const Module> module;
  store::Digest digest;  // Of the SPIR-V; of the identifier, where the layer has never seen the SPIR-V.
  std::string entry_point;
  std::vector<pipeline::Specialisation> specialisations;
  radv::StageState state;
  bool inherited = false;  // It comes from a library.
};

Stage describe_stage(const Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipeline_chain,
                     VkPipelineCreateFlags2 pipeline_flags, Obstacle& obstacle);

// Lets later runs find the stage's SPIR-V digest by its module identifier.
void remember_identifier(const Device& device, const Stage& stage);

// The log's name.
std::string_view stage_name(VkShaderStageFlagBits bit);

}  // namespace vkgraft::layer
