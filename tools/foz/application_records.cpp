// The programs that wrote an archive, and their device features.

#include "tools/foz/bounded_json.h"
#include "tools/foz/decoder.h"
#include "tools/system/error.h"

namespace vkgraft::tools::foz {

VKGRAFT_DECODE(VkApplicationInfo) {
  VKGRAFT_MEMBERS(s.applicationVersion, s.engineVersion);
  s.apiVersion = json["apiVersion"] ? json["apiVersion"].integer() : VK_API_VERSION_1_3;
  s.pApplicationName = in.text(json["applicationName"]);
  s.pEngineName = in.text(json["engineName"]);
}

VKGRAFT_DECODE(VkPhysicalDeviceFeatures2) { in.read(json["robustBufferAccess"], s.features.robustBufferAccess); }
VKGRAFT_DECODE(VkPhysicalDeviceRobustness2FeaturesEXT) {
  VKGRAFT_MEMBERS(s.robustBufferAccess2, s.robustImageAccess2, s.nullDescriptor);
}
VKGRAFT_DECODE(VkPhysicalDeviceImageRobustnessFeatures) { VKGRAFT_MEMBERS(s.robustImageAccess); }
VKGRAFT_DECODE(VkPhysicalDevicePipelineRobustnessFeatures) { VKGRAFT_MEMBERS(s.pipelineRobustness); }
VKGRAFT_DECODE(VkPhysicalDeviceFragmentShadingRateFeaturesKHR) {
  VKGRAFT_MEMBERS(s.pipelineFragmentShadingRate, s.primitiveFragmentShadingRate, s.attachmentFragmentShadingRate);
}
VKGRAFT_DECODE(VkPhysicalDeviceMeshShaderFeaturesEXT) {
  VKGRAFT_MEMBERS(s.taskShader, s.meshShader, s.multiviewMeshShader, s.primitiveFragmentShadingRateMeshShader,
                  s.meshShaderQueries);
}
VKGRAFT_DECODE(VkPhysicalDeviceDescriptorBufferFeaturesEXT) {
  VKGRAFT_MEMBERS(s.descriptorBuffer, s.descriptorBufferCaptureReplay, s.descriptorBufferImageLayoutIgnored,
                  s.descriptorBufferPushDescriptors);
}
VKGRAFT_DECODE(VkPhysicalDeviceShaderObjectFeaturesEXT) { VKGRAFT_MEMBERS(s.shaderObject); }
VKGRAFT_DECODE(VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT) {
  VKGRAFT_MEMBERS(s.primitivesGeneratedQuery, s.primitivesGeneratedQueryWithRasterizerDiscard,
                  s.primitivesGeneratedQueryWithNonZeroStreams);
}
VKGRAFT_DECODE(VkPhysicalDeviceImage2DViewOf3DFeaturesEXT) { VKGRAFT_MEMBERS(s.image2DViewOf3D, s.sampler2DViewOf3D); }
VKGRAFT_DECODE(VkPhysicalDeviceMaintenance8FeaturesKHR) { VKGRAFT_MEMBERS(s.maintenance8); }

static void decode_info(Decoder& in, Json root, Key /*key*/) {
  in.read(root["applicationInfo"], *in.allocate<VkApplicationInfo>());
}

static void decode_features(Decoder& in, Json root, Key /*key*/) {
  in.read(root["physicalDeviceFeatures"], *in.allocate<VkPhysicalDeviceFeatures2>());
}

Application read_application(const Archive& archive, Hash hash) {
  static const Decoder::Extension kFeatures[] = {
      Decoder::extension<VkPhysicalDeviceRobustness2FeaturesEXT>(),
      Decoder::extension<VkPhysicalDeviceImageRobustnessFeatures>(),
      Decoder::extension<VkPhysicalDevicePipelineRobustnessFeatures>(),
      Decoder::extension<VkPhysicalDeviceFragmentShadingRateFeaturesKHR>(),
      Decoder::extension<VkPhysicalDeviceMeshShaderFeaturesEXT>(),
      Decoder::extension<VkPhysicalDeviceDescriptorBufferFeaturesEXT>(),
      Decoder::extension<VkPhysicalDeviceShaderObjectFeaturesEXT>(),
      Decoder::extension<VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT>(),
      Decoder::extension<VkPhysicalDeviceImage2DViewOf3DFeaturesEXT>(),
      Decoder::extension<VkPhysicalDeviceMaintenance8FeaturesKHR>(),
  };
  const Key key{Tag::application, hash};
  const auto read = [&](void (*decode_part)(Decoder&, Json, Key)) {
    if (archive.contains(key)) return read_entry(archive, key, nullptr, kFeatures, decode_part);
    Record defaults;
    Decoder decoder(defaults, nullptr, {});
    decode_part(decoder, {}, key);
    return defaults;
  };
  return {read(decode_info), read(decode_features)};
}

// The application of each pipeline that has a readable link.
static std::map<Key, Hash> read_links(const Archive& archive) {
  std::map<Key, Hash> owners;
  JsonDocument document;
  for (const Key key : archive.keys()) {
    if (key.tag != Tag::application_link) continue;
    try {
      const Json link = document.parse(bounded_json(archive.read(key)))["link"];
      const Key object{static_cast<Tag>(link["tag"].integer()), parse_hash(link["hash"].text()).value_or(0)};
      if (object.is_pipeline()) owners.emplace(object, parse_hash(link["application"].text()).value_or(0));
    } catch (const Error&) {
      continue;  // Its pipeline goes to the first application, like one that never had a link.
    }
  }
  return owners;
}

std::vector<ApplicationPipelines> pipelines_by_application(const Archive& archive) {
  std::vector<ApplicationPipelines> groups;
  std::map<Hash, size_t> group_of;
  for (const Key key : archive.keys()) {
    if (key.tag != Tag::application) continue;
    group_of[key.hash] = groups.size();
    groups.push_back({key.hash});
  }
  if (groups.empty()) groups.emplace_back();
  std::map<Key, Hash> owners;
  if (groups.size() > 1) owners = read_links(archive);
  for (const Key key : archive.keys()) {
    if (key.is_pipeline()) groups[group_of[owners[key]]].pipelines.push_back(key);  // With no owner, the first.
  }
  return groups;
}

}  // namespace vkgraft::tools::foz
