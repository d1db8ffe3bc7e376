#pragma once

#include <vulkan/vk_layer.h>

#include "layer/chain.h"

namespace vkgraft::layer {

template <typename LoaderInfo>
const LoaderInfo* find_loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  const LoaderInfo* info = find_struct<LoaderInfo>(chain, type);
  while (info && info->function != function) info = find_struct<LoaderInfo>(info->pNext, type);
  return info;
}

// Takes this layer's link from the loader's struct in a create info, and leaves the next layer's in its place.
template <typename LoaderInfo>
auto* take_loader_link(const void* chain, VkStructureType type) {
  const LoaderInfo* info = find_loader_info<LoaderInfo>(chain, type, VK_LAYER_LINK_INFO);
  auto* link = info ? info->u.pLayerInfo : nullptr;
  if (link) const_cast<LoaderInfo*>(info)->u.pLayerInfo = link->pNext;
  return link;
}

}  // namespace vkgraft::layer
