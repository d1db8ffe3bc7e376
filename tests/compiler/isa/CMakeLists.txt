vkgraft_test(isa vkgraft_isa)
