#include "tools/replay/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/system/clock.h"

namespace vkgraft::tools {
namespace {

constexpr size_t kBarWidth = 30;
constexpr uint64_t kRedrawIntervalNs = 100'000'000;
constexpr std::string_view kEraseLine = "\r\x1b[K";

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(size_t total) : total_(total), on_terminal_(isatty(STDERR_FILENO)) {}

void ProgressBar::advance(std::string_view label) {
  ++done_;
  if (!on_terminal_ || wall_ns() - drawn_at_ns_ < kRedrawIntervalNs) return;
  drawn_at_ns_ = wall_ns();
  const std::string filled(kBarWidth * done_ / total_, '#');
  const std::string line = fmt::format("[{:.<{}}] {}/{} {}", filled, kBarWidth, done_, total_, label);
  fmt::print(stderr, "{}{}", kEraseLine, line.substr(0, terminal_width() - 1));
}

void ProgressBar::clear() {
  if (drawn_at_ns_ != 0) fmt::print(stderr, "{}", kEraseLine);
  drawn_at_ns_ = 0;
}

}  // namespace vkgraft::tools
