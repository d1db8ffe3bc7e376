#include "store/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "store/background.h"

namespace vkgraft::store {

std::string absolute_path(std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  const std::unique_ptr<char, decltype(&std::free)> current(getcwd(nullptr, 0), &std::free);
  return current ? std::string(current.get()) + "/" + std::string(path) : std::string(path);
}

std::string parent_folder(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string file_name(std::string_view path) {
  // Wine passes Windows paths.
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

bool make_folders(const std::string& path) {
  if (mkdir(path.c_str(), 0777) == 0 || errno == EEXIST) return true;
  if (errno != ENOENT) return false;
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    mkdir(path.substr(0, slash).c_str(), 0777);
  }
  return mkdir(path.c_str(), 0777) == 0 || errno == EEXIST;
}

std::vector<FolderEntry> list_folder(const std::string& path, std::string_view suffix) {
  std::vector<FolderEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return entries;
  while (const dirent* entry = readdir(folder.get())) {
    struct stat status {};
    if (!std::string_view(entry->d_name).ends_with(suffix)) continue;
    if (fstatat(dirfd(folder.get()), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back({entry->d_name, static_cast<uint64_t>(status.st_size),
                       status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec});
  }
  std::sort(entries.begin(), entries.end(), [](const FolderEntry& a, const FolderEntry& b) { return a.name < b.name; });
  return entries;
}

std::optional<std::string> read_file(const std::string& path) {
  constexpr size_t kChunk = size_t{64} * 1024;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  std::string bytes;
  ssize_t count = 0;
  do {
    const size_t size = bytes.size();
    bytes.resize(size + kChunk);
    count = read(descriptor, bytes.data() + size, kChunk);
    bytes.resize(size + std::max<ssize_t>(count, 0));
  } while (count > 0 || (count < 0 && errno == EINTR));
  const int error = errno;
  close(descriptor);
  errno = error;
  if (count < 0) return std::nullopt;
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool replace_file(const std::string& path, std::string_view bytes) {
  const std::string temporary = path + ".part" + std::to_string(gettid());
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  const bool written = write_all(descriptor, bytes);
  if (close(descriptor) == 0 && written && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  const int error = errno;
  unlink(temporary.c_str());
  errno = error;
  return false;
}

std::string last_error() {
  const char* text = strerrordesc_np(errno);
  return text ? text : "unknown error";
}

void warn(std::string_view message) {
  const WithoutPipeSignal unharmed;
  write_all(STDERR_FILENO, "vkgraft: " + std::string(message) + "\n");
}

}  // namespace vkgraft::store
