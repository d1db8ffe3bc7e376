#include "layer/process.h"

#include <dlfcn.h>
#include <link.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

#include "store/files.h"

// The linker's name for this library's own ELF header.
extern "C" const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

namespace vkgraft::layer {
namespace {

std::string real_path(const char* path) {
  const std::unique_ptr<char, decltype(&std::free)> resolved(realpath(path, nullptr), &std::free);
  return resolved ? resolved.get() : path;
}

}  // namespace

std::string program_name() {
  // Some programs append their arguments to argv[0].
  const std::string_view invoked = program_invocation_name;
  const std::string executable = real_path("/proc/self/exe");
  return store::file_name(invoked.starts_with(executable) ? executable : invoked);
}

std::string library_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

std::string library_named(std::string_view part) {
  struct Search {
    std::string_view part;
    const char* found = "";
  } search{part};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* context) -> int {
        auto& search = *static_cast<Search*>(context);
        const std::string_view path = library->dlpi_name;
        if (path.find(search.part, path.rfind('/') + 1) == std::string_view::npos) return 0;
        search.found = library->dlpi_name;
        return 1;
      },
      &search);
  return search.found;
}

std::string own_folder() { return store::parent_folder(real_path(library_holding(&__ehdr_start).c_str())); }

// The notes hold the linker's build id.
store::Digest own_build() {
  const auto* base = reinterpret_cast<const char*>(&__ehdr_start);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(base + __ehdr_start.e_phoff);
  store::DigestBuilder digest;
  for (const auto& segment : std::span(segments, __ehdr_start.e_phnum)) {
    if (segment.p_type == PT_NOTE) digest.add_text({base + segment.p_vaddr, segment.p_memsz});
  }
  return digest.finish();
}

}  // namespace vkgraft::layer
