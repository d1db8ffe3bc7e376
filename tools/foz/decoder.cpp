#include "tools/foz/decoder.h"

#include <algorithm>

#include "tools/foz/bounded_json.h"
#include "tools/system/error.h"

namespace vkgraft::tools::foz {

void* Record::allocate(size_t size) {
  blocks_.push_back(std::make_unique<char[]>(size));
  if (!root_) root_ = blocks_.front().get();
  return blocks_.back().get();
}

const char* Decoder::text(Json json) { return json ? copy(json.text()) : nullptr; }

const char* Decoder::copy(std::string_view bytes) {
  char* kept = allocate<char>(bytes.size() + 1);
  bytes.copy(kept, bytes.size());
  return kept;
}

std::string_view Decoder::take_name(std::string_view& names) {
  names.remove_prefix(names.find('.') + 1);
  const std::string_view name = names.substr(0, names.find(','));
  names.remove_prefix(name.size());
  return name;
}

void Decoder::refuse_short_list(uint64_t length) {
  throw Error("a list has fewer than the " + std::to_string(length) + " items that its count says");
}

void* Decoder::chain(Json list) {
  VkBaseOutStructure head{};
  VkBaseOutStructure* last = &head;
  for (const Json item : list.items()) {
    const uint64_t type = item["sType"].integer();
    const auto known = std::find_if(extensions_.begin(), extensions_.end(),
                                    [&](const Extension& extension) { return uint64_t{extension.type} == type; });
    if (known == extensions_.end()) {
      // A feature that we cannot name stays off; the pipelines that need it show that by structures of their own.
      if (!resolver_) continue;
      throw Unavailable("it uses the unknown structure type " + std::to_string(type));
    }
    last->pNext = static_cast<VkBaseOutStructure*>(known->read(*this, item));
    last = last->pNext;
  }
  return head.pNext;
}

void* Decoder::resolve(Json json, Tag tag) {
  if (!json) return nullptr;
  const std::optional<Hash> hash = parse_hash(json.text());
  if (!hash) throw Error(json_string(json.text()) + " is not a hash");
  return *hash == 0 ? nullptr : resolver_->resolve({tag, *hash});
}

Record read_entry(const Archive& archive, Key key, Resolver* resolver, std::span<const Decoder::Extension> extensions,
                  void (*decode_entry)(Decoder&, Json root, Key key)) {
  const std::string payload = archive.read(key);
  Record record;
  Decoder decoder(record, resolver, extensions);
  JsonDocument document;
  try {
    decode_entry(decoder, document.parse(bounded_json(payload)), key);
  } catch (const Unavailable&) {
    throw;
  } catch (const Error& error) {
    if (key.is_pipeline()) throw;  // Whoever asked for a pipeline names it.
    throw Error(to_string(key) + ": " + error.what());
  }
  return record;
}

}  // namespace vkgraft::tools::foz
