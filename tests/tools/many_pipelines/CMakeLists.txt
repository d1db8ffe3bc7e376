find_program(GLSLC glslc REQUIRED)
add_custom_command(OUTPUT step.inc
  COMMAND ${GLSLC} --target-env=vulkan1.2 -mfmt=num ${CMAKE_CURRENT_SOURCE_DIR}/step.comp -o step.inc
  DEPENDS step.comp)
add_executable(many_pipelines main.cpp step.inc)
set_target_properties(many_pipelines PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
target_include_directories(many_pipelines PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(many_pipelines PRIVATE vkgraft_compute)
