// Valid use of Vulkan only: the validation layer watches these too.
#include <cstring>
#include <random>

#include "tests/layer/pipelines.h"

namespace vkgraft::test {
namespace {

constexpr auto kAll = VK_SHADER_STAGE_ALL;
constexpr auto kComputePoint = VK_PIPELINE_BIND_POINT_COMPUTE;
constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr auto kDynamic = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
constexpr auto kInline = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
constexpr auto kMutable = VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
constexpr auto kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr auto kImage = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
constexpr auto kInBuffer = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
constexpr auto kPushed = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT;

VkWriteDescriptorSet buffer_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                  const VkDescriptorBufferInfo& buffer) {
  return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, nullptr, &buffer};
}

TEST(Descriptors, OffsetsAreTheDriversInRandomLayouts) {
  const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_SAMPLER,
                                    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                    kImage,
                                    VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                    VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                    kUniform,
                                    kStorage,
                                    kInline,
                                    kMutable};
  const VkDescriptorType choices[] = {kStorage, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kImage};
  Context context({.variables = stand_in("tell-offsets")});
  Compute compute(context, 0);
  compute.info.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    std::vector<VkDescriptorSetLayoutBinding> bindings = {{0, kStorage, 1, kAll}};
    std::vector<VkMutableDescriptorTypeListEXT> lists(1);
    for (uint32_t more = random() % 7; more > 0; --more) {
      const VkDescriptorType type = types[random() % std::size(types)];
      const auto small = [&] { return static_cast<uint32_t>(random() % 3); };
      bindings.push_back(
          {bindings.back().binding + 1 + small(), type, type == kInline ? 4 + 20 * small() : 1 + small(), kAll});
      lists.push_back({type == kMutable ? 1 + small() : 0, choices});
    }
    const VkMutableDescriptorTypeCreateInfoEXT mutables{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT,
                                                        nullptr, static_cast<uint32_t>(lists.size()), lists.data()};
    VkDescriptorSetLayout set = context.set_layout(bindings, kInBuffer, &mutables);
    std::string expected = "offsets";
    for (const VkDescriptorSetLayoutBinding& binding : bindings) {
      VkDeviceSize offset = 0;
      vkGetDescriptorSetLayoutBindingOffsetEXT(context.device, set, binding.binding, &offset);
      expected += " " + std::to_string(offset);
    }
    compute.info.layout = context.layout({set});
    context.pipeline(compute.info);
    EXPECT_EQ(context.last().fallback, expected);
  }
}

