# scripts/setup unpacks what Debian 12 lacks here. Where the system has it all, the folder need not exist.
set(VKGRAFT_DEPS_DIR ${PROJECT_SOURCE_DIR}/.deps)
list(PREPEND CMAKE_PREFIX_PATH ${VKGRAFT_DEPS_DIR}/headers/usr)

find_package(Threads REQUIRED)
find_package(VulkanHeaders 1.4 CONFIG REQUIRED)
find_package(SPIRV-Headers CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
