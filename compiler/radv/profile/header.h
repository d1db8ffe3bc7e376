#pragma once

#include <cstdint>
#include <cstring>

#include "compiler/radv/profile/profile.h"

// Fields of a binary's header by name. The bytes must be at least as long as the profile's header. `get` and `set` stay
// out of line: a copy for each of the many fields would miss the instruction cache for every pipeline.
namespace vkgraft::radv {

// With a constant size, memcpy is one move and not a call.
inline void copy_field(void* to, const void* from, uint8_t size) {
  if (size == 1) {
    std::memcpy(to, from, 1);
  } else if (size == 4) {
    std::memcpy(to, from, 4);
  } else if (size == 2) {
    std::memcpy(to, from, 2);
  } else if (size == 8) {
    std::memcpy(to, from, 8);
  }
}

class HeaderReader {
 public:
  HeaderReader(const Profile& profile, const char* bytes) : profile_(profile), bytes_(bytes) {}

  [[gnu::noinline]] uint64_t get(Field field, unsigned index = 0) const {
    const Place& place = profile_[field];
    uint64_t value = 0;
    if (index < place.count) copy_field(&value, bytes_ + place.offset + index * place.size, place.size);
    return place.mask ? (value & place.mask) >> place.shift : value;
  }

  // The counterpart of HeaderWriter::transfer.
  template <typename Value>
  void transfer(Field field, Value& value, unsigned index = 0) const {
    value = static_cast<Value>(get(field, index));
  }

 private:
  const Profile& profile_;
  const char* bytes_;
};

class HeaderWriter {
 public:
  HeaderWriter(const Profile& profile, char* bytes) : profile_(profile), bytes_(bytes) {}

  [[gnu::noinline]] void set(Field field, uint64_t value, unsigned index = 0) {
    const Place& place = profile_[field];
    if (index >= place.count) return;
    if (place.mask) value = (bytes_[place.offset] & ~place.mask) | (value << place.shift & place.mask);
    copy_field(bytes_ + place.offset + index * place.size, &value, place.size);
  }

  void fill(Field field, uint64_t value) {
    for (unsigned index = 0; index < profile_[field].count; ++index) set(field, value, index);
  }

  void transfer(Field field, uint64_t value, unsigned index = 0) { set(field, value, index); }

 private:
  const Profile& profile_;
  char* bytes_;
};

}  // namespace vkgraft::radv
