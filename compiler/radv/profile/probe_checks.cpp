#include "compiler/radv/profile/probe_checks.h"

#include <algorithm>

namespace vkgraft::radv {
namespace {

constexpr std::string_view kUnreadable = "the sizes or the stage in a binary's header make no sense";

constexpr uint32_t kSendAllocationRequest = 0xbf900009;  // s_sendmsg GS_ALLOC_REQ
constexpr uint32_t kMoveShortConstant = 0xb0000000;      // s_movk_i32 s0, 0
constexpr uint32_t kDestinationBits = 0x007f0000;

struct Expectation {
  std::string_view what;
  uint64_t found;
  uint64_t expected;
};

std::string mismatch(std::string_view what, uint64_t found, uint64_t expected) {
  return std::string(what) + " is " + std::to_string(found) + ", not " + std::to_string(expected);
}

std::string check(const Profile& profile, const CardRegisters& card, std::string_view binary, const Unpacked& shader,
                  std::initializer_list<Expectation> expectations) {
  for (const auto& [what, found, expected] : expectations) {
    if (found != expected) return mismatch(what, found, expected);
  }
  const std::string repacked = pack(profile, card, shader.info, shader.code, shader.instruction_bytes);
  const std::vector<Difference> differences = compare_headers(profile, binary, repacked);
  return differences.empty() ? "" : mismatch(differences[0].where, differences[0].first, differences[0].second);
}

bool has_word(const Unpacked& shader, uint32_t word, uint32_t ignored_bits = 0) {
  const std::span<const uint32_t> code = shader.instructions();
  return std::any_of(code.begin(), code.end(), [&](uint32_t found) { return (found & ~ignored_bits) == word; });
}

}  // namespace

std::string check_compute_probe(const Profile& profile, std::string_view binary, ProbeFindings& findings) {
  const std::optional<Unpacked> shader = unpack(profile, binary);
  if (!shader || shader->stage_name != "compute") return std::string(kUnreadable);
  findings.card.one_wave_resource_limits =
      HeaderReader(profile, binary.data()).get(Field::regs_compute_resource_limits);

  const ShaderInfo& info = shader->info;
  // The kernel chooses the upper half of 32-bit pointers. The code shows it when it builds the set's address.
  const bool usual_address = has_word(*shader, kMoveShortConstant | (Target{}.address_high & 0xffff), kDestinationBits);
  return check(profile, findings.card, binary, *shader,
               {{"the workgroup's width", info.compute.workgroup_size[0], 4},
                {"the workgroup's height", info.compute.workgroup_size[1], 3},
                {"the workgroup's depth", info.compute.workgroup_size[2], 2},
                {"the use of the workgroup's z", info.compute.uses_workgroup_id[2], true},
                {"the use of the local y", info.compute.uses_local_id[1], true},
                {"the shared memory", info.resources.lds_bytes, 1024},
                {"the mask of sets", info.user_data.sets_used, 0b10},
                {"the size of set 1's pointer", info.user_data.sets[1].count, 1},
                {"the mask of inline push constants", info.user_data.inline_push_constant_mask, 0b10},
                {"the number of inline push constants", info.user_data[UserData::inline_push_constants].count, 1},
                {"the size of the grid", info.user_data[UserData::grid_size].count, 3},
                {"the use of the usual 32-bit address space", usual_address, true}});
}

std::string check_vertex_probe(const Profile& profile, const Chip& chip, std::string_view binary,
                               ProbeFindings& findings) {
  const std::optional<Unpacked> shader = unpack(profile, binary);
  if (!shader || shader->stage_name != "vertex") return std::string(kUnreadable);
  const HeaderReader header(profile, binary.data());
  header.transfer(Field::regs_spi_shader_pgm_rsrc3_gs, findings.card.ngg.pgm_rsrc3_gs);
  header.transfer(Field::regs_spi_shader_pgm_rsrc4_gs, findings.card.ngg.pgm_rsrc4_gs);
  header.transfer(Field::regs_ge_pc_alloc, findings.card.ngg.ge_pc_alloc);
  findings.vertex_wave_size = shader->info.wave_size;

  const VertexInfo& vertex = shader->info.vertex;
  const UserDataMap& user_data = shader->info.user_data;
  return check(
      profile, findings.card, binary, *shader,
      {{"the mask of vertex inputs", vertex.input_location_mask, 0b100},
       {"the mask of vertex buffers", vertex.buffer_descriptor_mask, vertex.descriptor_per_attribute ? 4U : 8U},
       {"the size of the vertex buffers' pointer", user_data[UserData::vertex_buffers].count, 1},
       {"the number of draw parameters", user_data[UserData::draw_parameters].count, 2},
       {"the use of the instance", vertex.uses_instance_id, true},
       {"the use of the base instance", vertex.uses_base_instance, true},
       {"the number of parameters", vertex.parameter_exports, 2},
       {"the parameter of location 1", vertex.parameters[1], 1},
       {"the parameter of location 2", vertex.parameters[2], kParameterUnwritten},
       {"the number of positions", vertex.position_exports, 2},
       {"the export of the point size", vertex.writes_point_size, true},
       {"the use of GS_ALLOC_REQ", has_word(*shader, kSendAllocationRequest), chip.passthrough_needs_message}});
}

std::string check_fragment_probe(const Profile& profile, std::string_view binary, ProbeFindings& findings) {
  constexpr uint32_t kHalfFloatExport = 4;
  const std::optional<Unpacked> shader = unpack(profile, binary);
  if (!shader || shader->stage_name != "fragment") return std::string(kUnreadable);
  findings.fragment_wave_size = shader->info.wave_size;

  const PixelInfo& pixel = shader->info.pixel;
  return check(profile, findings.card, binary, *shader,
               {{"the mask of fragment inputs", pixel.location_mask, 0b11},
                {"the number of attributes", pixel.attribute_count, 3},
                {"the use of the point coordinate", pixel.reads_point_coord, true},
                {"the mask of colours", pixel.colours_written, 0xf},
                {"the colour format", pixel.colour_formats, kHalfFloatExport},
                {"the colour shader mask", pixel.colour_shader_mask, 0xf},
                {"the use of discard", pixel.kills, true},
                {"the export of depth", pixel.writes_depth, true},
                {"the promise of greater depth", pixel.conservative_depth == ConservativeDepth::greater, true}});
}

}  // namespace vkgraft::radv
