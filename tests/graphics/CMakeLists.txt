vkgraft_test(graphics)
add_dependencies(test_graphics draw_scenes vkgraft)
