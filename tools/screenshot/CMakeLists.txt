# `vkgraft run --screenshot` loads this layer. It stands apart from vkgraft's, so it serves any driver and compiler.
find_package(PNG REQUIRED)

add_library(VkLayer_vkgraft_screenshot MODULE frame.cpp layer.cpp reader.cpp)
target_link_libraries(VkLayer_vkgraft_screenshot PRIVATE Vulkan::Headers PNG::PNG)
target_link_options(VkLayer_vkgraft_screenshot PRIVATE LINKER:--no-undefined)
configure_file(layer.json ${CMAKE_BINARY_DIR}/share/vkgraft/screenshot/layer.json COPYONLY)
