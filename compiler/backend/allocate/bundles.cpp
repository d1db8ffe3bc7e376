#include "compiler/backend/allocate/bundles.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace vkgraft::backend {
namespace {

// Ragged bundles that are much wider than their groups leave holes that nothing fills.
constexpr int kMaxGrowth = 3;
constexpr int kMaxGrownSpan = 8;

int modulo(int value, int power_of_two) { return value & (power_of_two - 1); }

}  // namespace

Bundles::Bundles(const Program& program, const Liveness& liveness, unsigned vector_limit)
    : program_(program),
      liveness_(liveness),
      vector_limit_(vector_limit),
      members_(program.virtuals.size()),
      bundles_(program.virtuals.size()),
      value_of_(program.virtuals.size()) {
  std::iota(value_of_.begin(), value_of_.end(), 0);
  for (VirtualId id = 0; id < program.virtuals.size(); ++id) {
    const Virtual& info = program.virtuals[id];
    Bundle& bundle = bundles_[info.group];
    members_[id] = {info.group, bundle.first_member, static_cast<int>(id - info.group)};
    bundle.first_member = id;
    bundle.weight += liveness.segments(id).size();
    bundle.highest = info.group_size - 1;
    if (!info.is_vector) bundle.alignment = std::min(std::bit_floor<unsigned>(info.group_size), 4U);
  }
  for (const Operand arguments : {program.scalar_arguments, program.vector_arguments}) {
    if (!arguments.is_off()) bundles_[arguments.value].alignment = Bundle::kFixed;
  }
}

void Bundles::coalesce(bool with_phis) {
  struct Copy {
    VirtualId to;
    VirtualId from;
    unsigned loop_depth;
  };
  std::vector<Copy> copies;
  for (const Block& block : program_.blocks) {
    for (uint32_t i = block.begin; i < block.end; ++i) {
      const Instruction& instruction = program_.instructions[i];
      if (instruction.pseudo != Pseudo::copy) continue;
      const Operand to = program_.definitions(instruction)[0];
      const Operand from = program_.sources(instruction)[0];
      if (to.kind != from.kind) continue;
      if (liveness_.is_written_once(to.value) && liveness_.is_written_once(from.value))
        value_of_[to.value] = value_of_[from.value];
      if (with_phis || instruction.order != Order::fence) copies.push_back({to.value, from.value, block.loop_depth});
    }
  }
  std::stable_sort(copies.begin(), copies.end(),
                   [](const Copy& a, const Copy& b) { return a.loop_depth > b.loop_depth; });
  for (const Copy& copy : copies) join(copy.to, copy.from, 0);
}

bool Bundles::join(VirtualId first, VirtualId second, int distance) {
  if (members_[first].bundle == members_[second].bundle)
    return members_[second].offset - members_[first].offset == distance;
  if (bundle_of(first).weight < bundle_of(second).weight) {
    std::swap(first, second);
    distance = -distance;
  }
  const uint32_t host_index = members_[first].bundle;
  Bundle& host = bundles_[host_index];
  const Bundle& guest = bundle_of(second);
  const int shift = members_[first].offset + distance - members_[second].offset;
  Occupancy& occupancy = occupancy_of(host);
  Bundle grown = host;
  if (!fit_shapes(grown, guest, shift, program_.virtuals[first].is_vector) || collides(occupancy, guest, shift))
    return false;

  occupy(occupancy, guest, shift);
  grown.weight += guest.weight;
  if (guest.occupancy != kNone) occupancies_[guest.occupancy] = {};
  for (VirtualId id = guest.first_member; id != kNone;) {
    const Member old = members_[id];
    members_[id] = {host_index, grown.first_member, old.offset + shift};
    grown.first_member = id;
    id = old.next;
  }
  host = grown;
  return true;
}

bool Bundles::fit_shapes(Bundle& host, const Bundle& guest, int shift, bool is_vector) const {
  const int widest = std::max(host.span(), guest.span());
  const int guest_phase = guest.phase + shift;
  if (modulo(host.phase - guest_phase, std::min(host.alignment, guest.alignment)) != 0) return false;
  if (guest.alignment > host.alignment) {
    host.alignment = guest.alignment;
    host.phase = modulo(guest_phase, guest.alignment);
  }
  host.lowest = std::min<int>(host.lowest, guest.lowest + shift);
  host.highest = std::max<int>(host.highest, guest.highest + shift);
  if (host.alignment != Bundle::kFixed)
    return host.span() <= std::max(widest, std::min(widest + kMaxGrowth, kMaxGrownSpan));
  // Arguments start at register 0, and nothing lies below it.
  const bool starts_at_zero = modulo(host.phase - host.lowest, Bundle::kFixed) == 0;
  return starts_at_zero && host.span() <= widest + kMaxGrowth &&
         host.span() <= static_cast<int>(is_vector ? vector_limit_ : isa::kSgprCount) / 2;
}

namespace {

template <typename Iterator>
Iterator first_that_reaches(Iterator begin, Iterator end, int offset, uint32_t gap) {
  return std::partition_point(
      begin, end, [&](const auto& o) { return o.offset < offset || (o.offset == offset && o.segment.end <= gap); });
}

}  // namespace

bool Bundles::collides(const Occupancy& occupancy, const Bundle& guest, int shift) const {
  for (VirtualId id = guest.first_member; id != kNone; id = members_[id].next) {
    const int offset = members_[id].offset + shift;
    for (const Segment segment : liveness_.segments(id)) {
      auto other = first_that_reaches(occupancy.begin(), occupancy.end(), offset, segment.begin);
      for (; other != occupancy.end() && other->offset == offset && other->segment.begin < segment.end; ++other) {
        if (other->value != value_of_[id]) return true;
      }
    }
  }
  return false;
}

void Bundles::occupy(Occupancy& occupancy, const Bundle& bundle, int shift) const {
  for (VirtualId id = bundle.first_member; id != kNone; id = members_[id].next) {
    const int offset = members_[id].offset + shift;
    for (Segment segment : liveness_.segments(id)) {
      const auto first = first_that_reaches(occupancy.begin(), occupancy.end(), offset, segment.begin);
      auto last = first;
      for (; last != occupancy.end() && last->offset == offset && last->segment.begin < segment.end; ++last) {
        segment = {std::min(segment.begin, last->segment.begin), std::max(segment.end, last->segment.end)};
      }
      occupancy.insert(occupancy.erase(first, last), {offset, segment, value_of_[id]});
    }
  }
}

Bundles::Occupancy& Bundles::occupancy_of(Bundle& bundle) {
  if (bundle.occupancy == kNone) {
    bundle.occupancy = occupancies_.size();
    occupancies_.emplace_back().reserve(2 * bundle.weight + 2);
    occupy(occupancies_.back(), bundle, 0);
  }
  return occupancies_[bundle.occupancy];
}

}  // namespace vkgraft::backend
