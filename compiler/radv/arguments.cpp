#include "compiler/radv/arguments.h"

#include <algorithm>

#include "compiler/ir/unsupported.h"

namespace vkgraft::radv {
namespace {

constexpr unsigned kNamesPerGroup = 256;  // Names start above every register number.
constexpr unsigned kNggFirstUserSgpr = 8;
constexpr unsigned kNggScratchOffsetSgpr = 5;
constexpr uint8_t kRingTableSgprs = 2;

constexpr UserData kPointerSlots[] = {
    UserData::vertex_buffers,       UserData::push_constants,   UserData::set_table,
    UserData::epilog_address,       UserData::ngg_query_buffer, UserData::dynamic_buffers,
    UserData::dynamic_buffer_starts};
constexpr UserData kPlainSlots[] = {UserData::inline_push_constants,
                                    UserData::view_index,
                                    UserData::ngg_lds_layout,
                                    UserData::ngg_state,
                                    UserData::grid_size,
                                    UserData::pixel_state};
// The others are the ring table, the prolog's inputs and the draw's parameters.
static_assert(std::size(kPointerSlots) + std::size(kPlainSlots) + 3 == static_cast<unsigned>(UserData::count));

template <typename Enum>
constexpr unsigned number(Enum value) {
  return static_cast<unsigned>(value);
}

constexpr unsigned vgprs_of(PixelInput input) {
  if (input == PixelInput::pull_model) return 3;
  return input < PixelInput::line_stipple ? 2 : 1;
}

}  // namespace

Arguments::Arguments(ir::Builder& builder, HardwareStage stage) : builder_(builder), stage_(stage) {}

ir::Value Arguments::emit(unsigned number, bool is_vector, uint32_t upper_bound) {
  const ir::Argument argument = {static_cast<uint16_t>(number), is_vector, upper_bound};
  return builder_.emit(ir::Op::argument, ir::Type::b32, {}, argument);
}

ir::Value Arguments::named(unsigned group, unsigned dword) {
  sizes_[group] = std::max<unsigned>(sizes_[group], dword + 1);
  return emit((group + 1) * kNamesPerGroup + dword, group >= kFirstPixel);
}

ir::Value Arguments::user(UserData slot, unsigned dword) { return named(number(slot), dword); }
ir::Value Arguments::set_pointer(unsigned set) { return named(kFirstSet + set, 0); }
ir::Value Arguments::system(SystemSgpr which) { return named(kFirstSystem + number(which), 0); }

ir::Value Arguments::pixel(PixelInput input, unsigned dword) {
  enable(input);
  return named(kFirstPixel + number(input), dword);
}

ir::Value Arguments::ring_table() { return builder_.pack64(fixed_sgpr(0), fixed_sgpr(1)); }

ir::Value Arguments::fixed_vgpr(unsigned number, uint32_t upper_bound) {
  fixed_vgprs_ = std::max(fixed_vgprs_, number + 1);
  return emit(number, true, upper_bound);
}

void Arguments::reserve(UserData slot, unsigned dwords) {
  sizes_[number(slot)] = std::max<unsigned>(sizes_[number(slot)], dwords);
}
void Arguments::enable(SystemSgpr which) { sizes_[kFirstSystem + number(which)] = 1; }
void Arguments::enable(PixelInput input) { sizes_[kFirstPixel + number(input)] = vgprs_of(input); }
bool Arguments::enabled(SystemSgpr which) const { return sizes_[kFirstSystem + number(which)] != 0; }
bool Arguments::enabled(PixelInput input) const { return sizes_[kFirstPixel + number(input)] != 0; }

unsigned Arguments::user_sgpr_limit() const {
  return (stage_ == HardwareStage::compute ? 16 : 32) - (stage_ == HardwareStage::ngg ? 0 : kRingTableSgprs);
}

unsigned Arguments::place(unsigned first_group, unsigned end_group, unsigned next_register) {
  for (unsigned group = first_group; group < end_group; ++group) {
    registers_[group] = next_register;
    next_register += sizes_[group];
  }
  return next_register;
}

// A pointer in an even register before a free one becomes an address where it is, with one instruction less.
unsigned Arguments::place_user_groups(unsigned next, bool pads_pointers) {
  const auto place_slot = [&](UserData slot) { next = place(number(slot), number(slot) + 1, next); };
  const auto pad = [&] { next += pads_pointers ? next % 2 : 0; };

  // The driver's prologs expect these three slots first, in this order.
  const bool has_prolog = sizes_[number(UserData::prolog_inputs)] != 0;
  place_slot(UserData::prolog_inputs);
  if (has_prolog) place_slot(UserData::vertex_buffers);
  place_slot(UserData::draw_parameters);
  for (const UserData slot : kPlainSlots) place_slot(slot);

  for (const UserData slot : kPointerSlots) {
    if (sizes_[number(slot)] == 0 || (has_prolog && slot == UserData::vertex_buffers)) continue;
    pad();
    place_slot(slot);
    pad();
  }
  // The driver writes the pointers of neighbouring sets to neighbouring registers.
  for (unsigned group = kFirstSet; group < kFirstSystem; ++group) {
    if (sizes_[group] == 0) continue;
    if (group == kFirstSet || sizes_[group - 1] == 0) pad();
    next = place(group, group + 1, next);
    if (group + 1 == kFirstSystem || sizes_[group + 1] == 0) pad();
  }
  return next;
}

unsigned Arguments::place_user_sgprs(UserDataMap& map) {
  const unsigned base = stage_ == HardwareStage::ngg ? kNggFirstUserSgpr : 0;
  const unsigned first = stage_ == HardwareStage::ngg ? base : kRingTableSgprs;
  unsigned next = place_user_groups(first, true);
  if (next - first > user_sgpr_limit()) next = place_user_groups(first, false);
  if (next - first > user_sgpr_limit()) throw ir::InternalError("too many user SGPRs");

  for (unsigned group = 0; group < kFirstSystem; ++group) {
    if (sizes_[group] == 0) continue;
    (group < kFirstSet ? map.slots[group] : map.sets[group - kFirstSet]) = {
        static_cast<int8_t>(registers_[group] - base), sizes_[group]};
  }
  map[UserData::ring_table] = {0, kRingTableSgprs};
  map.sgpr_count = next - base;
  return next;
}

unsigned Arguments::assign(ir::Function& function, ShaderInfo& info) {
  const unsigned sgprs = place(kFirstSystem, kFirstPixel, place_user_sgprs(info.user_data));
  info.resources.sgprs = sgprs + 1;
  info.resources.vgprs = std::max({place(kFirstPixel, kGroups, 0), fixed_vgprs_, unsigned{info.resources.vgprs}});

  for (ir::Instruction& instruction : function.instructions) {
    if (instruction.op != ir::Op::argument) continue;
    auto argument = instruction.as<ir::Argument>();
    const unsigned name = argument.first_register;
    if (name < kNamesPerGroup) continue;
    argument.first_register = registers_[name / kNamesPerGroup - 1] + name % kNamesPerGroup;
    instruction.payload = ir::to_bits(argument);
  }
  return stage_ == HardwareStage::ngg ? kNggScratchOffsetSgpr : sgprs;
}

}  // namespace vkgraft::radv
