vkgraft_test(compute vkgraft_harness vkgraft_pipeline)
vkgraft_long_test(compute 60)
