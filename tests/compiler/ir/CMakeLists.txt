vkgraft_test(ir vkgraft_ir)
