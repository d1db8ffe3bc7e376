vkgraft_library(opt vkgraft_ir)
