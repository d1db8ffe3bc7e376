vkgraft_test(tools vkgraft_tools SPIRV-Headers::SPIRV-Headers)
add_dependencies(test_tools product faulty_compiler many_pipelines)
vkgraft_long_test(tools 150)