// gather.comp reads bindings 1 and 4 of set 1, here of two given types among others, and a push constant.
void expect_gathered(VkDescriptorType first, VkDescriptorType second, VkDescriptorSetLayoutCreateFlags flags = 0) {
  Context context;
  const Buffer out = context.buffer(), in = context.buffer();
  for (uint32_t i = 0; i < 1024; ++i) in.words[i] = 1000 + i;
  const auto count = [](VkDescriptorType type) -> uint32_t { return type == kInline ? 4 : 1; };
  const VkDescriptorType choices[] = {kImage, kUniform};
  const VkMutableDescriptorTypeListEXT lists[] = {{}, {first == kMutable ? 2U : 0U, choices}, {}, {}};
  const VkMutableDescriptorTypeCreateInfoEXT mutables{VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT,
                                                      nullptr, 4, lists};
  VkDescriptorSetLayout outputs = context.set_layout({{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, kAll}});
  VkDescriptorSetLayout inputs = context.set_layout(
      {{0, kStorage, 3, kAll}, {1, first, count(first), kAll}, {2, kImage, 2, kAll}, {4, second, count(second), kAll}},
      flags, &mutables);
  Compute compute(context, 0, shader("gather.comp"));
  compute.info.layout = context.layout({outputs, inputs});
  VkPipeline pipeline = context.pipeline(compute.info);
  EXPECT_TRUE(is_ours(context.last()));

  const VkDescriptorSet sets[] = {context.set(outputs), flags ? VK_NULL_HANDLE : context.set(inputs)};
  const VkDescriptorBufferInfo ranges[] = {{out.handle, 0, 16}, {in.handle, 64, 16}, {in.handle, 128, 16}};
  const VkWriteDescriptorSetInlineUniformBlock bytes{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                                                     nullptr, 4, &in.words[32]};
  VkWriteDescriptorSet writes[] = {buffer_write(sets[0], 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, ranges[0]),
                                   buffer_write(sets[1], 1, first == kMutable ? kUniform : first, ranges[1]),
                                   buffer_write(sets[1], 4, second, ranges[2])};
  if (second == kInline) writes[2] = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &bytes, sets[1], 4, 0, 4, kInline};
  vkUpdateDescriptorSets(context.device, flags ? 1 : 3, writes, 0, nullptr);
  const uint32_t offsets[] = {0, 0, 0};
  const uint32_t pushed = 77;
  context.submit([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kComputePoint, pipeline);
    vkCmdBindDescriptorSets(commands, kComputePoint, compute.info.layout, 0, flags ? 1 : 2, sets,
                            1 + (first == kDynamic) + (second == kDynamic), offsets);
    if (flags) vkCmdPushDescriptorSetKHR(commands, kComputePoint, compute.info.layout, 1, 2, writes + 1);
    vkCmdPushConstants(commands, compute.info.layout, kAll, 0, sizeof pushed, &pushed);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(Words(out.words, out.words + 3), (Words{1016, 1032, 77}));
}

TEST(Descriptors, Plain) { expect_gathered(kUniform, kUniform); }
TEST(Descriptors, Dynamic) { expect_gathered(kDynamic, kDynamic); }
TEST(Descriptors, MutableAndInline) { expect_gathered(kMutable, kInline); }
TEST(Descriptors, Pushed) { expect_gathered(kUniform, kUniform, kPushed); }

// border.comp samples outside a black picture, where only this sampler gives white.
struct Border {
  explicit Border(const Setup& setup = {}) : context(setup) {}

  VkPipeline create(VkDescriptorSetLayoutCreateFlags resource_flags, VkDescriptorSetLayoutCreateFlags sampler_flags) {
    constexpr auto kClamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    VkSampler white = context.make(vkCreateSampler, vkDestroySampler,
                                   {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                    .addressModeU = kClamp,
                                    .addressModeV = kClamp,
                                    .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE});
    resources = context.set_layout({{0, kStorage, 1, kAll}, {1, kImage, 1, kAll}}, resource_flags);
    samplers = context.set_layout({{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, kAll, &white}}, sampler_flags);
    Compute compute(context, 0, shader("border.comp"));
    compute.info.layout = layout = context.layout({resources, samplers});
    compute.info.flags = resource_flags ? VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0;
    return context.pipeline(compute.info);
  }

  Context context;
  Buffer out = context.buffer();
  VkDescriptorImageInfo picture{VK_NULL_HANDLE, context.picture().view, VK_IMAGE_LAYOUT_GENERAL};
  VkDescriptorSetLayout resources = VK_NULL_HANDLE;
  VkDescriptorSetLayout samplers = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
};

