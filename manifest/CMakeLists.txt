# The library's path is relative to the manifest, so that the build tree and an installed tree can both be moved.
configure_file(vkgraft.json.in ${CMAKE_BINARY_DIR}/share/vulkan/implicit_layer.d/vkgraft.json @ONLY)
