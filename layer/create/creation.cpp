#include "layer/create/creation.h"

#include <algorithm>
#include <utility>

#include "layer/create/exported.h"
#include "layer/create/links.h"
#include "layer/create/replacement.h"
#include "layer/create/report.h"
#include "layer/create/shaders.h"
#include "layer/driver/binaries.h"
#include "layer/driver/executables.h"
#include "layer/status_file.h"

namespace vkgraft::layer {
namespace {

constexpr VkPipelineCreateFlags2 kLibrary = VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
constexpr VkPipelineCreateFlags2 kNoCompiling = VK_PIPELINE_CREATE_2_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
constexpr VkPipelineCreateFlags2 kWantsText = VK_PIPELINE_CREATE_2_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;

// Keeps what later calls will need to know. It takes the request's contents.
void keep(Device& device, Request& request, KeptPipeline kept, VkPipeline pipeline) {
  const bool is_library = request.flags & kLibrary;
  const bool answers_for_text = (request.flags & kWantsText) && kept.import != Import::none;
  if (!is_library && !answers_for_text && !kept.own_parts) return;
  if (!answers_for_text) kept.imported_binaries.clear();
  kept.handle = pipeline;
  if (is_library) kept.contents = std::move(request.contents);
  if (is_library && kept.import == Import::direct) kept.wrapper = std::make_unique<Wrapper>();
  if (!(request.flags & kRetain)) {
    for (Stage& stage : kept.contents.stages) stage.module = nullptr;
  }
  device.pipelines.insert(pipeline, std::make_shared<KeptPipeline>(std::move(kept)));
}

const Side& follow_rules(const Device& device, const Side& side, const Request& request) {
  if (side.ruled.empty() || request.compiled_stages() == 0) return side;
  std::vector<std::string_view> stages;
  for (const Stage& stage : request.contents.stages) {
    if (request.compiles(stage)) stages.push_back(stage_name(stage.bit));
  }
  const std::optional<size_t> rule = device.session().settings().rules.find(request.hash, stages);
  return rule ? side.ruled[*rule] : side;
}

class Creation {
 public:
  Creation(Device& device, const Side& side, Request& request, const Arguments& arguments, VkPipeline* pipeline)
      : device_(device), side_(side), request_(request), arguments_(arguments), pipeline_(pipeline) {}

  // Undoes a creation that did not reach its end.
  ~Creation() {
    if (!finished_) undo();
  }
  Creation(const Creation&) = delete;
  Creation& operator=(const Creation&) = delete;

  VkResult run(Clock::time_point start, Provenance* provenance) {
    clear_feedback(request_);
    dump_spirv(device_, request_);
    if (device_.tracks_driver_state) kept_.driver_state = driver_state(request_, arguments_);
    if (side_.replacements) kept_.replacements = side_.replacements->find(request_, note_);
    const VkResult result = create();
    if (result != VK_SUCCESS) return result;
    const Clock::duration waited = Clock::now() - start;

    if (captured_) read_driver_code();
    dump_code(device_, request_, side_.label, binaries_);
    if (!captured_) kept_.imported_binaries = std::move(binaries_);
    if (takes_library_code_) inherit_code();
    write_feedback(request_, waited);
    if (!note_.empty()) kept_.provenance.note = std::move(note_);
    report(device_, request_, side_.label, kept_.provenance, waited);
    if (device_.status && !request_.contents.stages.empty()) device_.status->count_pipeline(kept_.provenance.compiler);
    if (provenance) *provenance = kept_.provenance;
    kept_.own_parts = own_parts_;
    keep(device_, request_, std::move(kept_), *pipeline_);
    finished_ = true;
    return VK_SUCCESS;
  }

 private:
  void undo() {
    for (VkPipeline* made : {pipeline_, &own_parts_}) {
      if (*made)
        device_.next.DestroyPipeline(device_.handle, std::exchange(*made, VK_NULL_HANDLE), arguments_.allocator);
    }
  }

  VkResult create() {
    takes_library_code_ = !request_.is_optimised_link();
    if (!request_.program_binaries.empty()) return import_program_binaries();
    if (request_.compiled_stages() == 0) return link_only();
    if (side_.compiler == store::CompilerChoice::driver || !side_.refusal.empty())
      return leave_to_driver(side_.refusal);

    if (request_.is_optimised_link() && !can_replace_library_shaders(device_, request_)) {
      return leave_to_driver("its libraries are nested too deeply, or have not retained their code");
    }

    Shaders shaders = find_shaders();
    if (!shaders.binaries.empty()) {
      const VkResult result = import(shaders);
      if (result == VK_SUCCESS) return result;
      undo();
      shaders.refusal = "the driver refused our binaries with VkResult " + std::to_string(result);
    }
    if (!shaders.refusal.empty()) return leave_to_driver(shaders.refusal);
    // The driver's cache might have it, but the program will come back with all that we need.
    if (request_.flags & kNoCompiling) return VK_PIPELINE_COMPILE_REQUIRED;
    return leave_to_driver("the SPIR-V of a stage is not at hand");
  }

