find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(draw_scenes ${sources})
set_target_properties(draw_scenes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
target_compile_options(draw_scenes PRIVATE -O0)
target_link_libraries(draw_scenes PRIVATE vkgraft_offscreen SPIRV-Tools-static glslang::glslang glslang::SPIRV
  glslang::glslang-default-resource-limits)
