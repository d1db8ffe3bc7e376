# The library is loaded into games, perhaps in two builds at once: it shows one symbol and brings its own C++ runtime.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(vkgraft_compiler MODULE allocation.cpp)
target_link_libraries(vkgraft_compiler PRIVATE vkgraft_pipeline)
target_link_options(vkgraft_compiler PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--undefined=vkgraft_compiler,--version-script=${exports},--build-id=sha1,--gc-sections,-z,now)
set_target_properties(vkgraft_compiler PROPERTIES LINK_DEPENDS ${exports})
