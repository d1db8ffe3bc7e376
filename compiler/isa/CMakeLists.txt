vkgraft_library(isa)
