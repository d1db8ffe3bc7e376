#include "layer/device.h"

#include <unistd.h>

#include <chrono>
#include <ctime>

#include "layer/activity/hooks.h"
#include "layer/driver/probes.h"
#include "layer/journal.h"
#include "layer/loader_link.h"
#include "layer/process.h"
#include "layer/status_file.h"
#include "store/records.h"

namespace vkgraft::layer {
namespace {

// Never destroyed: a game's threads may still call while it exits.
HandleMap<const void*, Device>& devices() {
  static auto& map = *new HandleMap<const void*, Device>;
  return map;
}

radv::Target make_target(const Gpu& gpu, const Features& features, const radv::ProbeFindings& findings) {
  return {.gfx_level = gpu.chip->gfx_level,
          .release = gpu.profile->release,
          .compute_wave_size = static_cast<uint8_t>(gpu.options.compute_wave32 ? 32 : 64),
          .vertex_wave_size = findings.vertex_wave_size,
          .fragment_wave_size = findings.fragment_wave_size,
          .combined_sampler_offset = static_cast<uint8_t>(gpu.descriptors.combined - gpu.descriptors.sampler),
          .has_fmask = gpu.options.has_fmask && gpu.chip->gfx_level == radv::GfxLevel::gfx10_3,
          .passthrough_needs_message = gpu.chip->passthrough_needs_message,
          .coarse_shading_shifts_depth = gpu.chip->coarse_shading_shifts_depth,
          .image_load_compression_bug = gpu.chip->image_load_compression_bug,
          .conformant_coordinate_truncation =
              findings.hardware_rounds_layers && gpu.chip->gfx_level == radv::GfxLevel::gfx11,
          .large_register_file = gpu.chip->large_register_file,
          .counts_primitives = features.counts_primitives,
          .smooth_lines = features.smooth_lines,
          .workarounds = gpu.options.workarounds};
}

store::Digest environment_digest(const Device& device, const CompilerLibrary& compiler) {
  VkPipelineBinaryKeyKHR driver{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
  // It can only fail for want of memory, and without it the cache would outlive the driver's build.
  if (device.next.GetPipelineKeyKHR(device.handle, nullptr, &driver) != VK_SUCCESS) throw std::bad_alloc();
  // An archive does not say whether its game enabled smooth lines, so only the keys of pipelines that may have them do.
  radv::Target target = device.target;
  target.smooth_lines = false;
  return store::DigestBuilder()
      .add(driver.key)
      .add(device.gpu->device_id)
      .add_text(device.gpu->profile->name)
      .add(device.card)
      .add(target)
      .add(own_build())
      .add_text(compiler.build)
      .add(compiler.options)
      .finish();
}

Side make_side(Device& device, const store::Side& chosen, store::AbSide label) {
  Session& session = device.session();
  Side side{chosen, label, &session.library(chosen)};
  side.refusal = session.problem(chosen);
  if (!side.refusal.empty()) warn_once("a rule cannot be followed: " + side.refusal);
  if (side.library->functions) side.environment = environment_digest(device, *side.library);
  if (label != store::AbSide::a) side.replacements = session.replacements();
  device.tracks_driver_state |=
      chosen.compiler == store::CompilerChoice::binaries || !session.settings().export_folder.empty();
  return side;
}

void make_sides(Device& device) {
  const store::Settings& settings = device.session().settings();
  for (const store::Side& chosen : device.session().sides()) {
    const auto label = settings.ab.is_on() ? static_cast<store::AbSide>(device.sides.size()) : store::AbSide::none;
    Side& side = device.sides.emplace_back(make_side(device, chosen, label));
    for (const store::Side& rule : settings.rules.sides()) {
      Side& ruled = side.ruled.emplace_back(make_side(device, settings.under_rule(chosen, rule), label));
      if (ruled.compiler == store::CompilerChoice::driver && chosen.compiler != ruled.compiler) {
        ruled.refusal = "a rule gives it to the driver";
      }
    }
  }
}

void activate(Device& device) {
  const Gpu& gpu = *device.gpu;
  const bool compiling = !device.session().wants_driver();
  radv::ProbeFindings findings;
  device.inactive_reason = gpu.unusable;
  if (device.inactive_reason.empty()) {
    const bool with_graphics = compiling && gpu.options.bars_graphics.empty();
    device.inactive_reason = run_probes(device.handle, device.next, gpu, device.features, with_graphics, findings);
  }
  if (!device.inactive_reason.empty()) return warn_once("inactive on " + gpu.name + ": " + device.inactive_reason);

  device.mode = compiling ? Mode::compiling : Mode::observing;
  if (compiling) {
    device.card = findings.card;
    device.target = make_target(gpu, device.features, findings);
    device.cache = device.session().cache();
    device.journal = device.session().journal();
    if (device.journal) device.loss_watch = std::make_unique<LossWatch>(device.next, *device.journal);
  }
  make_sides(device);
}

std::string utc_now() {
  const time_t now = time(nullptr);
  tm fields{};
  char text[32];
  return {text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields))};
}

store::RunRecord describe_run(const Device& device) {
  Session& session = device.session();
  const store::Side& side = session.sides().front();
  const bool is_ab = session.settings().ab.is_on();
  return {.id = device.run_id,
          .pid = static_cast<uint64_t>(getpid()),
          .time = utc_now(),
          .program = session.program(),
          .application = device.instance->application.name,
          .engine = device.instance->application.engine,
          .driver = device.gpu->driver,
          .gpu = device.gpu->name,
          .profile = device.gpu->profile ? device.gpu->profile->name : "",
          .compiler = side.compiler_text(),
          .compiler_build = device.sides.empty() ? "" : device.sides.front().library->build,
          .options = side.uses_library() ? side.options : session.settings().options,
          .inactive = device.inactive_reason,
          .hidden_extensions = device.gpu->hidden_extensions,
          .side_a = is_ab ? side.text() : "",
          .side_b = is_ab ? session.sides().back().text() : "",
          .note = device.journal ? device.journal->note() : "",
          .modelled = !library_named("vkgraft_simulator").empty()};
}

void begin_run(Device& device, const VkDeviceCreateInfo& info) {
  Session& session = device.session();
  const int64_t now = std::chrono::system_clock::now().time_since_epoch().count();
  device.run_id = store::hash_of(&now, sizeof now, getpid());
  const store::RunRecord record = describe_run(device);
  if (!record.note.empty()) warn_once(record.note);
  session.log().flush(store::to_json_line(record));
  device.status = session.status();
  if (device.status) device.status->set_inactive(device.inactive_reason);
  if (session.watches_commands()) device.activity = watch_commands(device, info, record);
}

}  // namespace

