#include "simulator/fault.h"

#include <cstdarg>
#include <cstdio>

namespace vkgraft::simulator {
namespace {

std::string format_text(const char* format, va_list arguments) {
  char buffer[1024];
  std::vsnprintf(buffer, sizeof buffer, format, arguments);
  return buffer;
}

}  // namespace

void fault(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const std::string message = format_text(format, arguments);
  va_end(arguments);
  throw Fault{FaultKind::violation, message};
}

void unmodelled(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const std::string message = format_text(format, arguments);
  va_end(arguments);
  throw Fault{FaultKind::unmodelled, "not modelled: " + message};
}

std::string text(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::string message = format_text(format, arguments);
  va_end(arguments);
  return message;
}

}  // namespace vkgraft::simulator
