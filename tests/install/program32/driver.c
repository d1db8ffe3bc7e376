// The least that the loader takes for a driver. Without one, it would never come to loading layers.
enum { kInterfaceVersion = 3, kLoaderMagic = 0x01cdc0de };

static int succeed(void) { return 0; }

static int list_extensions(const char* layer, unsigned* count, void* extensions) {
  *count = 0;
  return 0;
}

static int create_instance(const void* info, const void* allocator, void** instance) {
  static int object = kLoaderMagic;
  *instance = &object;
  return 0;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned* version) {
  *version = kInterfaceVersion;
  return 0;
}

void* vk_icdGetInstanceProcAddr(void* instance, const char* name) {
  if (__builtin_strcmp(name, "vkCreateInstance") == 0) return create_instance;
  if (__builtin_strcmp(name, "vkEnumerateInstanceExtensionProperties") == 0) return list_extensions;
  return succeed;
}
