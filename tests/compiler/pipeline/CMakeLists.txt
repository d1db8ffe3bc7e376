vkgraft_test(pipeline vkgraft_pipeline Vulkan::Headers ${CMAKE_DL_LIBS})
add_dependencies(test_pipeline vkgraft_compiler)
