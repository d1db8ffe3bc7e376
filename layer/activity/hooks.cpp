#include "layer/activity/hooks.h"

#include "layer/activity/command_buffers.h"
#include "layer/describe/objects.h"
#include "layer/device.h"
#include "layer/hook.h"
#include "layer/loader_link.h"
#include "store/attempt.h"

namespace vkgraft::layer {
namespace {

// Without memory a measurement is lost, but the program's call must go on.
using store::attempt;

// The two kinds of submit info differ in how they list command buffers.
std::span<const VkCommandBuffer> entries_of(const VkSubmitInfo& info) {
  return {info.pCommandBuffers, info.commandBufferCount};
}
std::span<const VkCommandBufferSubmitInfo> entries_of(const VkSubmitInfo2& info) {
  return {info.pCommandBufferInfos, info.commandBufferInfoCount};
}

VkCommandBuffer handle_of(VkCommandBuffer entry) { return entry; }
VkCommandBuffer handle_of(const VkCommandBufferSubmitInfo& entry) { return entry.commandBuffer; }

void append(std::vector<VkCommandBuffer>& entries, VkCommandBuffer handle) { entries.push_back(handle); }
void append(std::vector<VkCommandBufferSubmitInfo>& entries, VkCommandBuffer handle) {
  entries.push_back({VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, handle});
}

VkSubmitInfo with_entries(VkSubmitInfo info, std::span<const VkCommandBuffer> entries) {
  info.commandBufferCount = entries.size();
  info.pCommandBuffers = entries.data();
  return info;
}
VkSubmitInfo2 with_entries(VkSubmitInfo2 info, std::span<const VkCommandBufferSubmitInfo> entries) {
  info.commandBufferInfoCount = entries.size();
  info.pCommandBufferInfos = entries.data();
  return info;
}

bool is_closed(const VkSubmitInfo& info) {
  const auto* protection = find_struct<VkProtectedSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
  return (protection && protection->protectedSubmit) ||
         find_in_chain(info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}
bool is_closed(const VkSubmitInfo2& info) { return info.flags & VK_SUBMIT_PROTECTED_BIT; }

template <typename Info>
std::vector<Batch> read_batches(std::span<const Info> infos) {
  std::vector<Batch> batches;
  for (const Info& info : infos) {
    Batch& batch = batches.emplace_back(Batch{.is_closed = is_closed(info)});
    for (const auto& entry : entries_of(info)) {
      if (auto recording = recording_of(handle_of(entry))) batch.recordings.push_back(std::move(recording));
    }
  }
  return batches;
}

// The timestamps go inside each batch, so the time that it waits for its semaphores does not count as busy.
template <typename Info, typename Submit>
VkResult submit_with_additions(std::span<const Info> infos, std::span<const Batch> batches, Submit submit) {
  constexpr size_t kMostAdded = 3;
  using Entry = typename decltype(entries_of(infos[0]))::value_type;
  size_t room = 0;
  for (const Info& info : infos) room += entries_of(info).size() + kMostAdded;
  std::vector<Entry> entries;
  entries.reserve(room);

  std::vector<Info> passed;
  for (size_t i = 0; i < infos.size(); ++i) {
    if (batches[i].reset) {
      append(entries, batches[i].reset);
      passed.push_back(with_entries(Info{infos[i].sType}, std::span(entries).last(1)));
    }
    const size_t first = entries.size();
    if (batches[i].before) append(entries, batches[i].before);
    for (const Entry& entry : entries_of(infos[i])) entries.push_back(entry);
    if (batches[i].after) append(entries, batches[i].after);
    passed.push_back(with_entries(infos[i], std::span(entries).subspan(first)));
  }
  return submit(passed);
}

template <auto kSubmit, typename Info>
VkResult submit(VkQueue queue, uint32_t count, const Info* infos, VkFence fence) {
  const Device& device = device_of(queue);
  Activity& activity = *device.activity;
  const auto next = activity.next.*kSubmit;
  std::vector<Batch> batches;
  Submission submission;
  attempt([&] {
    batches = read_batches(std::span(infos, count));
    submission = activity.begin_submission(queue, batches);
  });
  if (!submission.fence) return note_wait(device, next(queue, count, infos, fence));

  VkResult result = VK_SUCCESS;
  const bool is_timed = attempt([&] {
    result = submit_with_additions(std::span(infos, count), batches, [&](const std::vector<Info>& passed) {
      return next(queue, passed.size(), passed.data(), fence ? fence : submission.fence);
    });
  });
  if (!is_timed) result = next(queue, count, infos, fence);
  // The program may reset or destroy its own fence at any time, so the layer needs another.
  const bool is_fenced =
      is_timed && result == VK_SUCCESS && (!fence || next(queue, 0, nullptr, submission.fence) == VK_SUCCESS);
  attempt([&] { activity.end_submission(std::move(submission), is_fenced); });
  return note_wait(device, result);
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  const Device& device = device_of(queue);
  attempt([&] { device.activity->note_present(); });
  return note_wait(device, device.activity->next.QueuePresentKHR(queue, info));
}

VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks* allocator,
                          VkSwapchainKHR* swapchain) {
  Activity& activity = *device_of(handle).activity;
  attempt([&] { activity.note_swapchain(); });
  return activity.next.CreateSwapchainKHR(handle, info, allocator, swapchain);
}

void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
  Activity& activity = *device_of(handle).activity;
  activity.next.GetDeviceQueue(handle, family, index, queue);
  activity.add_queue(*queue, family);
}

void get_queue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  Activity& activity = *device_of(handle).activity;
  activity.next.GetDeviceQueue2(handle, info, queue);
  activity.add_queue(*queue, info->queueFamilyIndex);
}

