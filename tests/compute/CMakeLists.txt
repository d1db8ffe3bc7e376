vkgraft_test(compute vkgraft_harness)
