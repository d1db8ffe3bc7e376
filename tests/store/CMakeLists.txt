vkgraft_test(store vkgraft_store)
