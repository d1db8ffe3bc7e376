vkgraft_library(spirv vkgraft_ir SPIRV-Headers::SPIRV-Headers)
