find_package(PNG REQUIRED)
find_package(volk CONFIG REQUIRED)
vkgraft_library(offscreen volk::volk Vulkan::Headers PNG::PNG ${CMAKE_DL_LIBS})
