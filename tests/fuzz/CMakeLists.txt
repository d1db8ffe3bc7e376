# With VKGRAFT_FUZZ, which scripts/fuzz sets, each reader becomes a libFuzzer program of only the sources that it needs.
if(NOT VKGRAFT_FUZZ)
  vkgraft_test(fuzz vkgraft_tools)
  target_sources(test_fuzz PRIVATE ../tools/game_archive.cpp)
  # Only so that it keeps compiling.
  add_library(fuzz_main OBJECT libfuzzer/main.cpp)
  target_compile_definitions(fuzz_main PRIVATE VKGRAFT_FUZZ_READER=read_log)
  return()
endif()

find_package(simdjson CONFIG REQUIRED)
find_package(volk CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
function(vkgraft_fuzzer reader)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources ${ARGN})
  add_executable(fuzz_${reader} libfuzzer/main.cpp ${reader}.cpp ${sources})
  target_compile_definitions(fuzz_${reader} PRIVATE VKGRAFT_FUZZ_READER=read_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE vkgraft_store vkgraft_tools_system Vulkan::Headers volk::volk_headers
    fmt::fmt simdjson::simdjson ZLIB::ZLIB -fsanitize=fuzzer)
endfunction()
vkgraft_fuzzer(archive tools/foz/*.cpp tools/json/json.cpp)
vkgraft_fuzzer(log tools/report/input.cpp tools/report/csv_*.cpp tools/report/study.cpp)
vkgraft_fuzzer(cache)
