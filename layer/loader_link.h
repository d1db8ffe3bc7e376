#pragma once

#include <vulkan/vk_layer.h>

#include "layer/chain.h"

namespace vkgraft::layer {

// Takes this layer's link from the loader's struct in a create info, and leaves the next layer's in its place.
template <typename LoaderInfo>
auto* take_loader_link(const void* chain, VkStructureType type) {
  const LoaderInfo* info = find_struct<LoaderInfo>(chain, type);
  while (info && info->function != VK_LAYER_LINK_INFO) info = find_struct<LoaderInfo>(info->pNext, type);
  auto* link = info ? info->u.pLayerInfo : nullptr;
  if (link) const_cast<LoaderInfo*>(info)->u.pLayerInfo = link->pNext;
  return link;
}

}  // namespace vkgraft::layer
