vkgraft_test(coverage vkgraft_isa)
add_dependencies(test_coverage product draw_scenes test_graphics test_simulator three_ways)
vkgraft_long_test(coverage 65)
