#include "layer/create/shaders.h"

#include <algorithm>
#include <cfenv>

#include "compiler/isa/statistics.h"
#include "compiler/radv/profile/binary.h"
#include "layer/create/cache_entry.h"
#include "layer/create/report.h"
#include "layer/journal.h"
#include "layer/workspace.h"

namespace vkgraft::layer {
namespace {

// A game may flush denormals or trap on overflow, and constants must fold the same in every process.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t saved_{};
};

store::Digest cache_key(const Device& device, const Side& side, const pipeline::Description& description) {
  store::DigestBuilder digest;
  digest.add(side.environment).add(device.target.smooth_lines && description.graphics.fragment.lines_may_be_smooth);
  pipeline::serialise(description, [&](const void* data, size_t size) {
    digest.add_text({static_cast<const char*>(data), size});
  });
  return digest.finish();
}

std::string device_refusal(const Device& device, const Request& request, const pipeline::Description& description) {
  if (request.kind != store::PipelineKind::compute && !device.gpu->options.bars_graphics.empty()) {
    return device.gpu->options.bars_graphics;
  }
  if (description.graphics.vertex.from_prolog && !device.features.prologs)
    return "a vertex prolog, which no enabled feature provides";
  if (description.graphics.fragment.to_epilog && !device.features.epilogs)
    return "a fragment epilog, which no enabled feature provides";
  return "";
}

std::string refusal_text(const pipeline::Result& result) {
  return (result.status == pipeline::Status::internal_error ? "internal error: " : "") +
         std::string(*result.reason ? result.reason : "the compiler gave no reason");
}

// Gives false for a failure that another attempt might not have.
bool compile(const Device& device, const Side& side, const Request& request, const pipeline::Description& description,
             Shaders& shaders) {
  const CompilerLibrary& compiler = *side.library;
  // A replay is there to show a crash, each time.
  Journal* journal = is_replayed() ? nullptr : device.journal;
  if (journal && journal->ended_a_run(compiler.build_hash, request.hash)) {
    shaders.refusal = "an earlier run ended while this build of the compiler was at work on it";
    return false;
  }
  const Journal::Compiling compiling(journal, compiler.build_hash, request.hash);
  const DefaultFloatingPoint floating_point;
  const WorkspaceLoan loan;
  const std::unique_ptr<const pipeline::Result, void (*)(const pipeline::Result*)> result(
      compiler.functions->compile(&device.target, &compiler.options, &description, loan.workspace()),
      compiler.functions->release);
  if (result->status != pipeline::Status::compiled) {
    shaders.refusal = refusal_text(*result);
    dump_text(device, request, side.label, "failed.ir", result->trace);
    return result->status != pipeline::Status::internal_error;
  }

  const radv::Profile& profile = *device.gpu->profile;
  const bool measures = device.cache || device.activity || is_reported(device) || compiler.options.print_ir;
  for (const pipeline::Shader& shader : result->shaders) {
    shaders.binaries.push_back(
        radv::pack(profile, device.card, shader.info, {shader.code.data, shader.code.size}, shader.instruction_bytes));
    if (!measures) continue;
    std::optional<store::StageRecord> record = measure_binary(*device.gpu, shaders.binaries.back());
    if (!record) {
      shaders = {.refusal = "internal error: the compiler's result is malformed"};
      return false;
    }
    if (*shader.trace) dump_text(device, request, side.label, record->stage + ".ir", shader.trace);
    shaders.records.push_back(std::move(*record));
  }
  return true;
}

// What the hardware allocates. ACO reports this, and our compiler what it uses.
uint32_t allocated_vgprs(const isa::Chip& chip, const radv::ShaderInfo& info) {
  const uint32_t unit = chip.vgpr_granule(info.wave_size);
  return (std::max<uint32_t>(info.resources.vgprs, 1) + unit - 1) / unit * unit;
}

}  // namespace

Shaders obtain_shaders(const Device& device, const Side& side, const Request& request, bool may_compile) {
  if (request.contents.obstacle) return {.refusal = request.contents.obstacle.reason()};
  std::vector<pipeline::StageDescription> stages;
  const pipeline::Description description = to_description(request, stages);
  Shaders shaders{.refusal = device_refusal(device, request, description)};
  if (!shaders.refusal.empty()) return shaders;

  const bool has_spirv =
      std::all_of(stages.begin(), stages.end(), [](const auto& stage) { return stage.spirv.size > 0; });
  may_compile &= has_spirv;
  const store::Digest key = device.cache ? cache_key(device, side, description) : store::Digest{};
  // Only a compilation prints its IR.
  if (device.cache && !(may_compile && side.library->options.print_ir)) {
    for (const Stage& stage : request.contents.stages) remember_identifier(device, stage);
    const std::optional<std::string> entry = device.cache->find(key);
    if (std::optional<Shaders> cached = entry ? from_cache_entry(*entry) : std::nullopt) return std::move(*cached);
  }
  if (may_compile && compile(device, side, request, description, shaders) && device.cache) {
    device.cache->insert(key, to_cache_entry(shaders));
  }
  return shaders;
}

std::optional<store::StageRecord> measure_binary(const Gpu& gpu, std::string_view binary) {
  const std::optional<radv::Unpacked> shader = radv::unpack(*gpu.profile, binary);
  if (!shader) return std::nullopt;
  const radv::ShaderInfo& info = shader->info;
  const radv::Resources& resources = info.resources;
  const isa::Chip chip = gpu.chip->for_isa();
  const isa::Statistics measured =
      isa::measure(shader->instructions(), {.wave_size = info.wave_size,
                                            .vgprs = allocated_vgprs(chip, info),
                                            .lds_bytes = resources.lds_bytes,
                                            .workgroup_size = shader->workgroup_threads,
                                            .fragment_inputs = info.pixel.attribute_count,
                                            .wgp_mode = resources.wgp_mode,
                                            .prolog_vgprs = radv::prolog_vgprs(info.vertex),
                                            .chip = chip});
  return store::StageRecord{std::string(shader->stage_name),
                            {.code_hash = store::hash_of(shader->code.data(), shader->code.size() * sizeof(uint32_t)),
                             .wave_size = info.wave_size,
                             .instructions = measured.instructions,
                             .code_size = measured.code_size,
                             .vgprs = allocated_vgprs(chip, info),
                             .sgprs = measured.sgprs,
                             .spills = uint64_t{resources.spilled_sgprs} + resources.spilled_vgprs,
                             .scratch = resources.scratch_bytes_per_wave,
                             .lds = resources.lds_bytes,
                             .waves = measured.waves,
                             .copies = measured.copies,
                             .branches = measured.branches,
                             .latency = measured.latency,
                             .inv_throughput = measured.inv_throughput}};
}

}  // namespace vkgraft::layer
