#include "layer/driver/profiles.h"

#include <vector>

#include "layer/process.h"
#include "layer/session.h"
#include "store/files.h"
#include "store/hash.h"

namespace vkgraft::layer {
namespace {

// Returns what is wrong with the file, or appends its profile.
std::string load(const std::string& path, std::vector<radv::Profile>& profiles) {
  const std::optional<std::string> text = store::read_file(path);
  radv::Profile profile{};
  const std::string fault = text ? radv::parse_profile(*text, profile) : store::last_error();
  if (!fault.empty()) return "the profile " + path + " cannot be used: " + fault;
  profile.name = path + " (" + store::to_hex(store::hash_of(text->data(), text->size())) + ")";
  profiles.push_back(std::move(profile));
  return "";
}

void load_folder(const std::string& folder, std::vector<radv::Profile>& profiles) {
  const std::string prefix = folder + "/profiles/";
  for (const store::FolderEntry& entry : store::list_folder(prefix, ".profile")) {
    if (const std::string fault = load(prefix + entry.name, profiles); !fault.empty()) warn_once(fault);
  }
}

}  // namespace

ProfileChoice choose_profile(const store::Settings& settings, const radv::MesaVersion& version) {
  std::vector<radv::Profile> candidates;
  const bool named = !settings.profile_path.empty();
  if (named) {
    if (std::string fault = load(settings.profile_path, candidates); !fault.empty()) return {.error = fault};
  } else {
    if (!settings.config_folder.empty()) load_folder(settings.config_folder, candidates);
    load_folder(store::parent_folder(own_folder()) + "/share/vkgraft", candidates);
  }
  const size_t files = candidates.size();
  if (!named) {
    const std::span<const radv::Profile> built_in = radv::built_in_profiles();
    candidates.insert(candidates.end(), built_in.begin(), built_in.end());
  }
  const radv::Profile* nearest = radv::nearest_profile(candidates, version);
  if (!nearest) return {.error = "there is no profile for " + std::to_string(8 * sizeof(void*)) + "-bit programs"};
  return {std::make_shared<radv::Profile>(*nearest), nearest >= candidates.data() + files};
}

}  // namespace vkgraft::layer
