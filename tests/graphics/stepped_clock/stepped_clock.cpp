// Preloaded into an SDL 2 game, this makes its frames repeatable: the clock moves by one step for each turn of the
// event loop, the random seed is fixed, and the game ends after STEPPED_CLOCK_FRAMES turns.
#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace {

constexpr uint32_t kMillisecondsPerFrame = 100;

std::atomic<uint32_t> frame;

}  // namespace

extern "C" {

[[gnu::visibility("default")]] uint32_t SDL_GetTicks() { return (frame + 1) * kMillisecondsPerFrame; }

[[gnu::visibility("default")]] int SDL_PollEvent(void* event) {
  static const auto poll = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "SDL_PollEvent"));
  static const char* const limit = std::getenv("STEPPED_CLOCK_FRAMES");
  const int has_event = poll(event);
  if (has_event == 0 && ++frame > std::strtoul(limit != nullptr ? limit : "1", nullptr, 10)) std::exit(EXIT_SUCCESS);
  return has_event;
}

[[gnu::visibility("default")]] void srand(unsigned /*seed*/) noexcept { srandom(1); }
}
