#include "simulator/gpu/memory.h"

#include <algorithm>
#include <cinttypes>

#include "simulator/fault.h"

namespace vkgraft::simulator {

const Memory::Mapping* Memory::find(uint64_t address) const {
  address &= kAddressMask;
  const auto after = entries_.upper_bound(address);
  if (after == entries_.begin()) return nullptr;
  const Mapping& mapping = std::prev(after)->second.mapping;
  return address - mapping.address < mapping.size ? &mapping : nullptr;
}

uint8_t* Memory::search(uint64_t address, uint64_t size, bool for_write) {
  const char* access = for_write ? "write" : "read";
  const Mapping* mapping = find(address);
  if (mapping == nullptr) fault("%s of unmapped address %#" PRIx64, access, address);
  const uint64_t offset = address - mapping->address;
  if (size > mapping->size - offset) {
    fault("%s of %" PRIu64 " bytes at %#" PRIx64 " runs past the end of its mapping", access, size, address);
  }
  if (mapping->host == nullptr) {
    if (size > unbound_.size()) unmodelled("wide access to an unbound sparse range at %#" PRIx64, address);
    std::fill_n(unbound_.begin(), size, 0);
    return unbound_.data();
  }
  if (for_write && !mapping->writable) fault("write to read-only address %#" PRIx64, address);
  recent_ = *mapping;
  return mapping->host + offset;
}

uint64_t Memory::contiguous_bytes(uint64_t address, uint64_t size) const {
  const Mapping* mapping = find(address);
  if (mapping == nullptr) return size;
  if (mapping->host == nullptr) size = std::min<uint64_t>(size, unbound_.size());
  return std::min(size, mapping->address + mapping->size - (address & kAddressMask));
}

void Memory::read(uint64_t address, void* data, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    const uint64_t piece = contiguous_bytes(address + done, size - done);
    std::memcpy(static_cast<uint8_t*>(data) + done, readable(address + done, piece), piece);
    done += piece;
  }
}

void Memory::write(uint64_t address, const void* data, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    const uint64_t piece = contiguous_bytes(address + done, size - done);
    std::memcpy(writable(address + done, piece), static_cast<const uint8_t*>(data) + done, piece);
    done += piece;
  }
}

void Memory::map(const Mapping& mapping, std::shared_ptr<void> owner) {
  unmap(mapping.address, mapping.size);
  Entry entry{mapping, std::move(owner)};
  entry.mapping.address &= kAddressMask;
  entries_.emplace(mapping.address & kAddressMask, std::move(entry));
}

void Memory::unmap(uint64_t address, uint64_t size) {
  address &= kAddressMask;
  const uint64_t end = address + size;
  recent_ = {};
  const Mapping* first = find(address);
  auto position = entries_.lower_bound(first != nullptr ? first->address : address);
  while (position != entries_.end() && position->first < end) {
    const Entry entry = position->second;
    const Mapping& old = entry.mapping;
    position = entries_.erase(position);
    if (old.address < address) {
      entries_.emplace(old.address, Entry{{old.address, address - old.address, old.host, old.writable}, entry.owner});
    }
    if (old.address + old.size > end) {
      uint8_t* host = old.host != nullptr ? old.host + (end - old.address) : nullptr;
      entries_.emplace(end, Entry{{end, old.address + old.size - end, host, old.writable}, entry.owner});
    }
  }
}

void Memory::unmap_all_of(const void* owner) {
  recent_ = {};
  std::erase_if(entries_, [owner](const auto& item) { return item.second.owner.get() == owner; });
}

}  // namespace vkgraft::simulator
