#include "tools/foz/archive.h"

#include <sys/resource.h>

#include <cstring>

#include "tests/tools/fixtures.h"
#include "tools/foz/records.h"
#include "tools/foz/shader_module.h"
#include "tools/json/json.h"
#include "tools/system/error.h"

namespace vkgraft::test {
namespace {

using namespace tools;
using namespace tools::foz;

constexpr Key kFirst{Tag::sampler, 0xabc};
constexpr Key kSecond{Tag::compute_pipeline, 0xfedcba9876543210};

std::string error_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string two_entries() {
  ArchiveWriter writer;
  writer.add(kFirst, "first");
  writer.add(kSecond, "second");
  return writer.bytes();
}

// Gives each object its hash as its handle.
struct HashResolver : Resolver {
  void* resolve(Key key) override { return reinterpret_cast<void*>(key.hash); }
  VkSamplerYcbcrConversion create(const VkSamplerYcbcrConversionCreateInfo& /*info*/) override { return {}; }
};

using ArchiveTest = ToolTest;

TEST_F(ArchiveTest, KeepsTheWholeEntriesWhereverTheFileIsCut) {
  const std::string bytes = two_entries();
  const size_t header_end = ArchiveWriter().bytes().size();
  const size_t first_end = bytes.find("first") + 5;
  for (size_t size = header_end; size <= bytes.size(); ++size) {
    const Archive archive(folder_.write("cut.foz", bytes.substr(0, size)));
    EXPECT_EQ(archive.keys().size(), (size >= first_end) + (size == bytes.size())) << size;
    EXPECT_EQ(archive.damage().empty(), size == header_end || size == first_end || size == bytes.size()) << size;
    if (size < first_end) continue;
    EXPECT_EQ(archive.read(kFirst), "first");
  }
}

TEST_F(ArchiveTest, NamesTheFileAndWhyItIsNoArchive) {
  std::string newer = two_entries();
  newer[15] = 7;
  for (const auto& [bytes, cause] : {std::pair<std::string, const char*>{"", "the file is empty"},
                                     {"a text of more than sixteen bytes", "FOSSILIZEDB header"},
                                     {newer, "version 7"}}) {
    const std::string path = folder_.write("bad.foz", bytes);
    const std::string error = error_of([&] { return Archive(path).keys().size(); });
    EXPECT_TRUE(contains(error, path));
    EXPECT_TRUE(contains(error, cause));
  }
}

TEST_F(ArchiveTest, ADamagedEntrySparesTheOthers) {
  std::string bytes = two_entries();
  bytes[bytes.find("first")] ^= 1;
  const Archive archive(folder_.write("flipped.foz", bytes));
  EXPECT_TRUE(contains(error_of([&] { archive.read(kFirst); }), "sampler 0000000000000abc is damaged"));
  EXPECT_EQ(archive.read(kSecond), "second");
}

TEST_F(ArchiveTest, EntriesBeyondTheLimitsAreRefusedUnderCapsOnMemoryAndTime) {
  const auto archive_of = [&](const char* name, const std::string& payload, uint32_t claimed_size = 0) {
    ArchiveWriter writer;
    writer.add({std::string_view(name) == "module.foz" ? Tag::shader_module : Tag::sampler, 1}, payload);
    std::string bytes = writer.bytes();
    const uint32_t deflated[] = {2, 0, claimed_size};  // The flags, checksum and size.
    if (claimed_size != 0)
      std::memcpy(&bytes[bytes.size() - payload.size() - sizeof deflated], deflated, sizeof deflated);
    return folder_.write(name, bytes);
  };
  const auto read_under_caps = [](const std::string& path) {
    const rlimit memory{128 << 20, 128 << 20};
    const rlimit seconds{5, 5};
    setrlimit(RLIMIT_DATA, &memory);
    setrlimit(RLIMIT_CPU, &seconds);
    HashResolver resolver;
    const Archive archive(path);
    const Key key = archive.keys().at(0);
    const auto read = [&] {
      key.tag == Tag::sampler ? void(read_object(archive, key, resolver)) : void(read_shader_module(archive, key.hash));
    };
    std::fputs(error_of(read).c_str(), stderr);
    std::_Exit(0);
  };
  const std::pair<std::string, const char*> cases[] = {
      {archive_of("huge.foz", "x", UINT32_MAX), "more than 256 MiB"},
      {archive_of("hollow.foz", "x", 255 << 20), "does not inflate"},
      {archive_of("long.foz", std::string(17 << 20, '[')), "more than 16 MiB"},
      {archive_of("module.foz", std::string(17 << 20, '[')), "more than 16 MiB"},
      {archive_of("deep.foz", std::string(99999, '[') + std::string(99999, ']')), "too deep"}};
  for (const auto& [path, cause] : cases) EXPECT_EXIT(read_under_caps(path), testing::ExitedWithCode(0), cause);
}

TEST_F(ArchiveTest, TheFirstOfRepeatedEntriesWins) {
  ArchiveWriter writer;
  writer.add(kFirst, "one");
  writer.add(kFirst, "two");
  const Archive archive(folder_.write("twice.foz", writer.bytes()));
  EXPECT_EQ(archive.keys().size(), 1U);
  EXPECT_EQ(archive.read(kFirst), "one");
}

TEST_F(ArchiveTest, ReadsModulesInBothEncodings) {
  const std::vector<uint32_t> words = {0, 127, 128, 0x07230203, 0xffffffff};
  ArchiveWriter writer;
  write_shader_module(writer, 1, words);
  writer.add({Tag::shader_module, 2}, R"({"shaderModules":{"0000000000000002":{"codeSize":4,"code":"AwIjBw=="}}})");
  const Archive archive(folder_.write("modules.foz", writer.bytes()));
  EXPECT_EQ(read_shader_module(archive, 1), words);
  EXPECT_EQ(read_shader_module(archive, 2), std::vector<uint32_t>{0x07230203});
}

TEST_F(ArchiveTest, DecodesAPipelineWithItsChains) {
  ArchiveWriter writer;
  writer.add({Tag::graphics_pipeline, 1}, R"({"graphicsPipelines":{"0000000000000001":{"flags":4,
    "layout":"0000000000000002","basePipelineHandle":"0000000000000009",
    "pNext":[{"sType":1000470005,"flags":68719478784},{"sType":1000290000,"libraries":["0000000000000003"]}],
    "viewportState":{"viewportCount":2,"scissorCount":1,"scissors":[{"x":-3,"y":4,"width":5,"height":6}]},
    "stages":[{"stage":16,"module":"0000000000000004","name":"start",
      "specializationInfo":{"data":"KgAAAA==","mapEntries":[{"constantID":7,"offset":0,"size":4}]}}]}}})");
  writer.add({Tag::compute_pipeline, 2}, R"({"computePipelines":{"0000000000000002":{"pNext":[{"sType":77}]}}})");
  const Archive archive(folder_.write("pipeline.foz", writer.bytes()));
  HashResolver resolver;
  const Record record = read_pipeline(archive, {Tag::graphics_pipeline, 1}, resolver);
  const auto& info = record.as<VkGraphicsPipelineCreateInfo>();
  EXPECT_EQ(info.flags, 0U) << "it is no derivative without its base";
  EXPECT_EQ(info.layout, reinterpret_cast<VkPipelineLayout>(2));
  const auto* flags = static_cast<const VkPipelineCreateFlags2CreateInfo*>(info.pNext);
  EXPECT_EQ(flags->flags, 68719478784U);
  EXPECT_EQ(static_cast<const VkPipelineLibraryCreateInfoKHR*>(flags->pNext)->pLibraries[0],
            reinterpret_cast<VkPipeline>(3));
  EXPECT_EQ(info.pViewportState->viewportCount, 2U);
  EXPECT_EQ(info.pViewportState->pViewports, nullptr);
  EXPECT_EQ(info.pViewportState->pScissors->offset.x, -3);
  EXPECT_EQ(info.pViewportState->pScissors->extent.height, 6U);
  EXPECT_STREQ(info.pStages->pName, "start");
  EXPECT_EQ(*static_cast<const uint32_t*>(info.pStages->pSpecializationInfo->pData), 42U);
  EXPECT_THROW(read_pipeline(archive, {Tag::compute_pipeline, 2}, resolver), Unavailable);
}

