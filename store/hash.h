#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace vkgraft::store {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;
  bool operator==(const Digest&) const = default;
};

struct DigestHasher {
  size_t operator()(const Digest& digest) const { return digest.low; }
};

// XXH3. The values are in logs and caches, so they never change.
Digest digest_of(const void* data, size_t size);
uint64_t hash_of(const void* data, size_t size, uint64_t seed = 0);

// The digest of a sequence of values. Gathering them first is faster than streaming for the small inputs here.
class DigestBuilder {
 public:
  DigestBuilder() { bytes_.reserve(kUsualSize); }

  template <typename T>
  DigestBuilder& add(const T& value) {
    static_assert(std::has_unique_object_representations_v<T> && !std::is_pointer_v<T>, "only the value may count");
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  template <typename T>
  DigestBuilder& add_all(std::span<const T> values) {
    static_assert(std::has_unique_object_representations_v<T> && !std::is_pointer_v<T>, "only the values may count");
    return add_text({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  DigestBuilder& add_text(std::string_view text) {
    add(uint64_t{text.size()});
    bytes_.append(text);
    return *this;
  }

  Digest finish() const { return digest_of(bytes_.data(), bytes_.size()); }

 private:
  static constexpr size_t kUsualSize = 1000;
  std::string bytes_;
};

inline constexpr size_t kHexDigits = 16;

// Each gives that many lower-case digits.
std::string to_hex(uint64_t value);
void write_hex(uint64_t value, char* digits);
// Up to sixteen digits of either case.
std::optional<uint64_t> from_hex(std::string_view text);

}  // namespace vkgraft::store
