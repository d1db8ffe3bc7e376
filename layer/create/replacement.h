#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "layer/describe/request.h"

namespace vkgraft::layer {

// Edited SPIR-V, in files named as the dumps are. The folder is listed once.
class ReplacementFolder {
 public:
  explicit ReplacementFolder(std::string path);

  // For the stages that the request compiles. An optimised link also takes those of its libraries.
  // A file that is invalid is reported and left out, and `note` says so.
  std::vector<Replacement> find(const Request& request, std::string& note) const;

 private:
  std::shared_ptr<const Module> read(const Request& request, const Stage& stage, std::string& note) const;
  std::string fault_of(const std::vector<uint32_t>& words, const Stage& stage) const;

  std::string path_;
  std::map<std::string, std::string> names_;  // By their lower case.
  void* validate_ = nullptr;
  std::string validator_error_;
};

// The same request with other code. Its hash stays.
Request with_replacements(Request request, const std::vector<Replacement>& replacements);

}  // namespace vkgraft::layer
