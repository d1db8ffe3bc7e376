# What scripts/sanitize needs beyond the other tests' programs.
add_executable(write_game_archive write_game_archive.cpp ../tools/game_archive.cpp)
set_target_properties(write_game_archive PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
target_compile_options(write_game_archive PRIVATE -O0)
target_link_libraries(write_game_archive PRIVATE vkgraft_tools vkgraft_test_support)

add_library(unsound_compiler MODULE unsound_compiler.cpp)
set_target_properties(unsound_compiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/lib)
target_compile_definitions(unsound_compiler PRIVATE VKGRAFT_REAL_COMPILER="$<TARGET_FILE:vkgraft_compiler>")
target_compile_options(unsound_compiler PRIVATE -O0)
