// Creates a Vulkan instance, and gives the result as its exit status.
enum { kInstanceCreateInfo = 1, kExitGroupCall = 252 };

int vkCreateInstance(const void* info, const void* allocator, void** instance);

__attribute__((force_align_arg_pointer)) void _start(void) {
  static const int info[8] = {kInstanceCreateInfo};
  void* instance;
  const int result = vkCreateInstance(info, 0, &instance);
  __asm__ volatile("int $0x80" : : "a"(kExitGroupCall), "b"(result));
}
