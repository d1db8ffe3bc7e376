// The compiler library, loaded as the layer loads it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/pipeline/interface.h"

namespace vkgraft::test {

std::string library_path();
const pipeline::Compiler& compiler();

using Compiled = std::unique_ptr<const pipeline::Result, void (*)(const pipeline::Result*)>;

// A description that owns its parts. It starts with one RGBA8 attachment, and a buffer at binding 0 of each set.
struct Pipeline {
  Pipeline();

  // The source follows a #version line.
  Pipeline& add(radv::ApiStage stage, const std::string& source);
  pipeline::Description description();
  Compiled compile(const std::string& options = "validate");

  radv::Target target;
  radv::GraphicsState graphics;
  std::vector<radv::Binding> bindings;
  std::vector<std::vector<uint32_t>> modules;
  std::vector<pipeline::StageDescription> stages;
};

}  // namespace vkgraft::test
