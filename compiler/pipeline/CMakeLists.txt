vkgraft_library(pipeline vkgraft_spirv vkgraft_opt vkgraft_radv vkgraft_backend)

# The library is loaded into games, perhaps in two builds at once: it shows one symbol and brings its own C++ runtime.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(vkgraft_compiler MODULE interface.cpp)
target_link_libraries(vkgraft_compiler PRIVATE vkgraft_pipeline)
target_link_options(vkgraft_compiler PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${exports},--build-id=sha1,--gc-sections)
set_target_properties(vkgraft_compiler PROPERTIES LINK_DEPENDS ${exports})
