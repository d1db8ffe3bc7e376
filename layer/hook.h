#pragma once

#include <vulkan/vulkan_core.h>

#include <exception>
#include <span>
#include <string_view>
#include <type_traits>

// Tables of the calls that the layer takes.
namespace vkgraft::layer {

// No exception may reach the program. The only ones that arise say that memory or another resource ran out.
template <typename Function, Function kFunction>
struct Guarded;

template <typename Result, typename... Parameters, Result (*kFunction)(Parameters...)>
struct Guarded<Result (*)(Parameters...), kFunction> {
  static VKAPI_ATTR Result VKAPI_CALL call(Parameters... arguments) {
    try {
      return kFunction(arguments...);
    } catch (const std::exception&) {
      if constexpr (std::is_same_v<Result, VkResult>)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
      else
        return Result();
    }
  }
};

struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
};

#define VKGRAFT_HOOK(name, ...) \
  { #name, reinterpret_cast < PFN_vkVoidFunction>(Guarded <PFN_##name, __VA_ARGS__>::call) }

inline PFN_vkVoidFunction find_hook(std::span<const Hook> hooks, std::string_view name) {
  for (const Hook& hook : hooks) {
    if (hook.name == name) return hook.function;
  }
  return nullptr;
}

}  // namespace vkgraft::layer
