#include "simulator/graphics/attribute_ring.h"

#include <cinttypes>

#include "simulator/graphics/primitive.h"
#include "simulator/graphics/register_fields.h"

namespace vkgraft::simulator::graphics {
namespace {

// One parameter of 32 threads lies side by side. Offsets count in these rows too.
constexpr unsigned kParameterBytes = 16, kRowThreads = 32, kRowBytes = kParameterBytes * kRowThreads;
constexpr unsigned kOffsetBits = 15;
constexpr uint32_t kOtherBits = 0x5a5u << kOffsetBits;  // Arbitrary, so that code which keeps them is caught.
constexpr unsigned kOffsets = 7;

const char* name(AttributeRing::Release by) {
  return by == AttributeRing::Release::position ? "position" : "primitive";
}

}  // namespace

AttributeRing::AttributeRing(const Registers& registers)
    : base_((uint64_t{registers[SPI_ATTRIBUTE_RING_BASE]} << 16) & Memory::kAddressMask),
      vertex_parameters_(registers.read(kLastVertexParameter) + 1),
      parameters_(parameter_count(registers)) {}

void AttributeRing::begin_subgroup(unsigned threads) {
  threads_ = (threads + kRowThreads - 1) / kRowThreads * kRowThreads;
  offset_ = offset_ % kOffsets + 1;
  progress_ = {};
}

uint32_t AttributeRing::offset_word() const { return offset_ | kOtherBits; }

AttributeRing::Slot AttributeRing::store(const Wave& wave, uint64_t address) {
  const uint64_t offset = (address & Memory::kAddressMask) - base_ - offset_ * kRowBytes;
  if (offset >= uint64_t{threads_} * parameters_ * kParameterBytes || offset % 4 != 0) {
    fault("the store to %#" PRIx64 " misses the subgroup's part of the attribute ring, of %u parameters for %u threads",
          address, parameters_, threads_);
  }
  const unsigned row = offset / kRowBytes, in_row = offset % kRowBytes;
  const Slot slot{row / parameters_ * kRowThreads + in_row / kParameterBytes, row % parameters_,
                  in_row % kParameterBytes / 4};
  if (slot.parameter >= kMaxParameters) fault("parameter %u does not exist", slot.parameter);

  const Release by = slot.parameter < vertex_parameters_ ? Release::position : Release::primitive;
  Progress& progress = progress_[wave.index()][static_cast<size_t>(by)];
  if (progress.is_released) fault("parameter %u is stored after the %s export", slot.parameter, name(by));
  progress.last_store = wave.stores_begun();
  return slot;
}

void AttributeRing::release(const Wave& wave, Release by) {
  Progress& progress = progress_[wave.index()][static_cast<size_t>(by)];
  if (progress.last_store > wave.stores_finished()) {
    fault("the %s export comes before the wait for the stores to the attribute ring (vscnt)", name(by));
  }
  progress.is_released = true;
}

}  // namespace vkgraft::simulator::graphics
