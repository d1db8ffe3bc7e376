#pragma once

#include <optional>

#include "layer/dispatch.h"
#include "store/background.h"

namespace vkgraft::layer {

class Journal;

// Tells the journal of a lost device. Submits are not hooked, and a program that hears of the loss from one may make no
// other call. So the watch also asks the driver, when the device is destroyed or the process exits.
class LossWatch {
 public:
  LossWatch(const DeviceFunctions& next, Journal& journal);
  ~LossWatch();
  LossWatch(const LossWatch&) = delete;
  LossWatch& operator=(const LossWatch&) = delete;

  void note(VkResult result) const;

 private:
  void ask_driver() const;

  const DeviceFunctions& next_;
  Journal& journal_;
  VkEvent event_ = VK_NULL_HANDLE;
  std::optional<store::ExitAction> at_exit_;
};

}  // namespace vkgraft::layer
