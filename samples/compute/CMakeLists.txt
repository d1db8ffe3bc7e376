find_program(GLSLC glslc REQUIRED)

add_library(vkgraft_compute STATIC device.cpp)
target_link_libraries(vkgraft_compute PRIVATE vkgraft_offscreen)

add_custom_command(OUTPUT prefix_sum.inc
  COMMAND ${GLSLC} --target-env=vulkan1.2 -mfmt=num ${CMAKE_CURRENT_SOURCE_DIR}/prefix_sum.comp -o prefix_sum.inc
  DEPENDS prefix_sum.comp)
add_executable(sample_prefix_sum prefix_sum.cpp prefix_sum.inc)
target_include_directories(sample_prefix_sum PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sample_prefix_sum PRIVATE vkgraft_compute)