TEST_F(ArchiveTest, AListThatIsShorterThanItsCountNeverReachesTheDriver) {
  const auto error_in = [&](Tag tag, const std::string& table, const std::string& members) {
    ArchiveWriter writer;
    writer.add({tag, 1}, "{\"" + table + R"(":{"0000000000000001":{)" + members + "}}}");
    const Archive archive(folder_.write("short.foz", writer.bytes()));
    HashResolver resolver;
    return error_of([&] {
      (tag == Tag::graphics_pipeline ? read_pipeline : read_object)(archive, {tag, 1}, resolver);
    });
  };
  for (const char* state :
       {R"("viewportState":{"viewportCount":2,"viewports":[{}]})",
        R"("viewportState":{"scissorCount":2,"scissors":[{}]})",
        R"("multisampleState":{"rasterizationSamples":64,"sampleMask":[1]})",
        R"("pNext":[{"sType":1000099001,"discardRectangleCount":2,"discardRectangles":[{}]}])",
        R"("pNext":[{"sType":1000381001,"attachmentCount":2,"colorWriteEnables":[1]}])",
        R"("pNext":[{"sType":1000232001,"colorAttachmentCount":2,"colorAttachmentLocations":[0]}])"}) {
    EXPECT_TRUE(contains(error_in(Tag::graphics_pipeline, "graphicsPipelines", state), "fewer than the 2 items"));
  }
  const char* subpass = R"("subpasses":[{"colorAttachments":[{},{}],"resolveAttachments":[{}]}])";
  EXPECT_TRUE(contains(error_in(Tag::render_pass, "renderPasses", subpass), "fewer than the 2 items"));
}

