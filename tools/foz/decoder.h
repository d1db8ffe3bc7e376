#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include "tools/foz/records.h"
#include "tools/json/json.h"

// After volk, which has to be the one that includes Vulkan's header.
#include <vulkan/utility/vk_struct_helper.hpp>

// Defines how the JSON object `json` fills the structure `s`. Its sType, pNext and flags are filled in beforehand.
#define VKGRAFT_DECODE(Type)                                                   \
  static void decode([[maybe_unused]] Decoder& in, [[maybe_unused]] Json json, \
                     [[maybe_unused]] std::add_lvalue_reference_t<Type> s)

// Inside VKGRAFT_DECODE: fills each `s.member` from the JSON member of the same name.
#define VKGRAFT_MEMBERS(...) in.read_members(json, #__VA_ARGS__, __VA_ARGS__)

namespace vkgraft::tools::foz {

// Turns JSON into Vulkan structures, in the memory of one Record.
class Decoder {
 public:
  // A structure that may stand in a pNext chain.
  struct Extension {
    VkStructureType type;
    void* (*read)(Decoder&, Json);
  };

  template <class T>
  static Extension extension() {
    return {vku::GetSType<T>(), [](Decoder& in, Json json) -> void* { return in.pointer<T>(json); }};
  }

  Decoder(Record& record, Resolver* resolver, std::span<const Extension> extensions)
      : record_(record), resolver_(resolver), extensions_(extensions) {}

  Resolver& resolver() const { return *resolver_; }

  template <class T>
  T* allocate(size_t count = 1) {
    return static_cast<T*>(record_.allocate(sizeof(T[1]) * count));
  }

  template <class T>
  void read(Json json, T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(json.number());
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(json.integer());
    } else if constexpr (std::is_array_v<T>) {
      const std::vector<Json> items = json.items();
      for (size_t i = 0; i < items.size() && i < std::extent_v<T>; ++i) read(items[i], value[i]);
    } else {
      if constexpr (requires { value.sType; }) {
        value.sType = vku::GetSType<T>();
        value.pNext = chain(json["pNext"]);
      }
      if constexpr (requires { value.flags; }) read(json["flags"], value.flags);
      decode(*this, json, value);
    }
  }

  // `names` is the text "s.first, s.second".
  template <class... T>
  void read_members(Json json, std::string_view names, T&... members) {
    (read(json[take_name(names)], members), ...);
  }

  // Null if the value is absent.
  template <class T>
  T* pointer(Json json) {
    if (!json) return nullptr;
    T* value = allocate<T>();
    read(json, *value);
    return value;
  }

  template <class T>
  void read_pointer(Json json, const T*& value) {
    value = pointer<T>(json);
  }

  // Returns the length. An absent or empty list gives a null pointer.
  template <class T>
  uint32_t read_list(Json json, const T*& values) {
    const std::vector<Json> items = json.items();
    T* list = items.empty() ? nullptr : allocate<T>(items.size());
    for (size_t i = 0; i < items.size(); ++i) read(items[i], list[i]);
    values = list;
    return items.size();
  }

  // A list whose length is stated apart from it. The driver would read past the end of a shorter one.
  template <class T>
  void read_list_of(uint64_t length, Json json, const T*& values) {
    if (read_list(json, values) < length && values) refuse_short_list(length);
  }

  // A copy with a terminator, or null if the value is absent.
  const char* text(Json json);
  const char* copy(std::string_view bytes);

  template <class Handle>
  void read_handle(Json json, Tag tag, Handle& handle) {
    handle = static_cast<Handle>(resolve(json, tag));
  }

 private:
  static std::string_view take_name(std::string_view& names);
  [[noreturn]] static void refuse_short_list(uint64_t length);
  void* chain(Json list);
  void* resolve(Json json, Tag tag);

  Record& record_;
  Resolver* resolver_;
  std::span<const Extension> extensions_;
};

// Parses an entry, and gives `decode_entry` its root. An Error gains the entry's name.
Record read_entry(const Archive& archive, Key key, Resolver* resolver, std::span<const Decoder::Extension> extensions,
                  void (*decode_entry)(Decoder&, Json root, Key key));

inline void decode(Decoder& in, Json json, VkExtent2D& s) { VKGRAFT_MEMBERS(s.width, s.height); }

}  // namespace vkgraft::tools::foz
