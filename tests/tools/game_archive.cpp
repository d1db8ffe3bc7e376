#include "tests/tools/game_archive.h"

#include "tests/support/shaders.h"
#include "tests/tools/fixtures.h"
#include "tools/foz/shader_module.h"

namespace vkgraft::test {
namespace {

using tools::foz::Tag;

constexpr std::string_view kHeapShader = R"(#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 32) in;
layout(binding = 0) uniform Inline { vec4 scale; };
layout(binding = 1) buffer Heap { vec4 values[]; } heap[];
layout(binding = 1) uniform texture2D flat_textures[];
layout(binding = 1) uniform utexture3D deep_textures[];
void main() {
  uint i = gl_LocalInvocationIndex % 5;
  vec4 texels = texelFetch(flat_textures[nonuniformEXT(i)], ivec2(i), 0) * texelFetch(deep_textures[i / 8], ivec3(1), 0);
  heap[nonuniformEXT(i)].values[gl_GlobalInvocationID.x] += scale + texels;
})";

constexpr std::string_view kPointerShader = R"(#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 32) in;
layout(buffer_reference) buffer Target { float values[]; };
layout(push_constant) uniform Root { Target target; };
layout(set = 0, binding = 0) uniform Pushed { float a; };
layout(set = 1, binding = 0) uniform Dynamic { float b; };
void main() { target.values[gl_GlobalInvocationID.x] = a - b; })";

struct Entry {
  Tag tag;
  const char* table;
  tools::foz::Hash hash;
  const char* members;
};

