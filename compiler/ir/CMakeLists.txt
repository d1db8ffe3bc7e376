vkgraft_library(ir)
