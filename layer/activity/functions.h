#pragma once

#include "layer/dispatch.h"

// The functions of the next layer that only counting and A/B tests need. Those of an absent extension are null.
namespace vkgraft::layer {

#define VKGRAFT_DRAW_FUNCTIONS(X)   \
  X(CmdDraw)                        \
  X(CmdDrawIndexed)                 \
  X(CmdDrawIndirect)                \
  X(CmdDrawIndexedIndirect)         \
  X(CmdDrawIndirectCount)           \
  X(CmdDrawIndirectCountKHR)        \
  X(CmdDrawIndirectCountAMD)        \
  X(CmdDrawIndexedIndirectCount)    \
  X(CmdDrawIndexedIndirectCountKHR) \
  X(CmdDrawIndexedIndirectCountAMD) \
  X(CmdDrawIndirectByteCountEXT)    \
  X(CmdDrawMultiEXT)                \
  X(CmdDrawMultiIndexedEXT)         \
  X(CmdDrawMeshTasksEXT)            \
  X(CmdDrawMeshTasksIndirectEXT)    \
  X(CmdDrawMeshTasksIndirectCountEXT)

#define VKGRAFT_DISPATCH_FUNCTIONS(X) X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchBaseKHR) X(CmdDispatchIndirect)

#define VKGRAFT_TRACE_FUNCTIONS(X) X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysIndirect2KHR)

#define VKGRAFT_ACTIVITY_FUNCTIONS(X)  \
  X(CmdBindPipeline)                   \
  VKGRAFT_DRAW_FUNCTIONS(X)            \
  VKGRAFT_DISPATCH_FUNCTIONS(X)        \
  VKGRAFT_TRACE_FUNCTIONS(X)           \
  X(CmdExecuteCommands)                \
  X(CmdExecuteGeneratedCommandsEXT)    \
  X(CmdPreprocessGeneratedCommandsEXT) \
  X(CmdResetQueryPool)                 \
  X(CmdWriteTimestamp)                 \
  X(CreateCommandPool)                 \
  X(DestroyCommandPool)                \
  X(AllocateCommandBuffers)            \
  X(FreeCommandBuffers)                \
  X(BeginCommandBuffer)                \
  X(EndCommandBuffer)                  \
  X(CreateQueryPool)                   \
  X(DestroyQueryPool)                  \
  X(GetQueryPoolResults)               \
  X(CreateFence)                       \
  X(DestroyFence)                      \
  X(ResetFences)                       \
  X(GetFenceStatus)                    \
  X(WaitForFences)                     \
  X(GetDeviceQueue)                    \
  X(GetDeviceQueue2)                   \
  X(QueueSubmit)                       \
  X(QueueSubmit2)                      \
  X(QueueSubmit2KHR)                   \
  X(QueuePresentKHR)                   \
  X(CreateSwapchainKHR)                \
  X(SetDebugUtilsObjectNameEXT)        \
  X(DebugMarkerSetObjectNameEXT)

struct ActivityFunctions {
  PFN_vkGetDeviceProcAddr find;
  VkDevice handle;
  VKGRAFT_ACTIVITY_FUNCTIONS(VKGRAFT_LOAD)
};

}  // namespace vkgraft::layer
