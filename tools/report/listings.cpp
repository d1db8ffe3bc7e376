#include "tools/report/listings.h"

#include <algorithm>

#include "store/files.h"
#include "store/hash.h"
#include "tools/reflect/glsl.h"
#include "tools/report/study.h"
#include "tools/system/files.h"
#include "tools/system/text.h"

namespace vkgraft::tools {
namespace {

constexpr size_t kMostBytes = size_t{64} << 20;

// The most hurt and the most helped in turn, then the costliest of the rest.
std::vector<const ShaderRow*> by_interest(const Study& study) {
  const std::vector<const ShaderRow*> lists[] = {study.hurt(), study.helped()};
  std::vector<const ShaderRow*> rows;
  for (size_t i = 0; i < std::max(lists[0].size(), lists[1].size()); ++i) {
    for (const auto& list : lists) {
      if (i < list.size()) rows.push_back(list[i]);
    }
  }
  const std::vector<const ShaderRow*> costliest = study.costliest();
  for (const bool affected : {true, false}) {
    for (const ShaderRow* row : costliest) {
      if (row->is_affected == affected && (!affected || row->change(study.ranking) == 0)) rows.push_back(row);
    }
  }
  return rows;
}

// An A/B test keeps each side's code in a folder of its own.
std::vector<std::string> code_folders(const Study& study, const std::vector<std::string>& dumps) {
  std::vector<std::string> folders;
  for (size_t i = 0; i < study.sides.size(); ++i) {
    const bool is_ab = study.sides[i].input->has_two_sides();
    const bool is_a = i == 0 && study.sides.front().input == study.sides.back().input;
    const bool given = dumps.size() == study.sides.size() || is_ab || i + 1 == study.sides.size();
    const std::string& dump = dumps[std::min(i, dumps.size() - 1)];
    const std::string own = dump + (is_a ? "/a" : "/b");
    folders.push_back(!given ? "" : is_ab && is_directory(own) ? own : dump);
  }
  return folders;
}

// Offsets and encodings would make every line after a change differ.
std::string without_comments(std::string_view assembly) {
  std::string text;
  for (std::string_view line : split(assembly, '\n')) {
    line = line.substr(0, line.find(';'));
    text.append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
  }
  return text;
}

class ListingGatherer {
 public:
  ListingGatherer(const Study& study, const std::vector<std::string>& dumps)
      : study_(study), folders_(code_folders(study, dumps)), spirv_folders_(folders_) {
    spirv_folders_.insert(spirv_folders_.begin(), dumps.begin(), dumps.end());
  }

  void add(const ShaderRow& row) {
    // The stage's name comes from the log, and must not lead out of the folder.
    if (row.stage.find('/') != std::string_view::npos) return;
    std::vector<std::string> code;
    code.reserve(folders_.size());
    for (const std::string& folder : folders_) code.push_back(read(folder, row, row.stage, ".s"));
    if (code.front().empty() && code.back().empty()) return;
    Listings::Shader shader{static_cast<size_t>(&row - study_.shaders.data()), place_of_glsl(row)};
    for (const std::string& text : code) shader.code.push_back(place_of(text, [&] { return without_comments(text); }));
    listings.shaders.push_back(std::move(shader));
  }

  Listings listings;
  size_t bytes = 0;

 private:
  static std::string read(const std::string& folder, const ShaderRow& row, std::string_view stage, const char* ending) {
    if (folder.empty()) return "";
    return store::read_file(folder + "/" + store::to_hex(row.pipeline->hash) + "." + std::string(stage) + ending)
        .value_or("");
  }

  template <typename Make>
  size_t place_of(const std::string& source, Make make) {
    const auto [place, is_new] =
        places_.try_emplace(store::hash_of(source.data(), source.size()), listings.texts.size());
    if (is_new) bytes += listings.texts.emplace_back(make()).size();
    return place->second;
  }

  // A merged shader has a module for each of its stages.
  size_t place_of_glsl(const ShaderRow& row) {
    std::vector<std::string> modules;
    for (const std::string_view stage : split(row.stage, '+')) {
      std::string spirv;
      for (size_t i = 0; i < spirv_folders_.size() && spirv.empty(); ++i)
        spirv = read(spirv_folders_[i], row, stage, ".spv");
      if (!spirv.empty()) modules.push_back(std::move(spirv));
    }
    return place_of(join(modules, ""), [&] {
      for (std::string& module : modules) module = to_glsl(module);
      return join(modules, "\n");
    });
  }

  const Study& study_;
  const std::vector<std::string> folders_;
  std::vector<std::string> spirv_folders_;
  std::map<uint64_t, size_t> places_;  // By the hash of the file's bytes.
};

}  // namespace

Listings gather_listings(const Study& study, const std::vector<std::string>& dumps, size_t most) {
  if (dumps.empty() || most == 0) return {};
  ListingGatherer gatherer(study, dumps);
  for (const ShaderRow* row : by_interest(study)) {
    if (gatherer.listings.shaders.size() == most || gatherer.bytes > kMostBytes) break;
    gatherer.add(*row);
  }
  if (gatherer.listings.shaders.empty()) store::warn("no shader of the report has a dump in " + join(dumps, " or "));
  return std::move(gatherer.listings);
}

}  // namespace vkgraft::tools
