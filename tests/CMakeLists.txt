find_package(GTest CONFIG REQUIRED)

# The folders mirror the source tree. Each one with a CMakeLists.txt is a test program or a library for tests.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt)
foreach(list_file IN LISTS lists)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
