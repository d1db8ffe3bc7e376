#include "tests/compiler/coverage/forms.h"

#include <algorithm>

#include "compiler/isa/decode.h"
#include "compiler/isa/dual.h"

namespace vkgraft::test {
namespace {

using isa::Format;
using Features = std::initializer_list<std::pair<bool, std::string>>;

void add_present(const std::string& subject, Features features, Forms& forms) {
  for (const auto& [is_present, name] : features) {
    if (is_present) forms.insert(std::string(subject).append(name));
  }
}

std::string kind_of_access(const isa::OpcodeInfo& row) {
  const char* direction = row.has(isa::kAtomic)    ? " atomic"
                          : row.has(isa::kSampler) ? " sample"
                          : row.has(isa::kStore)   ? " store"
                                                   : " load";
  switch (row.format) {
    case Format::mimg: return std::string("image") + direction;
    case Format::mtbuf: return std::string("typed buffer") + direction;
    case Format::mubuf: return std::string("buffer") + direction;
    case Format::smem: return "scalar load";
    case Format::ds: return std::string("shared") + direction;
    default: return std::string("flat") + direction;
  }
}

void add_access(const isa::Instruction& in, Forms& forms) {
  const isa::Modifiers& mods = in.modifiers;
  const bool is_image = in.encoding == Format::mimg;
  add_present(kind_of_access(in.info()),
              {{mods.glc, " glc"},
               {mods.slc, " slc"},
               {mods.dlc, " dlc"},
               {mods.offen, " offen"},
               {mods.idxen, " idxen"},
               {mods.offen && mods.idxen, " idxen offen"},
               {mods.offset != 0, " offset"},
               {mods.offset < 0, " negative offset"},
               {mods.a16, " a16"},
               {mods.unorm, " unorm"},
               {is_image && isa::image_operands(in).addresses.size() > 1, " scattered"},
               {is_image, " dim " + std::to_string(static_cast<int>(mods.dim))},
               {in.encoding == Format::mtbuf, " format " + std::to_string(static_cast<int>(mods.format))}},
              forms);
}

// Without the count of lanes.
std::string dpp_control(uint32_t control) {
  if (control < isa::dpp::row_shl(0)) return "quad_perm";
  return std::to_string(control == isa::dpp::kRowHalfMirror ? control : control & ~0xfU);
}

void add_instruction(const isa::Instruction& in, Forms& forms) {
  const isa::Modifiers& mods = in.modifiers;
  const bool is_packed = in.encoding == Format::vop3p && !isa::is_mixed_precision(in.opcode);
  const unsigned all_sources = (1U << std::min<unsigned>(in.source_count, 3)) - 1;
  const bool is_dpp = mods.extension == isa::Extension::dpp16;
  add_present(std::string(isa::name(in.opcode)),
              {{true, ""},
               {mods.neg != 0, " neg"},
               {mods.neg_hi != 0, " neg_hi"},
               {mods.abs != 0, " abs"},
               {mods.clamp, " clamp"},
               {mods.omod != isa::Omod::none, " omod"},
               {mods.opsel != 0, " op_sel"},
               {(mods.opsel_hi & all_sources) != (is_packed ? all_sources : 0), " op_sel_hi"},
               {is_dpp, " dpp16"},
               {mods.extension == isa::Extension::dpp8, " dpp8"},
               {mods.extension == isa::Extension::sdwa, " sdwa"},
               {mods.high, " high"},
               {mods.d16, " d16"},
               {mods.tfe, " tfe"},
               {mods.gds, " gds"},
               {mods.compressed, " compr"}},
              forms);
  add_present("dpp16 ",
              {{is_dpp, dpp_control(mods.dpp)},
               {is_dpp && mods.row_mask != 0xf, "row_mask"},
               {is_dpp && mods.bank_mask != 0xf, "bank_mask"},
               {is_dpp && mods.bound_ctrl, "bound_ctrl"},
               {is_dpp && mods.fetch_inactive, "fi"}},
              forms);
  if (in.info().has(isa::kLoad | isa::kStore | isa::kAtomic)) add_access(in, forms);
}

}  // namespace

void add_forms(std::span<const uint32_t> code, isa::Generation generation, Forms& forms) {
  constexpr unsigned kAnyWaveSize = 32;
  for (const isa::Decoded& decoded : isa::decode_all(code, kAnyWaveSize, generation)) {
    const isa::Instruction& instruction = decoded.instruction;
    if (instruction.encoding != Format::vopd) {
      add_instruction(instruction, forms);
      continue;
    }
    for (const isa::Instruction& half : isa::dual_halves(instruction))
      forms.insert(std::string(isa::name(half.opcode)).append(" dual"));
  }
}

}  // namespace vkgraft::test
