find_package(simdjson CONFIG REQUIRED)
find_package(volk CONFIG REQUIRED)
find_package(VulkanUtilityLibraries CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

if(NOT VKGRAFT_SANITIZE STREQUAL "fuzzer")
  vkgraft_test(fuzz vkgraft_tools vkgraft_layer vkgraft_pipeline Vulkan::SafeStruct)
  target_sources(test_fuzz PRIVATE ../tools/game_archive.cpp)
  # Only so that it keeps compiling.
  add_library(fuzz_main OBJECT libfuzzer/main.cpp)
  target_compile_definitions(fuzz_main PRIVATE VKGRAFT_FUZZ_READER=kLog)
  return()
endif()

# vkgraft_fuzzer(NAME READER SOURCE...): the libFuzzer program fuzz_NAME, of only the sources that its reader needs.
function(vkgraft_fuzzer name reader)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources ${name}*.cpp ${ARGN})
  add_executable(fuzz_${name} libfuzzer/main.cpp ${sources})
  target_compile_definitions(fuzz_${name} PRIVATE VKGRAFT_FUZZ_READER=${reader})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_mutator vkgraft_store vkgraft_tools_system Vulkan::Headers
    Vulkan::SafeStruct volk::volk_headers fmt::fmt-header-only simdjson::simdjson ZLIB::ZLIB -fsanitize=fuzzer)
endfunction()
add_library(fuzz_mutator STATIC mutator.cpp)
vkgraft_fuzzer(archive kArchive tools/foz/*.cpp tools/json/json.cpp)
vkgraft_fuzzer(log kLog tools/report/input.cpp tools/report/csv_*.cpp tools/report/study.cpp tools/report/text.cpp)
vkgraft_fuzzer(cache kCache layer/create/cache_entry.cpp)
vkgraft_fuzzer(spirv kSpirv)
target_link_libraries(fuzz_spirv PRIVATE vkgraft_pipeline)
