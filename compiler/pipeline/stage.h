#pragma once

#include <string_view>

#include "compiler/opt/passes.h"
#include "compiler/pipeline/compile.h"
#include "compiler/radv/lower.h"

namespace vkgraft::pipeline {

// One stage on its way through the passes. It gives each of them its part of the description, and validates and
// prints the IR in between when the options say so.
class Stage {
 public:
  Stage(const radv::Target& target, const Options& options, const Description& pipeline,
        const StageDescription& description, CompiledShader& result);

  void read();
  void feed(const Stage& lowered_fragment) { environment_.pixel_shader = &lowered_fragment.result_.info.pixel; }
  void lower();
  void run_backend();

  ir::Switches switches() const { return environment_.switches; }
  opt::PassOptions pass_options();
  void after(std::string_view pass) { inspect(pass, function); }

  ir::Function function;

 private:
  void inspect(std::string_view pass, const ir::Function& passed);

  const Options& options_;
  const StageDescription& description_;
  radv::Environment environment_;
  CompiledShader& result_;
  uint8_t scratch_offset_sgpr_ = 0;
};

}  // namespace vkgraft::pipeline
