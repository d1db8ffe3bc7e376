#include "layer/activity/command_buffers.h"

#include <algorithm>
#include <array>
#include <utility>

#include "layer/device.h"
#include "layer/hook.h"
#include "store/attempt.h"

namespace vkgraft::layer {
namespace {

using store::attempt;

enum BindPoint : uint8_t { kGraphics, kCompute, kRayTracing, kBindPoints };

BindPoint to_bind_point(VkPipelineBindPoint point) {
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) return kGraphics;
  return point == VK_PIPELINE_BIND_POINT_COMPUTE ? kCompute : kRayTracing;
}

struct Bound {
  uint32_t calls = 0;  // Since it was bound. This is all that a draw changes.
  bool differs = false;
  VkPipeline replaced = VK_NULL_HANDLE;  // The program's pipeline, if its twin is bound instead.
  Usage* usage = nullptr;
  size_t use = 0;  // Its place in the recording, if it has a usage.
};

struct CommandBuffer {
  Activity* activity = nullptr;
  GpuTimer* timer = nullptr;  // Set while each call is timed.
  bool binds_twins = false;
  std::array<Bound, kBindPoints> bound;
  std::shared_ptr<Recording> recording;
  VkCommandPool pool = VK_NULL_HANDLE;
  bool is_secondary = false;

  // Adds a binding's calls to the recording, and forgets it.
  void unbind(Bound& last) const {
    recording->calls += last.calls;
    if (last.differs) recording->differing_calls += last.calls;
    if (last.usage) recording->uses[last.use].calls += last.calls;
    last = {};
  }

  void unbind_all() {
    for (Bound& last : bound) unbind(last);
  }
};

// One for all devices, since finding the device first would cost a draw more than all the rest.
using CommandBuffers = QuickMap<VkCommandBuffer, CommandBuffer, 14>;
constinit CommandBuffers command_buffers;

VkResult allocate(VkDevice device, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* handles) {
  Activity& activity = *device_of(device).activity;
  const VkResult result = activity.next.AllocateCommandBuffers(device, info, handles);
  if (result != VK_SUCCESS) return result;
  const std::span made(handles, info->commandBufferCount);
  try {
    for (VkCommandBuffer handle : made) {
      command_buffers.insert(handle, {.activity = &activity,
                                      .pool = info->commandPool,
                                      .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY});
    }
  } catch (const std::bad_alloc&) {
    activity.next.FreeCommandBuffers(device, info->commandPool, made.size(), handles);
    std::fill(made.begin(), made.end(), VK_NULL_HANDLE);
    throw;
  }
  return VK_SUCCESS;
}

void free_buffers(VkDevice device, VkCommandPool pool, uint32_t count, const VkCommandBuffer* handles) {
  for (VkCommandBuffer handle : std::span(handles, count)) command_buffers.erase(handle);
  device_of(device).activity->next.FreeCommandBuffers(device, pool, count, handles);
}

void destroy_pool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  const Activity& activity = *device_of(device).activity;
  command_buffers.erase_if(
      [&](const CommandBuffer& known) { return known.pool == pool && known.activity == &activity; });
  activity.next.DestroyCommandPool(device, pool, allocator);
}

// A command buffer keeps the side that it began with.
VkResult begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  CommandBuffer& commands = *command_buffers.find(handle);
  commands.recording = std::make_shared<Recording>(Recording{commands.activity->turn()});
  commands.binds_twins = commands.recording->turn.side == store::AbSide::b;
  commands.bound = {};
  // Such a secondary may run twice in one submission, with no chance to reset its queries in between.
  const bool may_repeat = commands.is_secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  commands.timer = may_repeat ? nullptr : commands.activity->call_timer();
  return commands.activity->next.BeginCommandBuffer(handle, info);
}

VkResult end(VkCommandBuffer handle) {
  CommandBuffer& commands = *command_buffers.find(handle);
  commands.unbind_all();
  return commands.activity->next.EndCommandBuffer(handle);
}

// Gives the pipeline that the driver is to bind.
[[gnu::always_inline]] inline VkPipeline rebind(CommandBuffer& commands, Bound& bound, const WatchedPipeline& watched,
                                                VkPipeline pipeline) {
  commands.unbind(bound);
  bound.differs = watched.differs;
  if (commands.binds_twins && watched.twin) bound.replaced = std::exchange(pipeline, watched.twin);
  return pipeline;
}

[[gnu::noinline]] void bind_slowly(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
  CommandBuffer& commands = *command_buffers.find(handle);
  const WatchedPipeline* found = commands.activity->pipelines().find(pipeline);
  const WatchedPipeline watched = found ? *found : WatchedPipeline{};
  Bound& bound = commands.bound[to_bind_point(point)];
  commands.activity->next.CmdBindPipeline(handle, point, rebind(commands, bound, watched, pipeline));
  std::vector<Recording::Use>& uses = commands.recording->uses;
  bound.use = uses.size();
  if (watched.usage && attempt([&] { uses.push_back({watched.usage, point == VK_PIPELINE_BIND_POINT_GRAPHICS}); })) {
    bound.usage = watched.usage;
  }
}

// Like a draw, it usually calls nothing but the driver, and so saves no registers.
VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
  CommandBuffer* commands = command_buffers.find_quickly(handle);
  const WatchedPipeline* watched = commands ? commands->activity->pipelines().find_quickly(pipeline) : nullptr;
  if (!watched || watched->usage) return bind_slowly(handle, point, pipeline);
  pipeline = rebind(*commands, commands->bound[to_bind_point(point)], *watched, pipeline);
  commands->activity->next.CmdBindPipeline(handle, point, pipeline);
}

