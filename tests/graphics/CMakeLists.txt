find_package(PNG REQUIRED)

vkgraft_test(graphics PNG::PNG)
add_dependencies(test_graphics draw_scenes product sample_torus)
vkgraft_long_test(graphics 170)
