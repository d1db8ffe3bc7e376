#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>

namespace vkgraft::simulator {

// The GPU's address space. Addresses have 48 bits; the bits above are ignored, as on hardware.
// Mappings do not change while a submission runs, so host pointers stay valid until it ends.
class Memory {
 public:
  static constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;

  struct Mapping {
    uint64_t address = 0;
    uint64_t size = 0;
    uint8_t* host = nullptr;  // Null in an unbound range of a sparse resource.
    bool writable = true;
  };

  // The host's view of a range that lies within one mapping. Any other range is a fault.
  const uint8_t* readable(uint64_t address, uint64_t size) { return locate(address, size, false); }
  uint8_t* writable(uint64_t address, uint64_t size) { return locate(address, size, true); }

  // These may span mappings.
  void read(uint64_t address, void* data, uint64_t size);
  void write(uint64_t address, const void* data, uint64_t size);

  template <typename T>
  T load(uint64_t address) {
    T value;
    std::memcpy(&value, readable(address, sizeof value), sizeof value);
    return value;
  }
  template <typename T>
  void store(uint64_t address, T value) {
    std::memcpy(writable(address, sizeof value), &value, sizeof value);
  }

  // The mapping that holds the address, or null.
  const Mapping* find(uint64_t address) const;

  // Replaces whatever the range held. The owner keeps the host memory alive while it is mapped.
  void map(const Mapping& mapping, std::shared_ptr<void> owner);
  void unmap(uint64_t address, uint64_t size);
  void unmap_all_of(const void* owner);

 private:
  struct Entry {
    Mapping mapping;
    std::shared_ptr<void> owner;
  };

  uint8_t* locate(uint64_t address, uint64_t size, bool for_write) {
    const uint64_t offset = (address & kAddressMask) - recent_.address;
    if (offset < recent_.size && size <= recent_.size - offset && (recent_.writable || !for_write)) {
      return recent_.host + offset;
    }
    return search(address & kAddressMask, size, for_write);
  }
  uint8_t* search(uint64_t address, uint64_t size, bool for_write);
  uint64_t contiguous_bytes(uint64_t address, uint64_t size) const;

  std::map<uint64_t, Entry> entries_;
  Mapping recent_;
  std::array<uint8_t, 4096> unbound_{};  // Stands in for unbound ranges: reads give zero and writes are lost.
};

}  // namespace vkgraft::simulator
