#include "store/confirmations.h"

#include <unistd.h>

#include <cerrno>

#include "store/files.h"
#include "store/hash.h"

namespace vkgraft::store {
namespace {

std::string text_of(const Pairing& pairing) {
  return pairing.driver + "\n" + pairing.gpu + "\n" + pairing.profile + "\n";
}

std::string path_of(const std::string& state_folder, const Pairing& pairing) {
  const std::string text = text_of(pairing);
  return state_folder + "/confirmed/" + to_hex(hash_of(text.data(), text.size()));
}

}  // namespace

bool is_confirmed(const std::string& state_folder, const Pairing& pairing) {
  return !state_folder.empty() && read_file(path_of(state_folder, pairing)) == text_of(pairing);
}

bool confirm(const std::string& state_folder, const Pairing& pairing) {
  errno = ENOENT;
  const std::string path = path_of(state_folder, pairing);
  return !state_folder.empty() && make_folders(parent_folder(path)) && replace_file(path, text_of(pairing));
}

bool withdraw_confirmation(const std::string& state_folder, const Pairing& pairing) {
  return !is_confirmed(state_folder, pairing) || unlink(path_of(state_folder, pairing).c_str()) == 0;
}

}  // namespace vkgraft::store
