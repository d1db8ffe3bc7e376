find_program(GLSLC glslc REQUIRED)

add_custom_command(OUTPUT frames.inc DEPENDS frames.comp
  COMMAND ${GLSLC} --target-env=vulkan1.2 -mfmt=num ${CMAKE_CURRENT_SOURCE_DIR}/frames.comp -o frames.inc)
add_executable(sample_frames frames.cpp frames.inc)
target_include_directories(sample_frames PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sample_frames PRIVATE vkgraft_offscreen)
