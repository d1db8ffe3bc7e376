#include "layer/loss_watch.h"

#include "layer/journal.h"

namespace vkgraft::layer {

LossWatch::LossWatch(const DeviceFunctions& next, Journal& journal)
    : next_(next), journal_(journal), at_exit_([this] { ask_driver(); }) {
  const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  if (VkEvent event{}; next_.CreateEvent(next_.handle, &info, nullptr, &event) == VK_SUCCESS) event_ = event;
}

LossWatch::~LossWatch() {
  at_exit_.reset();
  ask_driver();
  next_.DestroyEvent(next_.handle, event_, nullptr);
}

void LossWatch::note(VkResult result) const {
  if (result == VK_ERROR_DEVICE_LOST) journal_.note_lost_device();
}

// The driver reads an event with no lock and no system call, so this is safe whatever the other threads are doing.
void LossWatch::ask_driver() const {
  if (event_) note(next_.GetEventStatus(next_.handle, event_));
}

}  // namespace vkgraft::layer
