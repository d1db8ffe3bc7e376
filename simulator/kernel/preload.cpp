// The functions that the preloaded library puts in front of Mesa's no-op device and the C library.

#include <dlfcn.h>
#include <linux/sync_file.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

// glibc 2.36 uses C's name for the type in this header, and only GCC knows it in C++.
#define _Bool bool
#include <sys/platform/x86.h>

#include <cstdarg>
#include <cstdio>

#include "simulator/kernel/kernel.h"

namespace vkgraft::simulator {
namespace {

// Runs before the initialisers of the GPU's code, which is compiled for x86-64-v3.
[[gnu::constructor(101)]] void require_cpu_features() {
  if (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C) && CPU_FEATURE_ACTIVE(BMI2))
    return;
  std::fputs("vkgraft simulator: this CPU lacks AVX2, FMA, F16C or BMI2, which the simulated GPU needs\n", stderr);
  _exit(kFaultExitStatus);
}

// Never destroyed: drivers still call in from exit handlers.
Kernel& kernel() {
  static auto* const instance = new Kernel;
  return *instance;
}

// The no-op device's descriptors are really /dev/null. It hides that from fstat, so ask the kernel itself.
bool is_simulated_device(int file) {
  struct stat status {};
  return syscall(SYS_fstat, file, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
}

int to_libc_result(int result) {
  if (result >= 0) return result;
  errno = -result;
  return -1;
}

int control_device(int file, unsigned long request, void* argument) {
  static auto* const next = reinterpret_cast<decltype(&ioctl)>(dlsym(RTLD_NEXT, "ioctl"));
  if (_IOC_TYPE(request) == DRM_IOCTL_BASE && is_simulated_device(file)) {
    if (const std::optional<int> result = kernel().handle(request, argument)) return to_libc_result(*result);
    const int result = next(file, request, argument);
    if (result == 0) kernel().observe(request, argument);
    return result;
  }
  const int result = next(file, request, argument);
  // The simulator's sync files are not real ones, so the real kernel cannot merge them.
  if (result != 0 && errno == ENOTTY && static_cast<uint32_t>(request) == SYNC_IOC_MERGE) {
    const int merged = make_signalled_sync_file();
    static_cast<sync_merge_data*>(argument)->fence = merged;
    return to_libc_result(merged < 0 ? merged : 0);
  }
  return result;
}

void* map_memory(void* address, size_t length, int protection, int flags, int file, off64_t offset) {
  if (Buffers::is_mapping_offset(offset) && is_simulated_device(file)) {
    return kernel().map_for_host(address, length, flags, offset);
  }
  // Allocators map memory before dlsym works, and the no-op device has none to map.
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, length, protection, flags, file, offset));
}

}  // namespace
}  // namespace vkgraft::simulator

#pragma GCC visibility push(default)
extern "C" {

int ioctl(int file, unsigned long request, ...) noexcept {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  return vkgraft::simulator::control_device(file, request, argument);
}

void* mmap(void* address, size_t length, int protection, int flags, int file, off_t offset) noexcept {
  return vkgraft::simulator::map_memory(address, length, protection, flags, file, offset);
}

void* mmap64(void* address, size_t length, int protection, int flags, int file, off64_t offset) noexcept {
  return vkgraft::simulator::map_memory(address, length, protection, flags, file, offset);
}

void vkgraft_simulator_take_report(vkgraft::simulator::Report* report) {
  *report = vkgraft::simulator::Queues::take_report();
}
}
#pragma GCC visibility pop
