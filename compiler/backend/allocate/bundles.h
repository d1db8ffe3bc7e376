#pragma once

#include <vector>

#include "compiler/backend/liveness.h"

namespace vkgraft::backend {

// Virtual registers that are placed together, each at a fixed distance from the others. A bundle starts as a group,
// and grows when the two sides of a copy can share a register.
struct Bundle {
  static constexpr int kFixed = 1024;  // An alignment that leaves one place.

  VirtualId first_member = kNone;
  uint32_t weight = 0;         // Its members' segments.
  uint32_t occupancy = kNone;  // Made when something joins it.
  int16_t lowest = 0;          // Of the members' offsets.
  int16_t highest = 0;
  int16_t alignment = 1;  // Offset 0 lies at a register r with (r + phase) % alignment == 0.
  int16_t phase = 0;

  int span() const { return highest - lowest + 1; }
};

class Bundles {
 public:
  struct Member {
    uint32_t bundle = 0;
    VirtualId next = kNone;
    int offset = 0;
  };

  Bundles(const Program& program, const Liveness& liveness, unsigned vector_limit);

  // Joins the sides of as many copies as it can, those in the deepest loops first.
  void coalesce(bool with_phis);
  // Puts `second` so many registers behind `first`, if that is possible.
  bool join(VirtualId first, VirtualId second, int distance);

  const Member& member(VirtualId id) const { return members_[id]; }
  const Bundle& bundle_of(VirtualId id) const { return bundles_[members_[id].bundle]; }

 private:
  // Sorted by offset, then by time. Segments may overlap where they hold the same value, and are then one.
  struct Occupied {
    int offset;
    Segment segment;
    VirtualId value;
  };
  using Occupancy = std::vector<Occupied>;

  bool fit_shapes(Bundle& host, const Bundle& guest, int shift, bool is_vector) const;
  bool collides(const Occupancy& occupancy, const Bundle& guest, int shift) const;
  void occupy(Occupancy& occupancy, const Bundle& bundle, int shift) const;
  Occupancy& occupancy_of(Bundle& bundle);

  const Program& program_;
  const Liveness& liveness_;
  unsigned vector_limit_;
  std::vector<Member> members_;
  std::vector<Bundle> bundles_;      // By the first register of the group that it began as.
  std::vector<VirtualId> value_of_;  // The register that it is a copy of, or itself.
  std::vector<Occupancy> occupancies_;
};

}  // namespace vkgraft::backend