// A draw or a dispatch. The usual way through it is a look-up, an increment and a jump.
template <auto kNext, BindPoint kPoint, typename Function>
struct Call;

template <auto kNext, BindPoint kPoint, typename... Arguments>
struct Call<kNext, kPoint, void (*)(VkCommandBuffer, Arguments...)> {
  static VKAPI_ATTR void VKAPI_CALL quickly(VkCommandBuffer handle, Arguments... arguments) {
    CommandBuffer* commands = command_buffers.find_quickly(handle);
    if (!commands || commands->timer) [[unlikely]]
      return slowly(handle, arguments...);
    ++commands->bound[kPoint].calls;
    (commands->activity->next.*kNext)(handle, arguments...);
  }

  [[gnu::noinline]] static void slowly(VkCommandBuffer handle, Arguments... arguments) {
    CommandBuffer& commands = *command_buffers.find(handle);
    Bound& bound = commands.bound[kPoint];
    ++bound.calls;
    const bool timed = commands.timer && bound.usage &&
                       attempt([&] { commands.timer->begin_call(handle, *commands.recording, bound.usage); });
    (commands.activity->next.*kNext)(handle, arguments...);
    if (timed) commands.timer->end_call(handle, *commands.recording);
  }
};

void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* secondaries) {
  CommandBuffer& commands = *command_buffers.find(handle);
  commands.activity->next.CmdExecuteCommands(handle, count, secondaries);
  commands.unbind_all();
  for (VkCommandBuffer secondary : std::span(secondaries, count)) {
    if (auto recording = recording_of(secondary)) commands.recording->secondaries.push_back(std::move(recording));
  }
}

// Generated commands are laid out for the pipeline that the program names, so that one has to be bound.
const ActivityFunctions& bind_programs_pipelines(VkCommandBuffer handle) {
  CommandBuffer& commands = *command_buffers.find(handle);
  for (const VkPipelineBindPoint point : {VK_PIPELINE_BIND_POINT_GRAPHICS, VK_PIPELINE_BIND_POINT_COMPUTE}) {
    Bound& bound = commands.bound[to_bind_point(point)];
    if (bound.replaced) commands.activity->next.CmdBindPipeline(handle, point, bound.replaced);
    bound.replaced = VK_NULL_HANDLE;
    bound.differs = false;
  }
  return commands.activity->next;
}

void execute_generated(VkCommandBuffer handle, VkBool32 preprocessed, const VkGeneratedCommandsInfoEXT* info) {
  bind_programs_pipelines(handle).CmdExecuteGeneratedCommandsEXT(handle, preprocessed, info);
}

void preprocess_generated(VkCommandBuffer handle, const VkGeneratedCommandsInfoEXT* info, VkCommandBuffer state) {
  bind_programs_pipelines(state).CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

#define CALL_HOOK(name, point) \
  {"vk" #name, reinterpret_cast<PFN_vkVoidFunction>(Call<&ActivityFunctions::name, point, PFN_vk##name>::quickly)},
#define DRAW_HOOK(name) CALL_HOOK(name, kGraphics)
#define DISPATCH_HOOK(name) CALL_HOOK(name, kCompute)
#define TRACE_HOOK(name) CALL_HOOK(name, kRayTracing)

// clang-format off
const Hook kCommandHooks[] = {
    VKGRAFT_HOOK(vkAllocateCommandBuffers, allocate),
    VKGRAFT_HOOK(vkFreeCommandBuffers, free_buffers),
    VKGRAFT_HOOK(vkDestroyCommandPool, destroy_pool),
    VKGRAFT_HOOK(vkBeginCommandBuffer, begin),
    VKGRAFT_HOOK(vkEndCommandBuffer, end),
    VKGRAFT_HOOK(vkCmdExecuteCommands, execute_commands),
    VKGRAFT_HOOK(vkCmdExecuteGeneratedCommandsEXT, execute_generated),
    VKGRAFT_HOOK(vkCmdPreprocessGeneratedCommandsEXT, preprocess_generated),
    {"vkCmdBindPipeline", reinterpret_cast<PFN_vkVoidFunction>(bind_pipeline)},
    VKGRAFT_DRAW_FUNCTIONS(DRAW_HOOK)
    VKGRAFT_DISPATCH_FUNCTIONS(DISPATCH_HOOK)
    VKGRAFT_TRACE_FUNCTIONS(TRACE_HOOK)
};
// clang-format on

}  // namespace

void start_following_command_buffers() {
  static std::once_flag started;
  // Never destroyed: a game's threads may still record while it exits.
  std::call_once(started, [] { command_buffers.attach(*new CommandBuffers::Rest); });
}

void forget_command_buffers(const Activity& activity) {
  command_buffers.erase_if([&](const CommandBuffer& known) { return known.activity == &activity; });
}

std::shared_ptr<Recording> recording_of(VkCommandBuffer handle) {
  const CommandBuffer* commands = command_buffers.find(handle);
  return commands ? commands->recording : nullptr;
}

PFN_vkVoidFunction find_command_hook(std::string_view name) { return find_hook(kCommandHooks, name); }

}  // namespace vkgraft::layer
