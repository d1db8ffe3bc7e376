vkgraft_library(test_support vkgraft_tools_system)
target_compile_options(vkgraft_test_support PRIVATE -O0)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "VKGRAFT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";VKGRAFT_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
