find_package(PNG REQUIRED)
find_program(GLSLC glslc REQUIRED)

foreach(stage vert frag)
  add_custom_command(OUTPUT torus.${stage}.inc DEPENDS torus.${stage}
    COMMAND ${GLSLC} --target-env=vulkan1.2 -mfmt=num ${CMAKE_CURRENT_SOURCE_DIR}/torus.${stage} -o torus.${stage}.inc)
endforeach()
add_executable(sample_torus torus.cpp torus.vert.inc torus.frag.inc)
target_include_directories(sample_torus PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sample_torus PRIVATE vkgraft_offscreen PNG::PNG)
