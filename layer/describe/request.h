#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "compiler/pipeline/description.h"
#include "layer/describe/graphics_parts.h"
#include "layer/describe/stage.h"
#include "store/records.h"

namespace vkgraft::layer {

// All that a pipeline or a library is made of, its libraries' share included.
struct Contents {
  std::vector<Stage> stages;  // In pipeline order.
  std::shared_ptr<const PipelineLayout> layout;
  GraphicsParts parts;
  Obstacle obstacle;
};

// The code in a pipeline, and who made it.
struct Provenance {
  store::Compiler compiler = store::Compiler::driver;
  store::Source source = store::Source::compiled;
  std::string fallback;
  std::string note;
  std::vector<store::StageRecord> stages;
  std::vector<store::ExecutableRecord> executables;
};

// How a library's shaders got into the driver. It decides which links the driver may be trusted with.
enum class Import : uint8_t {
  none,       // The driver compiled them all, or there are none.
  direct,     // The library was created from binaries.
  inherited,  // It joins libraries plainly, mostly because one of them was.
};

// A library of the layer's own around one of the program's. It is made when a link first needs it.
struct Wrapper {
  std::once_flag made;
  VkPipeline handle = VK_NULL_HANDLE;
};

// SPIR-V of the user's, in place of a stage's own.
struct Replacement {
  VkShaderStageFlagBits stage;
  std::shared_ptr<const Module> module;
};

// What the layer keeps of a library, or of a pipeline that it must answer for later.
struct KeptPipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  VkPipelineCreateFlags2 flags = 0;  // As the driver got them.
  Contents contents;
  Provenance provenance;
  Import import = Import::none;
  std::vector<std::string> imported_binaries;  // Only if the program may ask for their text.
  bool driver_has_text = true;                 // Of the shaders that it compiled.
  std::unique_ptr<Wrapper> wrapper;            // Of a library with Import::direct.
  VkPipeline own_parts = VK_NULL_HANDLE;  // A library of the layer's, if the program gave shaders beside libraries'.
  std::vector<Replacement> replacements;
  uint64_t driver_state = 0;  // Only where binaries are exported or imported.
};

// One create info, read once. Only `feedback` and `program_binaries` point into the program's memory.
struct Request {
  store::PipelineKind kind;
  VkPipelineCreateFlags2 flags;
  uint64_t hash = 0;
  Contents contents;
  std::vector<std::shared_ptr<const KeptPipeline>> libraries;
  const VkPipelineCreationFeedbackCreateInfo* feedback = nullptr;
  std::span<const VkPipelineBinaryKHR> program_binaries;

  bool is_optimised_link() const {
    return !libraries.empty() && (flags & VK_PIPELINE_CREATE_2_LINK_TIME_OPTIMIZATION_BIT_EXT);
  }
  // Whether this creation has to make code for the stage, and not just take it from a library.
  bool compiles(const Stage& stage) const { return !stage.inherited || is_optimised_link(); }
  VkShaderStageFlags compiled_stages() const;
  VkShaderStageFlags all_stages() const;
};

Request describe(const Device& device, const VkComputePipelineCreateInfo& info);
Request describe(const Device& device, const VkGraphicsPipelineCreateInfo& info);
Request describe(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info);

// Like the request's hash, but of its stages only those from libraries count.
uint64_t hash_without_own_code(const Request& request);

// The compiler's input, for a request without an obstacle. It points into the request and into `stages`.
pipeline::Description to_description(const Request& request, std::vector<pipeline::StageDescription>& stages);

}  // namespace vkgraft::layer
