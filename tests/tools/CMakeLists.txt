vkgraft_test(tools vkgraft_tools)
add_dependencies(test_tools vkgraft)
