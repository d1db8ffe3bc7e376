vkgraft_test(isa vkgraft_isa vkgraft_llvm_mc)
