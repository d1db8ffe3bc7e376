#include "layer/create/replacement.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp11>

#include "layer/process.h"
#include "layer/session.h"
#include "store/files.h"
#include "store/settings_file.h"
#include "store/validator.h"

namespace vkgraft::layer {
namespace {

constexpr std::pair<VkShaderStageFlagBits, spv::ExecutionModel> kModels[] = {
    {VK_SHADER_STAGE_VERTEX_BIT, spv::ExecutionModel::Vertex},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, spv::ExecutionModel::TessellationControl},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, spv::ExecutionModel::TessellationEvaluation},
    {VK_SHADER_STAGE_GEOMETRY_BIT, spv::ExecutionModel::Geometry},
    {VK_SHADER_STAGE_FRAGMENT_BIT, spv::ExecutionModel::Fragment},
    {VK_SHADER_STAGE_COMPUTE_BIT, spv::ExecutionModel::GLCompute},
    {VK_SHADER_STAGE_TASK_BIT_EXT, spv::ExecutionModel::TaskEXT},
    {VK_SHADER_STAGE_MESH_BIT_EXT, spv::ExecutionModel::MeshEXT},
};

// The module is valid, so its instructions fill it and its names are terminated.
bool has_entry_point(const std::vector<uint32_t>& words, const Stage& stage) {
  constexpr size_t kHeaderWords = 5;
  constexpr size_t kNameWord = 3;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    if (static_cast<spv::Op>(words[at] & spv::OpCodeMask) != spv::Op::OpEntryPoint) continue;
    const std::pair model(stage.bit, static_cast<spv::ExecutionModel>(words[at + 1]));
    if (std::count(std::begin(kModels), std::end(kModels), model) > 0 &&
        stage.entry_point == reinterpret_cast<const char*>(&words[at + kNameWord])) {
      return true;
    }
  }
  return false;
}

std::shared_ptr<const Module> from_libraries(const Request& request, const Stage& stage) {
  for (const auto& library : request.libraries) {
    for (const Replacement& replacement : library->replacements) {
      if (replacement.stage == stage.bit) return replacement.module;
    }
  }
  return nullptr;
}

}  // namespace

ReplacementFolder::ReplacementFolder(std::string path) : path_(std::move(path)) {
  if (access(path_.c_str(), R_OK) != 0) warn_once("cannot read replacements in " + path_ + ": " + store::last_error());
  for (const store::FolderEntry& file : store::list_folder(path_, "")) names_[store::lower_case(file.name)] = file.name;
  void* validator = dlopen((own_folder() + "/" + store::kValidatorLibrary).c_str(), RTLD_NOW | RTLD_LOCAL);
  validate_ = validator ? dlsym(validator, store::kValidateFunction) : nullptr;
  if (!validate_) validator_error_ = std::string("it cannot be checked: ") + dlerror();
}

std::vector<Replacement> ReplacementFolder::find(const Request& request, std::string& note) const {
  std::vector<Replacement> replacements;
  for (const Stage& stage : request.contents.stages) {
    std::shared_ptr<const Module> module = request.compiles(stage) ? read(request, stage, note) : nullptr;
    if (!module && stage.inherited) module = from_libraries(request, stage);
    if (module) replacements.push_back({stage.bit, std::move(module)});
  }
  return replacements;
}

// A dump that nobody edited replaces nothing.
std::shared_ptr<const Module> ReplacementFolder::read(const Request& request, const Stage& stage,
                                                      std::string& note) const {
  const auto name = names_.find(store::to_hex(request.hash) + "." + std::string(stage_name(stage.bit)) + ".spv");
  if (name == names_.end()) return nullptr;
  const std::string path = path_ + "/" + name->second;
  const std::optional<std::string> bytes = store::read_file(path);
  std::string fault = !bytes ? store::last_error() : "it is not a whole number of words";
  if (bytes && bytes->size() % sizeof(uint32_t) == 0) {
    Module module{.digest = store::digest_of(bytes->data(), bytes->size())};
    if (module.digest == stage.digest) return nullptr;
    module.words.resize(bytes->size() / sizeof(uint32_t));
    std::copy(bytes->begin(), bytes->end(), reinterpret_cast<char*>(module.words.data()));
    fault = fault_of(module.words, stage);
    if (fault.empty()) return std::make_shared<Module>(std::move(module));
  }
  note = "the replacement " + path + " is not used: " + fault;
  warn_once(note);
  return nullptr;
}

std::string ReplacementFolder::fault_of(const std::vector<uint32_t>& words, const Stage& stage) const {
  if (!validate_) return validator_error_;
  char fault[1024] = "";
  if (!reinterpret_cast<store::ValidateFunction>(validate_)(words.data(), words.size(), fault, sizeof fault))
    return fault;
  if (has_entry_point(words, stage)) return "";
  return "it has no " + std::string(stage_name(stage.bit)) + " entry point named " + stage.entry_point;
}

Request with_replacements(Request request, const std::vector<Replacement>& replacements) {
  for (Stage& stage : request.contents.stages) {
    for (const Replacement& replacement : replacements) {
      if (replacement.stage != stage.bit) continue;
      stage.module = replacement.module;
      stage.digest = replacement.module->digest;
    }
  }
  return request;
}

}  // namespace vkgraft::layer
