#include "layer/driver/probes.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>
#include <vector>

#include "layer/driver/binaries.h"
#include "layer/process.h"

namespace vkgraft::layer {
namespace {

constexpr uint32_t kManySets = 16;
constexpr uint32_t kPushConstantBytes = 32;

constexpr VkPipelineCreateFlags2CreateInfo kCapture{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                    VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR};

struct ProbeFailure {
  std::string reason;
};

void require(VkResult result) {
  if (result != VK_SUCCESS) throw ProbeFailure{"the driver returned VkResult " + std::to_string(result)};
}

// RADV's handle of an object is the address that it allocated for it. So this shows whether a layer below has put
// handles of its own in their place.
class AllocationWatch {
 public:
  const VkAllocationCallbacks* callbacks() const { return &callbacks_; }
  bool is_first_allocation(const void* address) const { return address == first_; }

 private:
  static void* allocate(void* context, size_t size, size_t alignment, VkSystemAllocationScope) {
    void* memory = std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
    void*& first = static_cast<AllocationWatch*>(context)->first_;
    if (!first) first = memory;
    return memory;
  }

  void* first_ = nullptr;
  const VkAllocationCallbacks callbacks_{
      .pUserData = this,
      .pfnAllocation = allocate,
      .pfnReallocation = [](void*, void* memory, size_t size, size_t,
                            VkSystemAllocationScope) { return std::realloc(memory, size); },
      .pfnFree = [](void*, void* memory) { std::free(memory); }};
};

// The fixed-function state of a graphics probe. Its members point at each other.
struct GraphicsState {
  explicit GraphicsState(ProbeState state) {
    using enum ProbeState;
    if (state == multisampled || state == alpha_to_coverage_and_one) {
      multisample.rasterizationSamples = VK_SAMPLE_COUNT_4_BIT;
      multisample.alphaToCoverageEnable = multisample.alphaToOneEnable = state == alpha_to_coverage_and_one;
    } else if (state == dual_source) {
      attachment.blendEnable = VK_TRUE;
      attachment.srcColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR;
    } else if (state == smooth_lines) {
      assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
      rasterisation.pNext = &lines;
    } else if (state == dynamic_vertex_input || state == dynamic_write_mask) {
      dynamic_state = state == dynamic_write_mask ? VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT : dynamic_state;
      dynamic.dynamicStateCount = 1;
    } else if (state == library) {
      flags.pNext = &shaders_alone;
      flags.flags |= VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
      info.pMultisampleState = nullptr;
    }
  }
  GraphicsState(const GraphicsState&) = delete;
  GraphicsState& operator=(const GraphicsState&) = delete;

  VkVertexInputBindingDescription buffer{.binding = 3, .stride = 16};
  VkVertexInputAttributeDescription attribute{.location = 2, .binding = 3, .format = VK_FORMAT_R32G32B32A32_SFLOAT};
  VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &buffer, 1, &attribute};
  VkPipelineInputAssemblyStateCreateInfo assembly{.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                  .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  VkViewport viewport{.width = 1, .height = 1};
  VkRect2D scissor{};
  VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  VkPipelineRasterizationLineStateCreateInfo lines{VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO,
                                                   nullptr, VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH};
  VkPipelineRasterizationStateCreateInfo rasterisation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo multisample{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineColorBlendAttachmentState attachment{.colorWriteMask = 0xf};
  VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                            .attachmentCount = 1,
                                            .pAttachments = &attachment};
  VkDynamicState dynamic_state = VK_DYNAMIC_STATE_VERTEX_INPUT_EXT;
  VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                           .pDynamicStates = &dynamic_state};
  VkGraphicsPipelineLibraryCreateInfoEXT shaders_alone{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
                                                       nullptr,
                                                       VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                                           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT};
  VkPipelineCreateFlags2CreateInfo flags = kCapture;
  VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                    .pNext = &flags,
                                    .pVertexInputState = &input,
                                    .pInputAssemblyState = &assembly,
                                    .pViewportState = &viewports,
                                    .pRasterizationState = &rasterisation,
                                    .pMultisampleState = &multisample,
                                    .pColorBlendState = &blend,
                                    .pDynamicState = &dynamic};
};

// Makes one probe's pipeline, and owns all that goes into it.
class Prober {
 public:
  Prober(VkDevice device, const DeviceFunctions& next, const Probe& probe)
      : device_(device), next_(next), probe_(probe) {}
  ~Prober() {
    std::for_each(cleanups_.rbegin(), cleanups_.rend(), [](const auto& cleanup) { cleanup(); });
  }
  Prober(const Prober&) = delete;
  Prober& operator=(const Prober&) = delete;

  std::vector<std::string> binaries() {
    const bool is_compute = probe_.stages[0].stage == radv::HardwareStage::compute;
    std::vector<std::string> exported =
        export_binaries(device_, next_, is_compute ? compute_pipeline() : graphics_pipeline());
    if (exported.size() == probe_.stages.size()) return exported;
    throw ProbeFailure{"the driver gave " + std::to_string(exported.size()) + " binaries"};
  }

