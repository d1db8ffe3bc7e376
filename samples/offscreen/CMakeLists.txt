find_package(PNG REQUIRED)
find_package(volk CONFIG REQUIRED)
vkgraft_library(offscreen volk::volk Vulkan::Headers PNG::PNG ${CMAKE_DL_LIBS})

# vkgraft_picture_sample(NAME): the program sample_NAME, of NAME.cpp, NAME.vert and NAME.frag.
function(vkgraft_picture_sample name)
  find_program(GLSLC glslc REQUIRED)
  foreach(shader ${name}.vert ${name}.frag)
    add_custom_command(OUTPUT ${shader}.inc DEPENDS ${shader}
      COMMAND ${GLSLC} --target-env=vulkan1.2 -mfmt=num ${CMAKE_CURRENT_SOURCE_DIR}/${shader} -o ${shader}.inc)
  endforeach()
  add_executable(sample_${name} ${name}.cpp ${name}.vert.inc ${name}.frag.inc)
  target_include_directories(sample_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(sample_${name} PRIVATE vkgraft_offscreen)
endfunction()