constexpr Entry kEntries[] = {
    {Tag::sampler, "samplers", 0x30, R"("magFilter":1,"maxLod":1000.0,"addressModeU":3,"borderColor":1000287003,
       "pNext":[{"sType":1000287000,"customBorderColor":[1065353216,0,0,1065353216],"format":0},
                {"sType":1000130001,"reductionMode":0}])"},
    {Tag::set_layout, "setLayouts", 0x40, R"("bindings":[
       {"binding":0,"descriptorType":6,"descriptorCount":1,"stageFlags":1},
       {"binding":1,"descriptorType":1,"descriptorCount":1,"stageFlags":16,"immutableSamplers":["30"]}])"},
    {Tag::set_layout, "setLayouts", 0x41, R"("flags":16,"bindings":[
       {"binding":0,"descriptorType":1000138000,"descriptorCount":16,"stageFlags":32},
       {"binding":1,"descriptorType":1000351000,"descriptorCount":1000,"stageFlags":32}],
       "pNext":[{"sType":1000161000,"bindingFlags":[0,8]},{"sType":1000351002,"mutableDescriptorTypeLists":[[],[2,7]]}])"},
    {Tag::set_layout, "setLayouts", 0x42,
     R"("flags":1,"bindings":[{"binding":0,"descriptorType":6,"descriptorCount":1,"stageFlags":32}])"},
    {Tag::set_layout, "setLayouts", 0x43,
     R"("bindings":[{"binding":0,"descriptorType":8,"descriptorCount":1,"stageFlags":32}])"},
    {Tag::pipeline_layout, "pipelineLayouts", 0x50,
     R"("flags":2,"setLayouts":["40"],"pushConstantRanges":[{"stageFlags":16,"size":16}])"},
    {Tag::pipeline_layout, "pipelineLayouts", 0x51, R"("setLayouts":["41"])"},
    {Tag::pipeline_layout, "pipelineLayouts", 0x52,
     R"("setLayouts":["42","43"],"pushConstantRanges":[{"stageFlags":32,"size":8}])"},
    {Tag::render_pass, "renderPasses2", 0x60, R"("correlatedViewMasks":[3],"attachments":[
       {"format":64,"samples":1,"loadOp":1,"finalLayout":5},
       {"format":130,"samples":1,"loadOp":1,"finalLayout":1000241000,
        "pNext":[{"sType":1000241002,"stencilInitialLayout":0,"stencilFinalLayout":1000241002}]}],
       "subpasses":[{"viewMask":3,"colorAttachments":[{"attachment":0,"layout":2}],
         "depthStencilAttachment":{"attachment":1,"layout":1000241000,
           "pNext":[{"sType":1000241001,"stencilLayout":1000241002}]}}],
       "dependencies":[{"srcSubpass":4294967295,"dstSubpass":0,
         "pNext":[{"sType":1000314000,"srcStageMask":4294967296,"dstStageMask":1024}]}])"},
    // A link may come before its libraries.
    {Tag::graphics_pipeline, "graphicsPipelines", 0x14,
     R"("layout":"50","pNext":[{"sType":1000290000,"libraries":["10","11","12","13"]}])"},
    {Tag::graphics_pipeline, "graphicsPipelines", 0x10, R"("inputAssemblyState":{"topology":4},
       "dynamicState":{"dynamicState":[1000267005]},
       "vertexInputState":{"bindings":[{"binding":0},{"binding":1,"inputRate":1}],
         "attributes":[{"location":0,"format":97},{"location":1,"binding":1,"format":16}],
         "pNext":[{"sType":1000190001,"vertexBindingDivisors":[{"binding":1,"divisor":2}]}]},
       "pNext":[{"sType":1000320002,"flags":1},{"sType":1000470005,"flags":8390656}])"},
    {Tag::graphics_pipeline, "graphicsPipelines", 0x11, R"("layout":"50","viewportState":{},
       "stages":[{"stage":1,"module":"1","name":"main"}],
       "dynamicState":{"dynamicState":[1000267003,1000267004,1000267000,1000267001,3,1000377002]},
       "rasterizationState":{"lineWidth":1.0,"depthClampEnable":1,
         "pNext":[{"sType":1000102001,"depthClipEnable":1},{"sType":1000101001}]},
       "pNext":[{"sType":1000044002},{"sType":1000320002,"flags":2},{"sType":1000470005,"flags":8390656}])"},
    {Tag::graphics_pipeline, "graphicsPipelines", 0x12, R"("layout":"50","depthStencilState":{},
       "stages":[{"stage":16,"module":"2","name":"main"}],
       "dynamicState":{"dynamicState":[1000267006,1000267007,1000267008,1000267010,1000267011,6,7,8]},
       "pNext":[{"sType":1000044002},{"sType":1000320002,"flags":4},{"sType":1000470005,"flags":8390656}])"},
    {Tag::graphics_pipeline, "graphicsPipelines", 0x13, R"("multisampleState":{"rasterizationSamples":4},
       "colorBlendState":{"attachments":[{"colorWriteMask":15}]},
       "pNext":[{"sType":1000044002,"colorAttachmentFormats":[122]},{"sType":1000320002,"flags":8},
                {"sType":1000470005,"flags":8390656}])"},
    {Tag::graphics_pipeline, "graphicsPipelines", 0x15,
     R"("flags":1024,"layout":"50","pNext":[{"sType":1000290000,"libraries":["10","11","12","13"]}])"},
    {Tag::graphics_pipeline, "graphicsPipelines", 0x16, R"("layout":"50","renderPass":"60",
       "stages":[{"stage":1,"module":"1","name":"main"},{"stage":16,"module":"2","name":"main"}],
       "inputAssemblyState":{"topology":1},"dynamicState":{"dynamicState":[1000352000]},
       "viewportState":{"viewportCount":1,"scissorCount":1,"viewports":[{"width":9,"height":9}],"scissors":[{}]},
       "rasterizationState":{"lineWidth":1.0,"cullMode":3},"multisampleState":{"rasterizationSamples":1},
       "depthStencilState":{"depthTestEnable":1,"depthWriteEnable":1},
       "colorBlendState":{"attachments":[{"colorWriteMask":7}]})"},
    {Tag::compute_pipeline, "computePipelines", 0x20, R"("flags":536870912,"layout":"51",
       "stage":{"stage":32,"module":"3","name":"main","pNext":[{"sType":1000225001,"requiredSubgroupSize":32}]})"},
    {Tag::compute_pipeline, "computePipelines", 0x21,
     R"("layout":"52","stage":{"stage":32,"module":"4","name":"main"})"},
};

}  // namespace

std::string game_archive() {
  tools::foz::ArchiveWriter writer;
  writer.add({Tag::application, 1}, R"({"applicationInfo":{"applicationName":"game","apiVersion":4210688},
    "physicalDeviceFeatures":{"robustBufferAccess":1,"pNext":[{"sType":1000286000,"robustBufferAccess2":1}]}})");
  for (const Entry& entry : kEntries) {
    writer.add({entry.tag, entry.hash}, "{\"" + std::string(entry.table) + "\":{\"" +
                                            tools::foz::to_string(entry.hash) + "\":{" + entry.members + "}}}");
  }
  static const std::vector<uint32_t> kModules[] = {
      compile_glsl("vert", kVertexShader), compile_glsl("frag", kFragmentShader), compile_glsl("comp", kHeapShader),
      compile_glsl("comp", kPointerShader)};
  for (size_t i = 0; i < std::size(kModules); ++i) write_shader_module(writer, i + 1, kModules[i]);
  return writer.bytes();
}

}  // namespace vkgraft::test
