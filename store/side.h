#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// Who makes a pipeline's code. docs/settings.md gives the syntax.
namespace vkgraft::store {

enum class CompilerChoice : uint8_t {
  bundled,
  driver,
  path,      // Another build of the library.
  binaries,  // A folder that `replay --export` wrote.
  same,      // Only in a rule: whoever would have made it without the rule.
};

struct Side {
  CompilerChoice compiler = CompilerChoice::bundled;
  std::string path;
  std::string options;

  bool uses_library() const { return compiler == CompilerChoice::bundled || compiler == CompilerChoice::path; }
  std::string compiler_text() const;
  std::string text() const;  // What parse_side takes.
  bool operator==(const Side&) const = default;
};

// A relative path counts from `folder`. On failure, `error` says why.
std::optional<Side> parse_side(std::string_view text, const std::string& folder, std::string& error);

// "~/" is the home folder, and a relative path counts from `folder`.
std::string resolve_path(std::string_view path, const std::string& folder);

// Two lists of compiler options as one, in which the second has the last word.
std::string join_options(const std::string& first, const std::string& second);

// Sides for some pipelines, chosen by hash or stage. Of the rules that match, the last one wins.
class Rules {
 public:
  // `selectors` are "all", names of stages and hashes. Gives what is wrong with them, and then adds nothing.
  std::string add(std::string_view selectors, const Side& side);

  bool empty() const { return sides_.empty(); }
  const std::vector<Side>& sides() const { return sides_; }

  // A place in sides(), for a pipeline that compiles these stages.
  std::optional<size_t> find(uint64_t hash, const std::vector<std::string_view>& stages) const;

 private:
  struct Rule {
    size_t number = 0;  // From 1, in the order of adding.
    size_t side = 0;
  };

  std::vector<Side> sides_;  // Without repeats.
  std::unordered_map<uint64_t, Rule> by_hash_;
  std::vector<std::pair<std::string_view, Rule>> by_stage_;
  size_t count_ = 0;
};

}  // namespace vkgraft::store
