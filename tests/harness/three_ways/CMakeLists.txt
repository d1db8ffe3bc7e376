add_executable(three_ways main.cpp reduce.cpp)
set_target_properties(three_ways PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
target_compile_options(three_ways PRIVATE -O0)
target_link_libraries(three_ways PRIVATE vkgraft_harness)