  Shaders find_shaders() {
    const bool may_compile = !(request_.flags & kNoCompiling);
    if (kept_.replacements.empty()) {
      return side_.uses_library() ? obtain_shaders(device_, side_, request_, may_compile)
                                  : exported_shaders(device_, side_.path, request_, kept_.driver_state);
    }
    if (!side_.uses_library()) return {.refusal = "its SPIR-V is replaced"};
    Shaders replaced = obtain_shaders(device_, side_, with_replacements(request_, kept_.replacements), may_compile);
    replaced.source = store::Source::replaced;
    if (replaced.refusal.empty()) return replaced;

    // Valid SPIR-V may still not fit its pipeline, and the driver does not check.
    Shaders original = obtain_shaders(device_, side_, request_, true);
    if (original.binaries.empty()) return replaced;
    note_ = "the replacement for " + store::to_hex(request_.hash) + " is not used: " + replaced.refusal;
    warn_once(note_);
    kept_.replacements.clear();
    return original;
  }

  store::Compiler maker() const { return side_.uses_library() ? store::Compiler::vkgraft : store::Compiler::driver; }

  VkResult import(Shaders& shaders) {
    BinaryHandles handles(device_.handle, device_.next);
    const std::vector<std::string_view> views(shaders.binaries.begin(), shaders.binaries.end());
    VkResult result = handles.create_from(views);
    if (result != VK_SUCCESS) return result;

    DriverCall call(device_, arguments_);
    call.supply(handles.handles());
    result = supply_binaries(call);
    if (result != VK_SUCCESS) return result;
    kept_.provenance = {.compiler = maker(), .source = shaders.source, .stages = std::move(shaders.records)};
    binaries_ = std::move(shaders.binaries);
    return VK_SUCCESS;
  }

  // `call` has them.
  VkResult supply_binaries(DriverCall& call) {
    std::vector<VkPipeline> libraries;
    if (request_.is_optimised_link()) {
      replace_library_shaders(device_, request_, call, libraries);
    } else if (request_.compiled_stages() != request_.all_stages()) {
      return supply_beside_libraries(call);
    }
    const VkResult result = call_driver(call);
    if (result == VK_SUCCESS) kept_.import = Import::direct;
    return result;
  }

  // Given binaries, RADV since 25.2.5 takes no shaders from libraries. So they go into a library of their own.
  VkResult supply_beside_libraries(DriverCall& call) {
    std::vector<VkPipeline> libraries = library_handles(request_);
    const VkPipelineCreateFlags2 flags = call.flags() & ~unsafe_link_flags(request_);
    call.replace_libraries({});
    call.add_flags(kLibrary);
    VkResult result = call.run(&own_parts_);
    if (result != VK_SUCCESS) return result;
    libraries.push_back(own_parts_);
    result = link_libraries(device_, libraries, std::get<VkGraphicsPipelineCreateInfo>(arguments_.info).layout, flags,
                            arguments_.allocator, pipeline_);
    if (result != VK_SUCCESS) return result;
    kept_.flags = flags;
    kept_.import = Import::inherited;
    return VK_SUCCESS;
  }

  // The binaries may be ours, from an earlier run.
  VkResult import_program_binaries() {
    bool ours = true;
    for (VkPipelineBinaryKHR handle : request_.program_binaries) {
      BinaryContents binary = read_binary(device_.handle, device_.next, handle);
      ours &= binary.made_by_vkgraft;
      binaries_.push_back(std::move(binary.bytes));
    }
    kept_.import = Import::direct;
    kept_.provenance = {ours ? store::Compiler::vkgraft : store::Compiler::driver, store::Source::cache};
    if (!ours && side_.uses_library()) kept_.provenance.fallback = "the program gave the driver's binaries";
    measure_binaries();
    DriverCall call(device_, arguments_);
    std::vector<VkPipeline> libraries;
    if (request_.is_optimised_link()) replace_library_shaders(device_, request_, call, libraries);
    return call_driver(call);
  }

  // No code is made: a fast link, or a library without shaders.
  VkResult link_only() {
    kept_.provenance.source = store::Source::linked;
    if (device_.mode == Mode::compiling && side_.uses_library()) {
      const Contents& contents = request_.contents;
      if (contents.stages.empty()) kept_.provenance.fallback = contents.obstacle.reason();
      if (kept_.provenance.fallback.empty()) kept_.provenance.compiler = store::Compiler::vkgraft;
    }
    DriverCall call(device_, arguments_);
    make_link_safe(call);
    return call_driver(call);
  }

