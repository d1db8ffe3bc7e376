add_executable(run_jobs main.cpp)
set_target_properties(run_jobs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
target_compile_options(run_jobs PRIVATE -O0)
target_link_libraries(run_jobs PRIVATE vkgraft_harness_job vkgraft_compute)