 private:
  VkPipeline compute_pipeline() {
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .pNext = &kCapture,
                                           .stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, probe_.stages[0].spirv),
                                           .layout = layout()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    require(next_.CreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, watch_.callbacks(), &pipeline));
    cleanups_.emplace_back([this, pipeline] { next_.DestroyPipeline(device_, pipeline, watch_.callbacks()); });

    const bool one_layer_does_both = library_holding(reinterpret_cast<void*>(next_.CreateComputePipelines)) ==
                                     library_holding(reinterpret_cast<void*>(next_.CreatePipelineBinariesKHR));
    if (!one_layer_does_both && !watch_.is_first_allocation(pipeline)) {
      throw ProbeFailure{"a layer below replaces handles, and does not know VK_KHR_pipeline_binary"};
    }
    return pipeline;
  }

  VkPipeline graphics_pipeline() {
    const VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, probe_.stages[0].spirv),
                                                      stage(VK_SHADER_STAGE_FRAGMENT_BIT, probe_.stages[1].spirv)};
    GraphicsState state(probe_.state);
    state.info.stageCount = std::size(stages);
    state.info.pStages = stages;
    state.info.layout = layout();
    state.info.renderPass = render_pass(state.multisample.rasterizationSamples);
    VkPipeline pipeline = VK_NULL_HANDLE;
    require(next_.CreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &state.info, nullptr, &pipeline));
    cleanups_.emplace_back([this, pipeline] { next_.DestroyPipeline(device_, pipeline, nullptr); });
    return pipeline;
  }

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    require(create(device_, &info, nullptr, &handle));
    cleanups_.emplace_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
    return handle;
  }

  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits bit, std::span<const uint32_t> words) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size_bytes(),
                                        words.data()};
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = bit,
            .module = make(next_.CreateShaderModule, next_.DestroyShaderModule, info),
            .pName = "main"};
  }

  VkPipelineLayout layout() {
    const bool is_library = probe_.state == ProbeState::library;
    const uint32_t dynamic_buffers = is_library || probe_.state == ProbeState::dynamic_buffer;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL},
        {3, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT},
        {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, VK_SHADER_STAGE_ALL}};
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                              3 + dynamic_buffers, bindings};
    const std::vector<VkDescriptorSetLayout> sets(
        probe_.state == ProbeState::many_sets ? kManySets : 2,
        make(next_.CreateDescriptorSetLayout, next_.DestroyDescriptorSetLayout, set));
    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushConstantBytes};
    VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                    .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                    .pSetLayouts = sets.data(),
                                    .pushConstantRangeCount = 1,
                                    .pPushConstantRanges = &constants};
    if (is_library) info.flags = VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
    return make(next_.CreatePipelineLayout, next_.DestroyPipelineLayout, info);
  }

  VkRenderPass render_pass(VkSampleCountFlagBits samples) {
    const VkAttachmentDescription attachment{.format = VK_FORMAT_R8G8B8A8_UNORM,
                                             .samples = samples,
                                             .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_GENERAL};
    const VkSubpassDescription subpass{.inputAttachmentCount = probe_.state == ProbeState::input_attachment,
                                       .pInputAttachments = &colour,
                                       .colorAttachmentCount = 1,
                                       .pColorAttachments = &colour};
    const uint32_t view_mask = 0b11;
    const VkRenderPassMultiviewCreateInfo views{VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, nullptr, 1,
                                                &view_mask};
    VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass};
    if (probe_.state == ProbeState::multiview) info.pNext = &views;
    return make(next_.CreateRenderPass, next_.DestroyRenderPass, info);
  }

  VkDevice device_;
  const DeviceFunctions& next_;
  const Probe& probe_;
  AllocationWatch watch_;
  std::vector<std::function<void()>> cleanups_;
};

std::string in_probe(const Probe& probe, std::string_view fault) {
  return "in \"" + std::string(probe.name).append("\", ").append(fault);
}

}  // namespace

std::string compile_probes(VkDevice device, const DeviceFunctions& next, std::span<const Probe> probes,
                           ProbeBinaries& binaries) {
  if (!next.CreatePipelineBinariesKHR) return "vkCreatePipelineBinariesKHR is missing";
  for (const Probe& probe : probes) {
    try {
      binaries.push_back(Prober(device, next, probe).binaries());
    } catch (const ProbeFailure& failure) {
      return in_probe(probe, failure.reason);
    }
  }
  return "";
}

std::string check_probes(std::span<const Probe> probes, const ProbeBinaries& binaries, radv::ProbeChecker& checker) {
  for (size_t number = 0; number < probes.size(); ++number) {
    const Probe& probe = probes[number];
    for (size_t stage = 0; stage < probe.stages.size(); ++stage) {
      const std::string fault =
          checker.check(binaries[number][stage], probe.stages[stage].stage, probe.stages[stage].expectations);
      if (!fault.empty()) return in_probe(probe, fault);
    }
  }
  return "";
}

std::string run_probes(VkDevice device, const DeviceFunctions& next, const Gpu& gpu, const Features& features,
                       bool with_graphics, radv::ProbeFindings& findings) {
  std::vector<Probe> probes = select_probes(features, !gpu.profile_is_proven);
  if (!with_graphics) {
    std::erase_if(probes, [](const Probe& probe) { return probe.stages[0].stage != radv::HardwareStage::compute; });
  }
  ProbeBinaries binaries;
  radv::ProbeChecker checker(*gpu.profile, *gpu.chip, gpu.options.units_are_masked);
  std::string fault = compile_probes(device, next, probes, binaries);
  if (fault.empty()) fault = check_probes(probes, binaries, checker);
  findings = checker.findings();
  return fault.empty() ? "" : "a probe of profile " + gpu.profile->name + " failed: " + fault;
}

}  // namespace vkgraft::layer
