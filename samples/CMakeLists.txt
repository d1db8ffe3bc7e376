find_program(GLSLC glslc REQUIRED)

# vkgraft_sample(FOLDER NAME LIBRARY...): the program sample_NAME, from NAME.cpp. It includes each shader as FILE.inc.
function(vkgraft_sample folder name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*.comp ${source}/*.vert ${source}/*.frag)
  add_executable(sample_${name} ${folder}/${name}.cpp)
  foreach(shader IN LISTS shaders)
    add_custom_command(OUTPUT ${shader}.inc DEPENDS ${source}/${shader}
      COMMAND ${GLSLC} --target-env=vulkan1.2 -mfmt=num ${source}/${shader} -o ${shader}.inc)
    target_sources(sample_${name} PRIVATE ${shader}.inc)
  endforeach()
  target_include_directories(sample_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(sample_${name} PRIVATE ${ARGN})
endfunction()

add_subdirectory(offscreen)
add_library(vkgraft_compute STATIC compute/device.cpp)
target_link_libraries(vkgraft_compute PRIVATE vkgraft_offscreen)

vkgraft_sample(compute prefix_sum vkgraft_compute)
vkgraft_sample(frames frames vkgraft_offscreen)
vkgraft_sample(recording recording vkgraft_offscreen)
vkgraft_sample(tiles tiles vkgraft_offscreen)
vkgraft_sample(torus torus vkgraft_offscreen)
