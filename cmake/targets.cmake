# vkgraft_library(NAME [DEPENDENCY...]): the static library vkgraft_NAME, of every source under the current folder.
function(vkgraft_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(sources)
    add_library(vkgraft_${name} STATIC ${sources})
    target_link_libraries(vkgraft_${name} PUBLIC ${ARGN})
  else()
    add_library(vkgraft_${name} INTERFACE)
    target_link_libraries(vkgraft_${name} INTERFACE ${ARGN})
  endif()
endfunction()

# vkgraft_test(NAME [DEPENDENCY...]): the GoogleTest program test_NAME, of the sources in the current folder.
# Tests are built unoptimised, since they take longer to compile than to run.
function(vkgraft_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE GTest::gtest_main vkgraft_test_support ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# vkgraft_long_test(NAME SECONDS): ctest starts the longest tests first, so that no core is idle at the end.
function(vkgraft_long_test name seconds)
  set_tests_properties(${name} PROPERTIES COST ${seconds})
endfunction()

# vkgraft_collect_targets(RESULT FOLDER): the targets defined so far in the folder and below it.
function(vkgraft_collect_targets result folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    vkgraft_collect_targets(below ${child})
    list(APPEND targets ${below})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
