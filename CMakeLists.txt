cmake_minimum_required(VERSION 3.25)
project(vkgraft VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(compiler)
add_subdirectory(store)
add_subdirectory(layer)
add_subdirectory(manifest)
add_subdirectory(simulator)
add_subdirectory(tools)
add_subdirectory(samples)

# Everything but the tests.
vkgraft_collect_targets(product_targets ${PROJECT_SOURCE_DIR})
add_custom_target(product)
add_dependencies(product ${product_targets})

include(cmake/install.cmake)

option(VKGRAFT_TESTS "Build the tests" ON)
if(VKGRAFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(CMAKE_UNITY_BUILD)
  include(cmake/unity.cmake)
endif()
