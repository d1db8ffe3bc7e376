find_package(volk CONFIG REQUIRED)

file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shaders shaders/*)
foreach(shader IN LISTS shaders)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader})
  set(environment $<IF:$<STREQUAL:${shader},mark.rgen>,vulkan1.2,vulkan1.0>)
  add_custom_command(OUTPUT ${shader}.spv DEPENDS ${source}
    COMMAND ${VKGRAFT_GLSLC} --target-env=${environment} -o ${shader}.spv ${source})
  list(APPEND modules ${shader}.spv)
endforeach()

add_library(stand_in_compiler MODULE stand_in/compiler.cpp)
target_compile_definitions(stand_in_compiler PRIVATE VKGRAFT_REAL_COMPILER="$<TARGET_FILE:vkgraft_compiler>")
add_library(stand_in_layer MODULE stand_in/layer.cpp)
target_link_libraries(stand_in_layer PRIVATE Vulkan::Headers)
add_library(stand_in_runtime MODULE stand_in/runtime.c)
set(stand_ins stand_in_compiler stand_in_layer stand_in_runtime)
set_target_properties(${stand_ins} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

vkgraft_test(layer vkgraft_layer volk::volk)
target_sources(test_layer PRIVATE ${modules})
target_compile_definitions(test_layer PRIVATE VKGRAFT_DEPS_DIR="${VKGRAFT_DEPS_DIR}")
add_dependencies(test_layer vkgraft VkLayer_vkgraft vkgraft_compiler vkgraft_simulator vkgraft_validator
  sample_frames sample_prefix_sum sample_torus ${stand_ins})
vkgraft_long_test(layer 35)