Device& device_of(const void* dispatchable) { return *devices().find(dispatch_key(dispatchable)); }

bool is_known(VkDevice handle) { return handle && devices().find(dispatch_key(handle)); }

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  const auto* link =
      take_loader_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetDeviceProcAddr find = link->pfnNextGetDeviceProcAddr;
  const std::shared_ptr<Instance> instance = instance_of(physical_device);
  const auto create =
      reinterpret_cast<PFN_vkCreateDevice>(link->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice"));

  const std::shared_ptr<const Gpu> gpu = instance->gpu(physical_device);
  AddedExtensions added(*info, *gpu);
  const VkResult result = added.create(create, physical_device, *info, allocator, handle);
  if (result != VK_SUCCESS) return result;

  const DeviceFunctions next{find, *handle};
  try {
    const std::shared_ptr<Device> device(
        new Device{*handle, physical_device, next, instance, gpu, read_features(*info), std::move(added)});
    activate(*device);
    begin_run(*device, *info);
    devices().insert(dispatch_key(*handle), device);
  } catch (...) {
    next.DestroyDevice(*handle, allocator);
    throw;
  }
  return VK_SUCCESS;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (!handle) return;
  const std::shared_ptr<Device> device = devices().take(dispatch_key(handle));
  device->activity.reset();
  device->loss_watch.reset();
  device->session().log().flush();
  if (device->cache) device->cache->flush();
  device->next.DestroyDevice(handle, allocator);
}

VkResult note_wait(const Device& device, VkResult result) {
  if (device.loss_watch) device.loss_watch->note(result);
  return result;
}

}  // namespace vkgraft::layer
