vkgraft_library(backend vkgraft_ir vkgraft_isa)
