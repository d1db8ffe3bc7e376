# Like the layer that loads it, it brings its own C++ runtime and shows one symbol.
add_library(vkgraft_validator MODULE validator.cpp ../reflect/validate.cpp)
target_link_libraries(vkgraft_validator PRIVATE SPIRV-Tools-static SPIRV-Headers::SPIRV-Headers fmt::fmt-header-only)
target_compile_options(vkgraft_validator PRIVATE -O0)
target_link_options(vkgraft_validator PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--gc-sections,--no-undefined)
