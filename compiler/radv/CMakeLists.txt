vkgraft_library(radv vkgraft_ir vkgraft_isa Vulkan::Headers)
