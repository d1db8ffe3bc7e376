#include "tools/verify/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vkgraft::tools::verify {
namespace {

bool is_integer(const Slot& slot) {
  return slot.encoding == Encoding::signed_integer || slot.encoding == Encoding::unsigned_integer;
}

// A pointer differs from one device to the next.
bool is_comparable(const Slot& slot, uint64_t reference) {
  return slot.encoding != Encoding::pointer && std::isfinite(value_of(slot, reference));
}

template <class Function>
void for_each_written(const Output& output, Function visit) {
  if (output.before == output.after) return;
  output.layout.for_each(output.after.size(), [&](const Slot& slot) {
    const uint64_t bits = load(output.after, slot);
    if (is_comparable(slot, bits) && (output.before.empty() || load(output.before, slot) != bits)) visit(slot, bits);
  });
}

double scale_of(const Output& output) {
  double largest = 0;
  for_each_written(output, [&](const Slot& slot, uint64_t bits) {
    if (!is_integer(slot)) largest = std::max(largest, std::abs(value_of(slot, bits)));
  });
  return std::min(largest, 1.0);
}

bool within_tolerance(const Slot& slot, double a, double b, double scale, double tolerance) {
  constexpr double kRoundingSlack = 1.001;  // A step of a normalised format is not exact in binary.
  const double larger = std::max(std::abs(a), std::abs(b));
  return std::isfinite(b) &&
         std::abs(a - b) <= std::max(tolerance * std::max(larger, scale), kRoundingSlack * step_at(slot, larger));
}

std::string place_of(const Output& output, const Slot& slot) {
  const uint32_t byte = slot.bit_offset / 8;
  if (!output.element) return fmt::format("byte {}", byte);
  const std::vector<Slot>& components = output.layout.repeated;
  const auto component = std::find_if(components.begin(), components.end(), [&](const Slot& other) {
    return other.bit_offset == slot.bit_offset % (output.layout.stride * 8);
  });
  return fmt::format("{} {}, component {}", output.element, byte / output.layout.stride,
                     component - components.begin());
}

std::string show(const Slot& slot, uint64_t bits) { return fmt::format("{:.10g} ({:#x})", value_of(slot, bits), bits); }

void note(Mismatch& mismatch, const Output& output, const Slot& slot, uint64_t expected, uint64_t found) {
  if (mismatch.count++ > 0) return;
  mismatch = {1, output.name + ", " + place_of(output, slot), show(slot, expected), show(slot, found)};
}

void compare_output(const Output& reference, const Output& other, double tolerance, Mismatch& mismatch) {
  if (reference.after == other.after) return;
  if (reference.after.size() != other.after.size()) {
    if (mismatch.count++ > 0) return;
    mismatch = {1, reference.name, fmt::format("{} bytes", reference.after.size()),
                fmt::format("{} bytes", other.after.size())};
    return;
  }
  const double scale = scale_of(reference);
  // Each slot is made equal once it is judged, which leaves the bytes between slots.
  std::string rest = other.after;
  reference.layout.for_each(rest.size(), [&](const Slot& slot) {
    const uint64_t expected = load(reference.after, slot);
    const uint64_t found = load(other.after, slot);
    if (expected == found) return;
    store(rest, slot, expected);
    if (!is_comparable(slot, expected)) return;
    if (tolerance == 0 || is_integer(slot) ||
        !within_tolerance(slot, value_of(slot, expected), value_of(slot, found), scale, tolerance)) {
      note(mismatch, reference, slot, expected, found);
    }
  });
  if (reference.element) return;  // The unused bits of a texel are undefined.
  for (uint32_t byte = 0; byte < rest.size(); ++byte) {
    const Slot padding{byte * 8, 8, Encoding::unsigned_integer};
    if (rest[byte] == reference.after[byte]) continue;
    note(mismatch, reference, padding, load(reference.after, padding), load(rest, padding));
  }
}

}  // namespace

Mismatch compare(const std::vector<Output>& reference, const std::vector<Output>& other, double tolerance) {
  Mismatch mismatch;
  for (size_t i = 0; i < reference.size(); ++i) compare_output(reference[i], other.at(i), tolerance, mismatch);
  return mismatch;
}

Mismatch compare_exactly(const std::vector<Output>& reference, const std::vector<Output>& other) {
  Mismatch mismatch;
  for (size_t i = 0; i < reference.size(); ++i) {
    if (reference[i].exact) compare_output(reference[i], other.at(i), 0, mismatch);
  }
  return mismatch;
}

bool was_written(const Output& output) {
  bool written = false;
  for_each_written(output, [&](const Slot& /*slot*/, uint64_t /*bits*/) { written = true; });
  return written;
}

}  // namespace vkgraft::tools::verify
