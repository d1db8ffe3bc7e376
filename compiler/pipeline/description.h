#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "compiler/radv/shader_info.h"
#include "compiler/radv/state.h"

// One pipeline or library, as far as it affects code: the compiler's input, and the input of the pipeline's `hash`.
// The GPU, the driver, the device's features (radv::Target) and the compiler's options stay outside it.
namespace vkgraft::pipeline {

struct Specialisation {
  uint32_t id = 0;
  uint32_t bytes = 0;
  uint64_t value = 0;  // Zero-extended.
};

struct StageDescription {
  radv::ApiStage stage = radv::ApiStage::compute;
  radv::StageState state;
  // Stands for the words in hashes, so that a stage known only by its module identifier has the same one.
  std::array<uint8_t, 16> spirv_digest{};
  radv::Array<uint32_t> spirv;
  const char* entry_point = "main";
  radv::Array<Specialisation> specialisations;  // Sorted by id.
};

struct Description {
  radv::Array<StageDescription> stages;  // In pipeline order.
  radv::Layout layout;
  radv::GraphicsState graphics;  // Left at its defaults for compute.
};

// Calls `sink(const void*, size_t)` with bytes that are equal exactly when the descriptions are.
template <typename Sink>
void serialise(const Description& description, Sink&& sink) {
  const auto value = [&]<typename Value>(const Value& plain) {
    static_assert(std::has_unique_object_representations_v<Value>);
    sink(&plain, sizeof plain);
  };
  const auto array = [&]<typename Element>(radv::Array<Element> elements) {
    static_assert(std::has_unique_object_representations_v<Element>);
    value(static_cast<uint32_t>(elements.size));
    if (elements.size != 0) sink(elements.data, elements.size * sizeof(Element));
  };
  value(static_cast<uint32_t>(description.stages.size));
  for (const StageDescription& stage : description.stages) {
    value(stage.stage);
    value(stage.state);
    value(stage.spirv_digest);
    array(radv::Array<char>{stage.entry_point, std::strlen(stage.entry_point)});
    array(stage.specialisations);
  }
  array(description.layout.bindings);
  array(description.layout.samplers);
  value(description.layout.sizes);
  value(description.graphics);
}

}  // namespace vkgraft::pipeline
