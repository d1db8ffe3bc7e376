find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)

add_library(vkgraft_harness_job STATIC job.cpp)
add_library(vkgraft_harness STATIC glsl.cpp harness.cpp generator.cpp generator_expressions.cpp)
target_link_libraries(vkgraft_harness PUBLIC vkgraft_harness_job vkgraft_test_support
  PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt)
target_compile_options(vkgraft_harness PRIVATE -O0)
add_dependencies(vkgraft_harness run_jobs vkgraft vkgraft_simulator)
add_dependencies(vkgraft_harness VkLayer_vkgraft vkgraft_compiler)
