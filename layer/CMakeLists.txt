find_program(VKGRAFT_GLSLC glslc REQUIRED)
find_library(VKGRAFT_EXPAT NAMES libexpat.a expat REQUIRED)

add_subdirectory(probes)

# In this order the code that every pipeline runs lies together, ahead of SQLite's.
vkgraft_library(layer vkgraft_radv vkgraft_isa vkgraft_store Vulkan::Headers SPIRV-Headers::SPIRV-Headers
  ${VKGRAFT_EXPAT})
add_dependencies(vkgraft_layer vkgraft_probes)
target_include_directories(vkgraft_layer PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/probes)

# The layer lives in other people's processes: it shows one symbol and brings its own C++ runtime, SQLite and expat.
# It is never unloaded, since it has handlers for fork and exit.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(VkLayer_vkgraft MODULE entry_points.cpp)
set_source_files_properties(entry_points.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(VkLayer_vkgraft PRIVATE vkgraft_layer)
target_link_options(VkLayer_vkgraft PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${exports},--build-id=sha1,--gc-sections,--no-undefined,-z,nodelete,-z,now)
set_target_properties(VkLayer_vkgraft PROPERTIES LINK_DEPENDS ${exports})
