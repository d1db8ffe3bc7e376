#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <forward_list>
#include <initializer_list>
#include <string>
#include <string_view>

// Reading and editing pNext chains. The program's structs are never written to.
namespace vkgraft::layer {

inline const void* find_in_chain(const void* chain, VkStructureType type) {
  const auto* node = static_cast<const VkBaseInStructure*>(chain);
  while (node && node->sType != type) node = node->pNext;
  return node;
}

template <typename Struct>
const Struct* find_struct(const void* chain, VkStructureType type) {
  return static_cast<const Struct*>(find_in_chain(chain, type));
}

// The first thing that keeps a pipeline from vkgraft's compiler, in words for the log.
class Obstacle {
 public:
  explicit operator bool() const { return !reason_.empty(); }
  const std::string& reason() const { return reason_; }

  void note(std::string_view reason) {
    if (reason_.empty()) reason_ = reason;
  }
  void note(const Obstacle& other) { note(other.reason_); }

  // `owner` names what the chain or the flags belong to.
  void allow_structs(const char* owner, const void* chain, std::initializer_list<VkStructureType> known);
  void allow_flags(const char* owner, uint64_t flags, uint64_t known);

 private:
  std::string reason_;
};

// Whether such a struct may be in the chain of a pipeline that vkgraft compiles.
bool understands_pipeline_struct(VkStructureType type);

// A private version of a pipeline's chain. It shares the unchanged tail with the original.
class ChainEditor {
 public:
  explicit ChainEditor(const void* chain) : head_(chain) {}

  const void* head() const { return head_; }

  // Puts a copy first, in place of any struct of its type. One that lies behind a struct newer than the headers has to
  // stay, but the driver reads only the first.
  template <typename Struct>
  void put(Struct value) {
    static_assert(sizeof(Struct) <= sizeof(Node));
    remove(value.sType);
    value.pNext = const_cast<void*>(head_);
    head_ = copy(&value, sizeof value);
  }

  void remove(VkStructureType type);

 private:
  using Node = std::array<uint64_t, 8>;

  VkBaseInStructure* copy(const void* value, size_t size);

  const void* head_;
  std::forward_list<Node> nodes_;
};

// The flags of a create info, from whichever place holds them.
VkPipelineCreateFlags2 pipeline_flags(VkPipelineCreateFlags flags, const void* chain);

}  // namespace vkgraft::layer