TEST(Descriptors, AnImmutableSamplerThatIsNeverWritten) {
  Border border;
  Context& context = border.context;
  VkPipeline pipeline = border.create(0, 0);
  EXPECT_TRUE(is_ours(context.last()));
  const VkDescriptorSet sets[] = {context.set(border.resources), context.set(border.samplers)};
  const VkDescriptorBufferInfo range{border.out.handle, 0, 16};
  const VkWriteDescriptorSet writes[] = {
      buffer_write(sets[0], 0, kStorage, range),
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, sets[0], 1, 0, 1, kImage, &border.picture}};
  vkUpdateDescriptorSets(context.device, 2, writes, 0, nullptr);
  context.submit([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kComputePoint, pipeline);
    vkCmdBindDescriptorSets(commands, kComputePoint, border.layout, 0, 2, sets, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(border.out.words[0], 0xffffffff);
}

TEST(Descriptors, ADescriptorBufferAndAnEmbeddedSampler) {
  Border border;
  Context& context = border.context;
  VkPipeline pipeline =
      border.create(kInBuffer, kInBuffer | VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT);
  EXPECT_TRUE(is_ours(context.last()));
  const Buffer descriptors = context.buffer();
  const auto write = [&](uint32_t binding, VkDescriptorType type, VkDescriptorDataEXT data, size_t size) {
    VkDeviceSize offset = 0;
    vkGetDescriptorSetLayoutBindingOffsetEXT(context.device, border.resources, binding, &offset);
    const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, type, data};
    vkGetDescriptorEXT(context.device, &info, size, descriptors.words + offset / 4);
  };
  const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr, border.out.address,
                                         16};
  write(0, kStorage, {.pStorageBuffer = &range}, 16);
  write(1, kImage, {.pSampledImage = &border.picture}, 64);
  context.submit([&](VkCommandBuffer commands) {
    const VkDescriptorBufferBindingInfoEXT binding{VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                   descriptors.address,
                                                   VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT};
    const uint32_t index = 0;
    const VkDeviceSize offset = 0;
    vkCmdBindPipeline(commands, kComputePoint, pipeline);
    vkCmdBindDescriptorBuffersEXT(commands, 1, &binding);
    vkCmdSetDescriptorBufferOffsetsEXT(commands, kComputePoint, border.layout, 0, 1, &index, &offset);
    vkCmdBindDescriptorBufferEmbeddedSamplersEXT(commands, kComputePoint, border.layout, 1);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(border.out.words[0], 0xffffffff);
}

TEST(Descriptors, ASamplerAloneInAPushSetNeedsDescriptorBuffers) {
  Border border({.api_version = VK_API_VERSION_1_2, .more_extensions = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}});
  EXPECT_NE(border.create(0, kPushed), nullptr);
  EXPECT_TRUE(fell_back(border.context.last(), "an immutable sampler alone in a push set"));
}

TEST(Descriptors, ImmutableSamplersCountInTheHashByTheirSettings) {
  Context context;
  Compute compute(context, 0);
  for (const VkFilter filter : {VK_FILTER_NEAREST, VK_FILTER_NEAREST, VK_FILTER_LINEAR}) {
    VkSampler sampler =
        context.make(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, filter});
    compute.info.layout = context.layout(
        {context.set_layout({{0, kStorage, 1, kAll}, {1, VK_DESCRIPTOR_TYPE_SAMPLER, 1, kAll, &sampler}})});
    context.pipeline(compute.info);
  }
  EXPECT_EQ(context.records[0].hash, context.records[1].hash);
  EXPECT_NE(context.records[0].hash, context.records[2].hash);
}

TEST(Descriptors, YcbcrConversionGoesToTheDriver) {
  Context context;
  const VkSamplerYcbcrConversionInfo conversion{
      VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
      context.make(
          vkCreateSamplerYcbcrConversion, vkDestroySamplerYcbcrConversion,
          {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO, nullptr, VK_FORMAT_G8_B8R8_2PLANE_420_UNORM})};
  constexpr auto kClamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  VkSampler sampler = context.make(vkCreateSampler, vkDestroySampler,
                                   {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                    .pNext = &conversion,
                                    .addressModeU = kClamp,
                                    .addressModeV = kClamp,
                                    .addressModeW = kClamp});
  Compute compute(context, 0);
  compute.info.layout = context.layout({context.set_layout(
      {{0, kStorage, 1, kAll}, {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, kAll, &sampler}})});
  context.pipeline(compute.info);
  EXPECT_TRUE(fell_back(context.last(), "YCbCr"));
}

}  // namespace
}  // namespace vkgraft::test
