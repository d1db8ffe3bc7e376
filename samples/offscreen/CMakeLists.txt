find_package(volk CONFIG REQUIRED)
vkgraft_library(offscreen volk::volk Vulkan::Headers ${CMAKE_DL_LIBS})
