#include <cstring>

#include "tests/fuzz/readers.h"
#include "tools/foz/records.h"
#include "tools/foz/shader_module.h"
#include "tools/system/error.h"

// After volk, which has to be the one that includes Vulkan's header.
#include <vulkan/utility/vk_safe_struct.hpp>

namespace vkgraft::fuzz {
namespace {

using namespace tools::foz;

class AnyObject : public Resolver {
 public:
  void* resolve(Key) override { return this; }
  VkSamplerYcbcrConversion create(const VkSamplerYcbcrConversionCreateInfo&) override { return nullptr; }
};

template <typename Action>
bool succeeds(Action action) {
  try {
    action();
    return true;
  } catch (const tools::Error&) {
    return false;
  }
}

template <typename Copy>
void copy_as(const Record& record, auto... options) {
  const Copy whole(&record.as<std::remove_pointer_t<decltype(Copy().ptr())>>(), options...);
}

// A deep copy follows each pointer as far as its count says, as a driver would.
void copy_deeply(const Record& record) {
  switch (record.type()) {
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
      return copy_as<vku::safe_VkDescriptorSetLayoutCreateInfo>(record);
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO: return copy_as<vku::safe_VkPipelineLayoutCreateInfo>(record);
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO: return copy_as<vku::safe_VkRenderPassCreateInfo>(record);
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2: return copy_as<vku::safe_VkRenderPassCreateInfo2>(record);
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO: return copy_as<vku::safe_VkComputePipelineCreateInfo>(record);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
      return copy_as<vku::safe_VkGraphicsPipelineCreateInfo>(record, true, true);
    default: return;
  }
}

void read_entry(const Archive& archive, Key key) {
  AnyObject resolver;
  switch (key.tag) {
    case Tag::application: read_application(archive, key.hash); break;
    case Tag::shader_module: read_shader_module(archive, key.hash); break;
    case Tag::sampler:
    case Tag::set_layout:
    case Tag::pipeline_layout:
    case Tag::render_pass: copy_deeply(read_object(archive, key, resolver)); break;
    case Tag::graphics_pipeline:
    case Tag::ray_tracing_pipeline:
    case Tag::compute_pipeline: copy_deeply(read_pipeline(archive, key, resolver)); break;
    default: archive.read(key);
  }
}

size_t read_archive(std::string_view bytes) {
  static const tools::TempDir folder;
  size_t count = 0;
  succeeds([&] {
    const Archive archive(folder.write("input.foz", bytes));
    for (const Key key : archive.keys()) count += succeeds([&] { read_entry(archive, key); });
    pipelines_by_application(archive);
  });
  return count;
}

// Mostly changes the first entry's payload, and then mends its sizes and takes its checksum away.
void mutate_archive(std::string& bytes, Mutator& mutator) {
  struct {
    char file_header_and_key[16 + 40];
    uint32_t stored_size, flags, checksum, size;
  } head{};
  bytes.copy(reinterpret_cast<char*>(&head), sizeof head);
  if (bytes.size() < sizeof head + head.stored_size || mutator.one_in(6)) return mutator.change_bytes(bytes);
  std::string payload = bytes.substr(sizeof head, head.stored_size);
  mutator.change_json(payload);
  bytes.replace(sizeof head, head.stored_size, payload);
  if (head.size == head.stored_size) head.size = payload.size();
  head.stored_size = payload.size();
  head.checksum = 0;
  std::memcpy(bytes.data(), &head, sizeof head);
}

}  // namespace

const Reader kArchive = {read_archive, mutate_archive};

}  // namespace vkgraft::fuzz
