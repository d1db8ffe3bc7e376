#include "store/hash.h"

#include <charconv>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace vkgraft::store {

Digest digest_of(const void* data, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(data, size);
  return {hash.low64, hash.high64};
}

uint64_t hash_of(const void* data, size_t size, uint64_t seed) { return XXH3_64bits_withSeed(data, size, seed); }

void write_hex(uint64_t value, char* digits) {
  for (size_t at = kHexDigits; at-- > 0; value >>= 4) digits[at] = "0123456789abcdef"[value & 15];
}

std::string to_hex(uint64_t value) {
  std::string text(kHexDigits, '0');
  write_hex(value, text.data());
  return text;
}

std::optional<uint64_t> from_hex(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace vkgraft::store
