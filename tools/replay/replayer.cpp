#include "tools/replay/replayer.h"

#include "store/log_reader.h"
#include "tools/foz/shader_module.h"
#include "tools/reflect/validate.h"
#include "tools/system/clock.h"
#include "tools/system/error.h"

namespace vkgraft::tools {
namespace {

using foz::Tag;

constexpr unsigned kDeepestLibrary = 8;
// A large game has gigabytes of modules. Those beyond this much are made again for each pipeline.
constexpr size_t kKeptModuleBytes = size_t{256} << 20;

// Calls one of Vulkan's create functions for `object`, and charges the time to `pipeline`.
template <class Handle, class Function, class... Arguments>
void create(Object& object, Object& pipeline, const char* name, Function function, Arguments... arguments) {
  if (!function) throw Unavailable(std::string("the device has no ") + name);
  Handle handle = VK_NULL_HANDLE;
  const uint64_t wall = wall_ns();
  const uint64_t cpu = thread_cpu_ns();
  const VkResult result = function(object.device, arguments..., nullptr, &handle);
  pipeline.cpu_ns += thread_cpu_ns() - cpu;
  pipeline.wall_ns += wall_ns() - wall;
  check(result, name);
  object.handle = handle;
}

const Object* find_part(const Object& object, const void* handle) {
  for (const auto& part : object.parts) {
    if (const Object* found = part->handle == handle ? part.get() : find_part(*part, handle)) return found;
  }
  return nullptr;
}

// Gets the layer's record of the pipeline that this thread creates during the scope.
class Observation {
 public:
  Observation(const Device& device, const std::string& archive, foz::Hash hash)
      : observe_(device.observe()), archive_(file_name(archive)), observer_{archive_.c_str(), hash, keep, this} {
    if (observe_) observe_(&observer_);
  }
  ~Observation() {
    if (observe_) observe_(nullptr);
  }
  Observation(const Observation&) = delete;
  Observation& operator=(const Observation&) = delete;

  std::optional<store::PipelineRecord> record() const {
    store::Log log = store::parse_log(line_);
    if (log.pipelines.empty()) return std::nullopt;
    return std::move(log.pipelines.front());
  }

 private:
  static void keep(void* self, const char* line) { static_cast<Observation*>(self)->line_ = line; }

  store::ObserveFunction observe_;
  std::string archive_;
  store::Observer observer_;
  std::string line_;
};

}  // namespace

Object::~Object() {
  if (handle) {
    switch (key.tag) {
      case Tag::sampler: vkDestroySampler(device, static_cast<VkSampler>(handle), nullptr); break;
      case Tag::set_layout:
        vkDestroyDescriptorSetLayout(device, static_cast<VkDescriptorSetLayout>(handle), nullptr);
        break;
      case Tag::pipeline_layout: vkDestroyPipelineLayout(device, static_cast<VkPipelineLayout>(handle), nullptr); break;
      case Tag::shader_module: vkDestroyShaderModule(device, static_cast<VkShaderModule>(handle), nullptr); break;
      case Tag::render_pass: vkDestroyRenderPass(device, static_cast<VkRenderPass>(handle), nullptr); break;
      default: vkDestroyPipeline(device, static_cast<VkPipeline>(handle), nullptr); break;
    }
  }
  for (VkSamplerYcbcrConversion conversion : conversions)
    vkDestroySamplerYcbcrConversionKHR(device, conversion, nullptr);
}

const Object& Object::find(const void* named) const {
  const Object* found = find_part(*this, named);
  if (!found) throw Error(foz::to_string(key) + " lacks an object that it needs");
  return *found;
}

// Creates what one object's record names.
class Replayer::Parts : public foz::Resolver {
 public:
  Parts(Replayer& replayer, Object& object, Object& pipeline, unsigned depth)
      : replayer_(replayer), object_(object), pipeline_(pipeline), depth_(depth) {}

  void* resolve(foz::Key key) override {
    object_.parts.push_back(key.is_pipeline() ? library(key.hash) : replayer_.part(key, pipeline_));
    return object_.parts.back()->handle;
  }

  VkSamplerYcbcrConversion create(const VkSamplerYcbcrConversionCreateInfo& info) override {
    VkSamplerYcbcrConversion conversion = VK_NULL_HANDLE;
    check(vkCreateSamplerYcbcrConversionKHR(object_.device, &info, nullptr, &conversion),
          "vkCreateSamplerYcbcrConversion");
    object_.conversions.push_back(conversion);
    return conversion;
  }

 private:
  std::shared_ptr<const Object> library(foz::Hash hash) {
    if (depth_ == kDeepestLibrary) throw Error("its libraries name each other in a circle");
    std::shared_ptr<const Object> library = replayer_.pipeline({pipeline_.key.tag, hash}, depth_ + 1);
    if (!(pipeline_flags(*library) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR)) {
      throw Error("it links " + foz::to_string(library->key) + ", which is no library");
    }
    return library;
  }

