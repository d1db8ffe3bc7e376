#include "layer/driver/probes.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include "layer/driver/binaries.h"
#include "layer/process.h"

namespace vkgraft::layer {
namespace {

constexpr uint32_t kComputeProbe[] = {
#include "probe.comp.inc"
};
constexpr uint32_t kVertexProbe[] = {
#include "probe.vert.inc"
};
constexpr uint32_t kFragmentProbe[] = {
#include "probe.frag.inc"
};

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

class Prober {
 public:
  Prober(VkDevice device, const DeviceFunctions& next) : device_(device), next_(next) {}
  ~Prober() {
    std::for_each(cleanups_.rbegin(), cleanups_.rend(), [](const auto& cleanup) { cleanup(); });
  }
  Prober(const Prober&) = delete;
  Prober& operator=(const Prober&) = delete;

  std::vector<std::string> compute_binaries() {
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .pNext = &kCapture,
                                           .stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, kComputeProbe),
                                           .layout = compute_layout()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    require(next_.CreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, watch_.callbacks(), &pipeline));
    cleanups_.emplace_back([this, pipeline] { next_.DestroyPipeline(device_, pipeline, watch_.callbacks()); });

    const bool one_layer_does_both = library_holding(reinterpret_cast<void*>(next_.CreateComputePipelines)) ==
                                     library_holding(reinterpret_cast<void*>(next_.CreatePipelineBinariesKHR));
    if (!one_layer_does_both && !watch_.is_first_allocation(pipeline)) {
      throw ProbeFailure{"a layer below replaces handles, and does not know VK_KHR_pipeline_binary"};
    }
    return binaries(pipeline, 1);
  }

  std::vector<std::string> graphics_binaries() {
    const VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, kVertexProbe),
                                                      stage(VK_SHADER_STAGE_FRAGMENT_BIT, kFragmentProbe)};
    const VkVertexInputBindingDescription buffer{.binding = 3, .stride = 16};
    const VkVertexInputAttributeDescription attribute{
        .location = 2, .binding = 3, .format = VK_FORMAT_R32G32B32A32_SFLOAT};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &buffer, 1, &attribute};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    const VkViewport viewport{.width = 1, .height = 1};
    const VkRect2D scissor{};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo rasterisation{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState attachment{.colorWriteMask = 0xf};
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = 1,
                                                    .pAttachments = &attachment};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &kCapture,
                                            .stageCount = 2,
                                            .pStages = stages,
                                            .pVertexInputState = &input,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewports,
                                            .pRasterizationState = &rasterisation,
                                            .pMultisampleState = &multisample,
                                            .pColorBlendState = &blend,
                                            .layout = layout({VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO}),
                                            .renderPass = render_pass()};
    VkPipeline pipeline = VK_NULL_HANDLE;
    require(next_.CreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    cleanups_.emplace_back([this, pipeline] { next_.DestroyPipeline(device_, pipeline, nullptr); });
    return binaries(pipeline, 2);
  }

 private:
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

  VkPipelineLayout layout(const VkPipelineLayoutCreateInfo& info) {
    return make(next_.CreatePipelineLayout, next_.DestroyPipelineLayout, info);
  }

  VkPipelineLayout compute_layout() {
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                               &binding};
    VkDescriptorSetLayout set = make(next_.CreateDescriptorSetLayout, next_.DestroyDescriptorSetLayout, info);
    const VkDescriptorSetLayout sets[] = {set, set};
    const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
    return layout({VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, sets, 1, &constants});
  }

  VkRenderPass render_pass() {
    const VkAttachmentDescription attachment{.format = VK_FORMAT_R8G8B8A8_UNORM,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_GENERAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
    const VkRenderPassCreateInfo info{
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass};
    return make(next_.CreateRenderPass, next_.DestroyRenderPass, info);
  }

  std::vector<std::string> binaries(VkPipeline pipeline, size_t expected) {
    std::vector<std::string> exported = export_binaries(device_, next_, pipeline);
    if (exported.size() != expected)
      throw ProbeFailure{"the driver gave " + std::to_string(exported.size()) + " binaries"};
    return exported;
  }

  VkDevice device_;
  const DeviceFunctions& next_;
  AllocationWatch watch_;
  std::vector<std::function<void()>> cleanups_;
};

void require_no(std::string_view stage, const std::string& fault) {
  if (!fault.empty()) throw ProbeFailure{"in the " + std::string(stage) + " shader, " + fault};
}

}  // namespace

std::string run_probes(VkDevice device, const DeviceFunctions& next, const Gpu& gpu, bool with_graphics,
                       radv::ProbeFindings& findings) {
  try {
    if (!next.CreatePipelineBinariesKHR) throw ProbeFailure{"vkCreatePipelineBinariesKHR is missing"};
    Prober prober(device, next);
    require_no("compute", radv::check_compute_probe(*gpu.profile, prober.compute_binaries()[0], findings));
    if (with_graphics) {
      const std::vector<std::string> binaries = prober.graphics_binaries();
      require_no("vertex", radv::check_vertex_probe(*gpu.profile, *gpu.chip, binaries[0], findings));
      require_no("fragment", radv::check_fragment_probe(*gpu.profile, binaries[1], findings));
      findings.card.ngg_with_scratch = radv::without_late_allocation(findings.card.ngg, gpu.options.units_are_masked);
    }
    return "";
  } catch (const ProbeFailure& failure) {
    return "a probe of profile " + std::string(gpu.profile->name) + " failed: " + failure.reason;
  }
}

}  // namespace vkgraft::layer