  VkResult leave_to_driver(const std::string& reason) {
    const auto& stages = request_.contents.stages;
    const bool has_own_stages =
        std::any_of(stages.begin(), stages.end(), [](const Stage& stage) { return !stage.inherited; });
    if (must_link_plainly(device_, request_) && !has_own_stages) {
      kept_.provenance.note = "linked without optimisation: " + reason;
      return link_only();
    }
    kept_.provenance.fallback = reason;
    DriverCall call(device_, arguments_);
    make_link_safe(call);
    for (const Stage& stage : stages) {
      for (const Replacement& replacement : kept_.replacements) {
        if (replacement.stage != stage.bit || stage.inherited) continue;
        if (const VkResult result = call.replace_code(stage.bit, replacement.module->words); result != VK_SUCCESS)
          return result;
        kept_.provenance.source = store::Source::replaced;
      }
    }
    const store::Settings& settings = device_.session().settings();
    captured_ =
        reason.empty() && (is_reported(device_) || !settings.dump_folder.empty() || !settings.export_folder.empty());
    if (captured_) call.add_flags(VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR);
    return call_driver(call);
  }

  VkResult call_driver(DriverCall& call) {
    kept_.flags = call.flags();
    return call.run(pipeline_);
  }

  void make_link_safe(DriverCall& call) {
    if (!must_link_plainly(device_, request_)) return;
    call.remove_flags(unsafe_link_flags(request_));
    kept_.import = Import::inherited;
    takes_library_code_ = true;
  }

  void read_driver_code() {
    binaries_ = export_binaries(device_.handle, device_.next, *pipeline_);
    measure_binaries();
    if (!device_.session().settings().export_folder.empty())
      export_shaders(device_, request_, kept_.driver_state, binaries_);
  }

  void measure_binaries() {
    for (const std::string& binary : binaries_) {
      if (auto record = measure_binary(*device_.gpu, binary)) kept_.provenance.stages.push_back(std::move(*record));
    }
  }

  // A pipeline is ours only if all of its code is.
  void inherit_code() {
    Provenance& provenance = kept_.provenance;
    for (const auto& library : request_.libraries) {
      if (!has_shaders(*library)) continue;
      kept_.driver_has_text &= library->driver_has_text && (library->flags & kWantsText);
      if (library->provenance.compiler == store::Compiler::driver) provenance.compiler = store::Compiler::driver;
      if (provenance.fallback.empty()) provenance.fallback = library->provenance.fallback;
      for (const store::StageRecord& record : library->provenance.stages) {
        const auto same_stage = [&](const store::StageRecord& known) { return known.stage == record.stage; };
        if (std::none_of(provenance.stages.begin(), provenance.stages.end(), same_stage))
          provenance.stages.push_back(record);
      }
      kept_.imported_binaries.insert(kept_.imported_binaries.end(), library->imported_binaries.begin(),
                                     library->imported_binaries.end());
    }
    std::stable_partition(provenance.stages.begin(), provenance.stages.end(),
                          [](const store::StageRecord& record) { return record.stage != "fragment"; });
  }

  Device& device_;
  const Side& side_;
  Request& request_;
  const Arguments& arguments_;
  VkPipeline* pipeline_;

  VkPipeline own_parts_ = VK_NULL_HANDLE;
  KeptPipeline kept_;
  std::vector<std::string> binaries_;  // Those that this creation made or was given.
  std::string note_;
  bool takes_library_code_ = false;
  bool captured_ = false;
  bool finished_ = false;
};

}  // namespace

VkResult create_pipeline(Device& device, const Side& side, Request& request, const Arguments& arguments,
                         Clock::time_point start, VkPipeline* pipeline, Provenance* provenance) {
  *pipeline = VK_NULL_HANDLE;
  return Creation(device, follow_rules(device, side, request), request, arguments, pipeline).run(start, provenance);
}

void destroy(Device& device, VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  const std::shared_ptr<const KeptPipeline> kept = device.pipelines.take(pipeline);
  if (kept && kept->wrapper) device.next.DestroyPipeline(device.handle, kept->wrapper->handle, nullptr);
  device.next.DestroyPipeline(device.handle, pipeline, allocator);
  if (kept && kept->own_parts) device.next.DestroyPipeline(device.handle, kept->own_parts, allocator);
}

void note_unchanged_pipeline(Device& device, Request& request, VkPipeline pipeline, Clock::duration waited) {
  KeptPipeline kept;
  if (request.compiled_stages() == 0) kept.provenance.source = store::Source::linked;
  if (!device.session().wants_driver()) {
    kept.provenance.fallback =
        device.mode == Mode::inactive ? device.inactive_reason : request.contents.obstacle.reason();
  }
  if (pipeline && device.mode == Mode::inactive && device.added_extensions.gives_statistics() &&
      (request.flags & VK_PIPELINE_CREATE_2_CAPTURE_STATISTICS_BIT_KHR)) {
    kept.provenance.executables = read_executables(device.next, pipeline);
  }
  // A ray tracing pipeline can have many stages of one kind, and they would share a name.
  if (request.kind != store::PipelineKind::ray_tracing) dump_spirv(device, request);
  report(device, request, store::AbSide::none, kept.provenance, waited);
  if (pipeline) keep(device, request, std::move(kept), pipeline);
}

}  // namespace vkgraft::layer