TEST_F(ArchiveTest, GivesEachPipelineToItsApplication) {
  ArchiveWriter writer;
  writer.add({Tag::compute_pipeline, 5}, "");
  writer.add({Tag::compute_pipeline, 6}, "");
  writer.add({Tag::application, 1}, "{}");
  writer.add({Tag::application, 2}, R"({"applicationInfo":{"engineName":"DXVK","apiVersion":4210688},
    "physicalDeviceFeatures":{"robustBufferAccess":1,"pNext":[{"sType":77},{"sType":1000286000,"nullDescriptor":1}]}})");
  writer.add({Tag::application_link, 9},
             R"({"link":{"application":"0000000000000002","tag":7,"hash":"0000000000000005"}})");
  const Archive archive(folder_.write("two.foz", writer.bytes()));
  const auto groups = pipelines_by_application(archive);
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].pipelines.at(0).hash, 6U);
  EXPECT_EQ(groups[1].pipelines.at(0).hash, 5U);
  const Application application = read_application(archive, groups[1].application);
  EXPECT_STREQ(application.info.as<VkApplicationInfo>().pEngineName, "DXVK");
  EXPECT_EQ(application.info.as<VkApplicationInfo>().apiVersion, VK_API_VERSION_1_4);
  const auto& features = application.features.as<VkPhysicalDeviceFeatures2>();
  EXPECT_TRUE(features.features.robustBufferAccess);
  EXPECT_TRUE(static_cast<const VkPhysicalDeviceRobustness2FeaturesEXT*>(features.pNext)->nullDescriptor);
}

TEST(JsonString, StaysText) {
  JsonDocument document;
  EXPECT_EQ(document.parse(json_string("a\"b\\c\n\xc3\xa9")).text(), "a\"b\\c\n\xc3\xa9");
  EXPECT_EQ(document.parse(json_string("\xe9")).text(), "\xc3\xa9");
}

}  // namespace
}  // namespace vkgraft::test
