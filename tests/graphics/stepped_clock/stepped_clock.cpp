// Makes the frames of a game that has SDL linked in repeatable: its clock moves by one step for each presented frame,
// its random seed is fixed, and it ends after STEPPED_CLOCK_FRAMES frames. Name this library in both LD_PRELOAD and
// SDL_VULKAN_LIBRARY.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <string_view>

#define EXPORT [[gnu::visibility("default")]]

namespace {

// Short enough that a loading screen does not think it time for another frame.
constexpr std::chrono::milliseconds kStep(40);
constexpr std::chrono::seconds kStart(1000);

std::atomic<unsigned> frames;
std::atomic<int64_t> nanoseconds_slept;
PFN_vkGetDeviceProcAddr next_get_device_function;
PFN_vkQueuePresentKHR next_present;

std::chrono::nanoseconds now() { return kStart + frames.load() * kStep + std::chrono::nanoseconds(nanoseconds_slept); }

// The driver and the other libraries keep the real time.
bool is_in_program(void* address) {
  Dl_info caller{}, program{};
  return dladdr(address, &caller) != 0 && dladdr(reinterpret_cast<void*>(getauxval(AT_ENTRY)), &program) != 0 &&
         caller.dli_fbase == program.dli_fbase;
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  const char* limit = std::getenv("STEPPED_CLOCK_FRAMES");
  const bool is_last = ++frames >= std::strtoul(limit != nullptr ? limit : "1", nullptr, 10);
  if (is_last) sleep(1);  // The screenshot layer writes at most one frame a second.
  const VkResult result = next_present(queue, info);
  if (is_last) _exit(EXIT_SUCCESS);
  return result;
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* name);

template <typename Function>
PFN_vkVoidFunction replace(PFN_vkVoidFunction found, Function& next, Function replacement) {
  next = reinterpret_cast<Function>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(replacement);
}

PFN_vkVoidFunction hooked(PFN_vkVoidFunction found, std::string_view name) {
  if (found != nullptr && name == "vkGetDeviceProcAddr")
    return replace(found, next_get_device_function, get_device_function);
  if (found != nullptr && name == "vkQueuePresentKHR") return replace(found, next_present, present);
  return found;
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* name) {
  return hooked(next_get_device_function(device, name), name);
}

}  // namespace

EXPORT std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  if (is_in_program(__builtin_return_address(0))) return time_point(::now());
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time_point(seconds(time.tv_sec) + nanoseconds(time.tv_nsec));
}

extern "C" {

EXPORT PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto next = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW | RTLD_DEEPBIND), "vkGetInstanceProcAddr"));
  return hooked(next(instance, name), name);
}

EXPORT int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto next = reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"));
  if (!is_in_program(__builtin_return_address(0))) return next(clock, time);
  *time = {now().count() / std::nano::den, now().count() % std::nano::den};
  return 0;
}

// A frame limiter sleeps until the clock has moved.
EXPORT int nanosleep(const timespec* duration, timespec* remaining) {
  if (gettid() == getpid() && is_in_program(__builtin_return_address(0))) {
    nanoseconds_slept += duration->tv_sec * std::nano::den + duration->tv_nsec;
  }
  static const auto next = reinterpret_cast<int (*)(const timespec*, timespec*)>(dlsym(RTLD_NEXT, "nanosleep"));
  return next(duration, remaining);
}

// The program has a sequence of its own, since drivers draw different amounts from the C library's.
EXPORT int rand() noexcept {
  static unsigned state = 1;
  return is_in_program(__builtin_return_address(0)) ? rand_r(&state) : static_cast<int>(random());
}
}
