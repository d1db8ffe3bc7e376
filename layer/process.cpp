#include "layer/process.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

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

std::span<const ElfW(Phdr)> segments_of(const void* library) {
  const auto& header = *static_cast<const ElfW(Ehdr)*>(library);
  return {reinterpret_cast<const ElfW(Phdr)*>(static_cast<const char*>(library) + header.e_phoff), header.e_phnum};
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

void map_code_of_library(const void* address) {
  Dl_info info{};
  if (!dladdr(address, &info)) return;
  for (const auto& segment : segments_of(info.dli_fbase)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W)) continue;
    const size_t within_page = segment.p_vaddr % getpagesize();
    // Kernels before 5.14 refuse it, and map the pages as they are used.
    madvise(static_cast<char*>(info.dli_fbase) + segment.p_vaddr - within_page, within_page + segment.p_memsz,
            MADV_POPULATE_READ);
  }
}

std::string own_folder() { return store::parent_folder(real_path(library_holding(&__ehdr_start).c_str())); }

// The notes hold the linker's build id.
store::Digest own_build() {
  const auto* base = reinterpret_cast<const char*>(&__ehdr_start);
  store::DigestBuilder digest;
  for (const auto& segment : segments_of(base)) {
    if (segment.p_type == PT_NOTE) digest.add_text({base + segment.p_vaddr, segment.p_memsz});
  }
  return digest.finish();
}

}  // namespace vkgraft::layer
