#pragma once

namespace vkgraft::tools {

constexpr int kSuccess = 0;
constexpr int kFailure = 1;  // The command ran, and found a difference or a pipeline that could not be created.
constexpr int kTrouble = 2;  // Wrong usage, or input that could not be read.

// As shells report a program that they started.
constexpr int kCannotExecuteStatus = 126;
constexpr int kNotFoundStatus = 127;
constexpr int kSignalStatus = 128;  // Plus the signal's number.

}  // namespace vkgraft::tools
