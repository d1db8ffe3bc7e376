#include "tools/foz/shader_module.h"

#include <fmt/core.h>

#include "tools/foz/bounded_json.h"
#include "tools/json/json.h"
#include "tools/system/error.h"

namespace vkgraft::tools::foz {
namespace {

// Each word is an unsigned LEB128 number.
constexpr unsigned kDigitBits = 7;
constexpr unsigned kMoreDigits = 1 << kDigitBits;

std::vector<uint32_t> decode_words(std::string_view bytes) {
  std::vector<uint32_t> words;
  words.reserve(bytes.size());
  uint32_t word = 0;
  unsigned shift = 0;
  for (const unsigned char digit : bytes) {
    if (shift >= 32) throw Error("a word of its code is longer than 32 bits");
    word |= (digit & (kMoreDigits - 1)) << shift;
    shift += kDigitBits;
    if (digit & kMoreDigits) continue;
    words.push_back(word);
    word = shift = 0;
  }
  return words;
}

std::vector<uint32_t> decode_module(std::string_view payload, Hash hash) {
  const std::string_view text = payload.substr(0, payload.find('\0'));
  const std::string_view binary = payload.substr(std::min(text.size() + 1, payload.size()));
  JsonDocument document;
  const Json module = document.parse(bounded_json(text))["shaderModules"][to_string(hash)];
  if (!module) throw Error("its entry describes something else");

  std::vector<uint32_t> words;
  if (module["varintSize"]) {
    const uint64_t offset = std::min<uint64_t>(module["varintOffset"].integer(), binary.size());
    words = decode_words(binary.substr(offset, module["varintSize"].integer()));
  } else {
    const std::string code = decode_base64(module["code"].text());
    words.resize(code.size() / sizeof(uint32_t));
    code.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  }
  if (words.size() * sizeof(uint32_t) != module["codeSize"].integer()) throw Error("its code has the wrong length");
  return words;
}

}  // namespace

std::vector<uint32_t> read_shader_module(const Archive& archive, Hash hash) {
  const Key key{Tag::shader_module, hash};
  const std::string payload = archive.read(key);
  try {
    return decode_module(payload, hash);
  } catch (const Error& error) {
    throw Error(to_string(key) + " is damaged: " + error.what());
  }
}

void write_shader_module(ArchiveWriter& writer, Hash hash, std::span<const uint32_t> words) {
  std::string code;
  for (uint32_t word : words) {
    for (; word >= kMoreDigits; word >>= kDigitBits) code += static_cast<char>(word | kMoreDigits);
    code += static_cast<char>(word);
  }
  const std::string text = fmt::format(
      R"({{"version":6,"shaderModules":{{"{}":{{"varintOffset":0,"varintSize":{},"codeSize":{},"flags":0}}}}}})",
      to_string(hash), code.size(), words.size_bytes());
  writer.add({Tag::shader_module, hash}, text + '\0' + code);
}

std::string decode_base64(std::string_view text) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  uint32_t pending = 0;
  unsigned pending_bits = 0;
  for (const char letter : text.substr(0, text.find('='))) {
    const size_t digit = kAlphabet.find(letter);
    if (digit == std::string_view::npos) throw Error("its binary data is not base64");
    pending = pending << 6 | digit;
    pending_bits += 6;
    if (pending_bits < 8) continue;
    pending_bits -= 8;
    bytes += static_cast<char>(pending >> pending_bits);
  }
  return bytes;
}

}  // namespace vkgraft::tools::foz