void note_name(const Device& device, VkObjectType type, uint64_t object, const char* name) {
  if (type == VK_OBJECT_TYPE_PIPELINE) device.activity->name_pipeline(reinterpret_cast<VkPipeline>(object), name);
  if (type != VK_OBJECT_TYPE_SHADER_MODULE) return;
  if (const auto module = device.modules.find(reinterpret_cast<VkShaderModule>(object))) {
    device.activity->name_module(module->digest, name);
  }
}

VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  const Device& device = device_of(handle);
  note_name(device, info->objectType, info->objectHandle, info->pObjectName);
  const auto next = device.activity->next.SetDebugUtilsObjectNameEXT;
  return next ? next(handle, info) : VK_SUCCESS;
}

// The two enumerations agree on the types of Vulkan 1.0.
VkResult set_marker_name(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT* info) {
  const Device& device = device_of(handle);
  note_name(device, static_cast<VkObjectType>(info->objectType), info->object, info->pObjectName);
  const auto next = device.activity->next.DebugMarkerSetObjectNameEXT;
  return next ? next(handle, info) : VK_SUCCESS;
}

const Hook kHooks[] = {
    VKGRAFT_HOOK(vkQueueSubmit, submit<&ActivityFunctions::QueueSubmit>),
    VKGRAFT_HOOK(vkQueueSubmit2, submit<&ActivityFunctions::QueueSubmit2>),
    VKGRAFT_HOOK(vkQueueSubmit2KHR, submit<&ActivityFunctions::QueueSubmit2KHR>),
    VKGRAFT_HOOK(vkQueuePresentKHR, present),
    VKGRAFT_HOOK(vkCreateSwapchainKHR, create_swapchain),
    VKGRAFT_HOOK(vkGetDeviceQueue, get_queue),
    VKGRAFT_HOOK(vkGetDeviceQueue2, get_queue2),
    VKGRAFT_HOOK(vkSetDebugUtilsObjectNameEXT, set_name),
    VKGRAFT_HOOK(vkDebugMarkerSetObjectNameEXT, set_marker_name),
};

}  // namespace

std::shared_ptr<Activity> watch_commands(const Device& device, const VkDeviceCreateInfo& info,
                                         const store::RunRecord& run) {
  start_following_command_buffers();
  const auto* callback = find_loader_info<VkLayerDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
  // Recordings give their queries back to the activity, so they go first.
  return {new Activity(device, callback ? callback->u.pfnSetDeviceLoaderData : nullptr, run), [](Activity* activity) {
            forget_command_buffers(*activity);
            delete activity;
          }};
}

PFN_vkVoidFunction find_activity_hook(std::string_view name) {
  const PFN_vkVoidFunction hook = find_hook(kHooks, name);
  return hook ? hook : find_command_hook(name);
}

}  // namespace vkgraft::layer
