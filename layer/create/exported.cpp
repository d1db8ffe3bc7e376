#include "layer/create/exported.h"

#include "compiler/radv/profile/binary.h"
#include "layer/create/cache_entry.h"
#include "store/files.h"

namespace vkgraft::layer {
namespace {

constexpr size_t kChecksumLine = 17;

std::string file_path(const std::string& folder, const Request& request, uint64_t state) {
  return folder + "/" + store::to_hex(request.hash) + "." + store::to_hex(state) + ".binaries";
}

// All that must agree between the driver that made the binaries and the one that is given them.
std::string first_line(const Device& device) {
  const Gpu& gpu = *device.gpu;
  return "vkgraft binaries 1, " + gpu.profile->name + ", " + std::string(gpu.chip->name) +
         (gpu.options.has_fmask ? "" : ", nofmask");
}

std::string checksum_line(std::string_view bytes) {
  return store::to_hex(store::hash_of(bytes.data(), bytes.size())) + "\n";
}

Shaders read_shaders(const Device& device, std::string_view file) {
  const std::string_view made_for = file.substr(0, file.find('\n'));
  const std::string_view checksum = file.substr(std::min(made_for.size() + 1, file.size()), kChecksumLine);
  file.remove_prefix(std::min(made_for.size() + 1 + kChecksumLine, file.size()));
  if (checksum != checksum_line(file)) return {.refusal = "its exported binaries are damaged"};
  if (made_for != first_line(device)) {
    return {.refusal = "its binaries are \"" + std::string(made_for) + "\", not \"" + first_line(device) + "\""};
  }

  Shaders shaders{.source = store::Source::cache};
  for (std::string_view binary; !file.empty();) {
    const auto shader = take_piece(file, binary) ? radv::unpack(*device.gpu->profile, binary) : std::nullopt;
    std::optional<store::StageRecord> record = measure_binary(*device.gpu, binary);
    if (!shader || !record) return {.refusal = "its exported binaries do not fit the profile"};
    // The driver that runs the game builds the epilog, for its own wave size.
    if (shader->info.pixel.has_epilog && shader->info.wave_size != device.target.fragment_wave_size) {
      return {.refusal = "its exported fragment shader needs an epilog of another wave size"};
    }
    shaders.binaries.emplace_back(binary);
    shaders.records.push_back(std::move(*record));
  }
  return shaders;
}

}  // namespace

uint64_t driver_state(const Request& request, const Arguments& arguments) {
  const auto* info = std::get_if<VkGraphicsPipelineCreateInfo>(&arguments.info);
  if (!info || request.contents.obstacle) return 0;
  VkGraphicsPipelineLibraryFlagsEXT parts = supplied_parts(*info, request.flags);
  // Sums, since the order of libraries and of dynamic states means nothing.
  uint64_t sum = 0;
  for (const auto& library : request.libraries) {
    sum += library->driver_state;
    parts &= ~library->contents.parts.present();
  }
  if (parts == 0) return sum;
  for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; ++i) {
    sum += store::hash_of(&info->pDynamicState->pDynamicStates[i], sizeof(VkDynamicState));
  }

  store::DigestBuilder digest;
  if ((parts & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) && info->pInputAssemblyState) {
    digest.add(info->pInputAssemblyState->topology);
  }
  if (const auto* state = info->pRasterizationState;
      (parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) && state) {
    const auto* provoking = find_struct<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(
        state->pNext, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
    digest.add(state->polygonMode).add(state->cullMode).add(state->rasterizerDiscardEnable);
    digest.add(provoking ? provoking->provokingVertexMode : VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT);
  }
  return digest.add(sum).finish().low;
}

void export_shaders(const Device& device, const Request& request, uint64_t state,
                    std::span<const std::string> binaries) {
  const std::string& folder = device.session().settings().export_folder;
  if (!device.gpu->profile || !device.gpu->chip) return warn_once("nothing is exported: this driver has no profile");
  // The hash of such a pipeline leaves out the state that the layer does not understand.
  if (request.contents.obstacle || binaries.empty()) return;
  std::string pieces;
  for (const std::string& binary : binaries) append_piece(pieces, binary);
  if (!store::make_folders(folder) ||
      !store::replace_file(file_path(folder, request, state),
                           first_line(device) + "\n" + checksum_line(pieces) + pieces)) {
    warn_once("cannot export to " + folder + ": " + store::last_error());
  }
}

Shaders exported_shaders(const Device& device, const std::string& folder, const Request& request, uint64_t state) {
  if (request.contents.obstacle) return {.refusal = request.contents.obstacle.reason()};
  if (request.kind != store::PipelineKind::compute && !device.gpu->options.bars_graphics.empty()) {
    return {.refusal = device.gpu->options.bars_graphics};
  }
  const std::optional<std::string> file = store::read_file(file_path(folder, request, state));
  if (!file) return {.refusal = "it is not among the exported binaries"};
  Shaders shaders = read_shaders(device, *file);
  if (!shaders.refusal.empty())
    warn_once("the driver compiles a pipeline in place of " + folder + ": " + shaders.refusal);
  return shaders;
}

}  // namespace vkgraft::layer
