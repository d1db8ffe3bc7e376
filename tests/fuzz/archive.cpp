#include "tests/fuzz/readers.h"
#include "tools/foz/records.h"
#include "tools/foz/shader_module.h"
#include "tools/system/error.h"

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

void read_entry(const Archive& archive, Key key) {
  AnyObject resolver;
  switch (key.tag) {
    case Tag::application: read_application(archive, key.hash); break;
    case Tag::shader_module: read_shader_module(archive, key.hash); break;
    case Tag::sampler:
    case Tag::set_layout:
    case Tag::pipeline_layout:
    case Tag::render_pass: read_object(archive, key, resolver); break;
    case Tag::graphics_pipeline:
    case Tag::compute_pipeline: read_pipeline(archive, key, resolver); break;
    default: archive.read(key);
  }
}

}  // namespace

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

}  // namespace vkgraft::fuzz
