#pragma once

#include <cstdint>
#include <cstring>

#include "compiler/radv/profile/profile.h"

// Fields of a binary's header by name. The bytes must be at least as long as the profile's header.
namespace vkgraft::radv {

class HeaderReader {
 public:
  HeaderReader(const Profile& profile, const char* bytes) : profile_(profile), bytes_(bytes) {}

  uint64_t get(Field field, unsigned index = 0) const {
    const Place& place = profile_[field];
    uint64_t value = 0;
    if (index < place.count) std::memcpy(&value, bytes_ + place.offset + index * place.size, place.size);
    return value;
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

  void set(Field field, uint64_t value, unsigned index = 0) {
    const Place& place = profile_[field];
    if (index < place.count) std::memcpy(bytes_ + place.offset + index * place.size, &value, place.size);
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
