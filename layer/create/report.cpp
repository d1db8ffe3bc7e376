#include "layer/create/report.h"

#include <algorithm>

#include "compiler/isa/print.h"
#include "compiler/radv/profile/binary.h"
#include "store/files.h"

namespace vkgraft::layer {
namespace {

thread_local const store::Observer* current_observer = nullptr;

bool dumps(const Device& device) { return !device.session().settings().dump_folder.empty(); }

std::string_view as_bytes(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace

void observe(const store::Observer* observer) { current_observer = observer; }

bool is_replayed() { return current_observer && current_observer->archive; }

bool is_reported(const Device& device) {
  return device.session().log().enabled() || (current_observer && current_observer->on_record);
}

void report(const Device& device, const Request& request, store::AbSide side, Provenance provenance,
            std::chrono::nanoseconds waited) {
  if (!is_reported(device)) return;
  store::PipelineRecord record{
      .run = device.run_id,
      .hash = request.hash,
      .kind = request.kind,
      .compiler = provenance.compiler,
      .source = provenance.source,
      .fallback = std::move(provenance.fallback),
      .note = std::move(provenance.note),
      .create_us = static_cast<uint64_t>(std::chrono::ceil<std::chrono::microseconds>(waited).count()),
      .stages = std::move(provenance.stages),
      .side = side,
      .executables = std::move(provenance.executables)};
  for (const Stage& stage : request.contents.stages) record.shaders.emplace_back(stage_name(stage.bit));
  const store::Observer* observer = current_observer;
  if (observer && observer->archive) {
    record.archive = observer->archive;
    record.archive_hash = observer->archive_hash;
  }
  const std::string line = store::to_json_line(record);
  device.session().log().write(line);
  if (observer && observer->on_record) observer->on_record(observer->context, line.c_str());
}

void dump_text(const Device& device, const Request& request, store::AbSide side, std::string_view ending,
               std::string_view text) {
  if (!dumps(device) || text.empty()) return;
  std::string folder = device.session().settings().dump_folder;
  if (side != store::AbSide::none) folder.append("/").append(name(side));
  const std::string path = folder + "/" + store::to_hex(request.hash) + "." + std::string(ending);
  if (!store::make_folders(folder) || !store::replace_file(path, text)) {
    warn_once("cannot write dumps to " + folder + ": " + store::last_error());
  }
}

void dump_spirv(const Device& device, const Request& request) {
  if (!dumps(device)) return;
  for (const Stage& stage : request.contents.stages) {
    if (!stage.module || !request.compiles(stage)) continue;
    const std::string name(stage_name(stage.bit));
    dump_text(device, request, store::AbSide::none, name + ".spv", as_bytes(stage.module->words));
    std::string values;
    for (const pipeline::Specialisation& constant : stage.specialisations) {
      values.append(store::to_hex(constant.id)).append(" ").append(store::to_hex(constant.value)).append("\n");
    }
    dump_text(device, request, store::AbSide::none, name + ".spec", values);
  }
}

void dump_code(const Device& device, const Request& request, store::AbSide side,
               std::span<const std::string> binaries) {
  if (!dumps(device)) return;
  for (const std::string& binary : binaries) {
    const std::optional<radv::Unpacked> shader = radv::unpack(*device.gpu->profile, binary);
    if (!shader) continue;
    const std::string stage(shader->stage_name);
    dump_text(device, request, side, stage + ".bin", as_bytes(shader->instructions()));
    dump_text(device, request, side, stage + ".s",
              isa::disassemble(shader->instructions(), shader->info.wave_size, device.gpu->chip->for_isa().generation));
    dump_text(device, request, side, stage + ".radv", binary);
  }
}

void clear_feedback(const Request& request) {
  if (!request.feedback) return;
  *request.feedback->pPipelineCreationFeedback = {};
  std::fill_n(request.feedback->pPipelineStageCreationFeedbacks, request.feedback->pipelineStageCreationFeedbackCount,
              VkPipelineCreationFeedback{});
}

void write_feedback(const Request& request, std::chrono::nanoseconds waited) {
  if (!request.feedback) return;
  VkPipelineCreationFeedback& feedback = *request.feedback->pPipelineCreationFeedback;
  feedback.flags |= VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT;
  feedback.duration = waited.count();
}

}  // namespace vkgraft::layer