  Replayer& replayer_;
  Object& object_;
  Object& pipeline_;
  unsigned depth_;
};

Replayer::Slot& Replayer::slot(foz::Key key) {
  const std::lock_guard lock(mutex_);
  return slots_[key];
}

std::shared_ptr<const Object> Replayer::pipeline(foz::Key key, unsigned depth) {
  Slot& kept = slot(key);
  if (const std::lock_guard lock(kept.mutex); kept.object) return kept.object;
  // The slot is not held while its libraries are made, so that a circle of them cannot deadlock.
  const auto object = std::make_shared<Object>(device_.handle(), key);
  Parts parts(*this, *object, *object, depth);
  object->record = foz::read_pipeline(archive_, key, parts);

  if (!(pipeline_flags(*object) & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR)) {
    create_pipeline(*object);
    return object;
  }
  const std::lock_guard lock(kept.mutex);
  if (kept.object) return kept.object;
  create_pipeline(*object);
  return kept.object = object;
}

std::shared_ptr<const Object> Replayer::part(foz::Key key, Object& pipeline) {
  Slot& kept = slot(key);
  const std::lock_guard lock(kept.mutex);
  if (kept.object) return kept.object;
  const auto object = std::make_shared<Object>(device_.handle(), key);
  if (key.tag == Tag::shader_module) {
    create_module(*object, pipeline);
    const size_t bytes = object->code.size() * sizeof(uint32_t);
    if (!edits_.keep_code) object->code = std::vector<uint32_t>();
    const std::lock_guard total_lock(mutex_);
    if (kept_module_bytes_ + bytes > kKeptModuleBytes) return object;
    kept_module_bytes_ += bytes;
  } else {
    Parts parts(*this, *object, pipeline, 0);
    object->record = foz::read_object(archive_, key, parts);
    if (key.tag == Tag::render_pass && edits_.render_pass) edits_.render_pass(object->record);
    create_part(*object, pipeline);
  }
  return kept.object = object;
}

void Replayer::create_module(Object& module, Object& pipeline) const {
  module.code = foz::read_shader_module(archive_, module.key.hash);
  if (const std::string fault = check_spirv_framing(module.code); !fault.empty()) {
    throw Error(foz::to_string(module.key) + " is not valid SPIR-V: " + fault);
  }
  std::vector<uint32_t> edited;
  if (edits_.module) edits_.module(edited = module.code);
  const std::vector<uint32_t>& code = edits_.module ? edited : module.code;
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size() * sizeof(uint32_t),
                                      .pCode = code.data()};
  create<VkShaderModule>(module, pipeline, "vkCreateShaderModule", vkCreateShaderModule, &info);
}

void Replayer::create_part(Object& part, Object& pipeline) const {
  const foz::Record& record = part.record;
  switch (record.type()) {
    case VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO:
      return create<VkSampler>(part, pipeline, "vkCreateSampler", vkCreateSampler, &record.as<VkSamplerCreateInfo>());
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
      return create<VkDescriptorSetLayout>(part, pipeline, "vkCreateDescriptorSetLayout", vkCreateDescriptorSetLayout,
                                           &record.as<VkDescriptorSetLayoutCreateInfo>());
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO:
      return create<VkPipelineLayout>(part, pipeline, "vkCreatePipelineLayout", vkCreatePipelineLayout,
                                      &record.as<VkPipelineLayoutCreateInfo>());
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO:
      return create<VkRenderPass>(part, pipeline, "vkCreateRenderPass", vkCreateRenderPass,
                                  &record.as<VkRenderPassCreateInfo>());
    default:
      return create<VkRenderPass>(part, pipeline, "vkCreateRenderPass2", vkCreateRenderPass2KHR,
                                  &record.as<VkRenderPassCreateInfo2>());
  }
}

void Replayer::create_pipeline(Object& pipeline) const {
  const Observation observation(device_, archive_.path(), pipeline.key.hash);
  const foz::Record& record = pipeline.record;
  if (pipeline.key.tag == Tag::compute_pipeline) {
    create<VkPipeline>(pipeline, pipeline, "vkCreateComputePipelines", vkCreateComputePipelines, nullptr, 1,
                       &record.as<VkComputePipelineCreateInfo>());
  } else if (pipeline.key.tag == Tag::graphics_pipeline) {
    if (edits_.graphics_pipeline) edits_.graphics_pipeline(record.as<VkGraphicsPipelineCreateInfo>());
    create<VkPipeline>(pipeline, pipeline, "vkCreateGraphicsPipelines", vkCreateGraphicsPipelines, nullptr, 1,
                       &record.as<VkGraphicsPipelineCreateInfo>());
  } else {
    // The loader has the function whenever any device of the machine does.
    const bool supported = vkGetDeviceProcAddr(device_.handle(), "vkCreateRayTracingPipelinesKHR");
    create<VkPipeline>(pipeline, pipeline, "vkCreateRayTracingPipelinesKHR",
                       supported ? vkCreateRayTracingPipelinesKHR : nullptr, nullptr, nullptr, 1,
                       &record.as<VkRayTracingPipelineCreateInfoKHR>());
  }
  pipeline.logged = observation.record();
}

VkPipelineCreateFlags2 pipeline_flags(const Object& pipeline) {
  // The three kinds of create info begin alike.
  const auto& info = pipeline.record.as<VkComputePipelineCreateInfo>();
  const auto* wide = find_in_chain<VkPipelineCreateFlags2CreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
  return wide ? wide->flags : info.flags;
}

std::string find_invalid_module(const foz::Archive& archive, foz::Key pipeline) {
  struct Validator : foz::Resolver {
    const foz::Archive& archive;
    std::string fault;

    explicit Validator(const foz::Archive& source) : archive(source) {}
    VkSamplerYcbcrConversion create(const VkSamplerYcbcrConversionCreateInfo& /*info*/) override { return {}; }
    void* resolve(foz::Key key) override {
      if (key.tag != Tag::shader_module || !fault.empty()) return this;
      const std::string cause = validate_spirv(foz::read_shader_module(archive, key.hash));
      if (!cause.empty()) fault = foz::to_string(key) + " is not valid SPIR-V: " + cause;
      return this;
    }
  } validator(archive);
  try {
    foz::read_pipeline(archive, pipeline, validator);
  } catch (const Error& error) {
    return error.what();
  }
  return validator.fault;
}

}  // namespace vkgraft::tools
