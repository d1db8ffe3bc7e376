vkgraft_test(opt vkgraft_opt)
