vkgraft_test(install vkgraft_store)
target_compile_definitions(test_install PRIVATE VKGRAFT_DEPS_DIR="${VKGRAFT_DEPS_DIR}")
add_dependencies(test_install product)
