vkgraft_test(final vkgraft_backend)
