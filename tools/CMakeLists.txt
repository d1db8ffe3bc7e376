find_package(CLI11 CONFIG REQUIRED)
find_package(PNG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(spirv_cross_core CONFIG REQUIRED)
find_package(spirv_cross_glsl CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(volk CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(screenshot)
add_subdirectory(system)
add_subdirectory(validator)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(main.cpp|system/|screenshot/|validator/)")
add_library(vkgraft_tools STATIC ${sources})
target_link_libraries(vkgraft_tools
  PUBLIC vkgraft_tools_system vkgraft_store Vulkan::Headers volk::volk fmt::fmt
  PRIVATE simdjson::simdjson spirv-cross-glsl spirv-cross-core SPIRV-Tools-static SPIRV-Headers::SPIRV-Headers ZLIB::ZLIB
    PNG::PNG CLI11::CLI11)
# The tool's time goes to the driver and the compiler, so it is optimised only as far as is quick to build.
target_compile_options(vkgraft_tools PRIVATE -O1)
set_source_files_properties(launch/installation.cpp PROPERTIES COMPILE_DEFINITIONS VKGRAFT_DEPS_DIR="${VKGRAFT_DEPS_DIR}")
set_source_files_properties(cli/manual.cpp PROPERTIES COMPILE_DEFINITIONS VKGRAFT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(verify/index_edits.cpp PROPERTIES COMPILE_DEFINITIONS SPV_ENABLE_UTILITY_CODE)
set_source_files_properties(cli/parse.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0")

# The page of `report --html` becomes one string in the program.
set(page_parts page.css data.js plot.js overview.js table.js code.js main.js page.html)
foreach(part IN LISTS page_parts)
  file(READ report/page/${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
file(CONFIGURE OUTPUT generated/report_page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
set_source_files_properties(report/html.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(vkgraft main.cpp)
add_dependencies(vkgraft VkLayer_vkgraft_screenshot)
target_link_libraries(vkgraft PRIVATE vkgraft_tools)
target_compile_options(vkgraft PRIVATE -O1)

# The man page and the completion scripts, laid out under share/ as they are installed.
set(share ${CMAKE_BINARY_DIR}/share)
file(MAKE_DIRECTORY ${share}/man/man1)
add_custom_command(TARGET vkgraft POST_BUILD COMMAND vkgraft man > ${share}/man/man1/vkgraft.1)
configure_file(cli/completion/vkgraft.bash ${share}/bash-completion/completions/vkgraft COPYONLY)
configure_file(cli/completion/vkgraft.zsh ${share}/zsh/site-functions/_vkgraft COPYONLY)
configure_file(cli/completion/vkgraft.fish ${share}/fish/vendor_completions.d/vkgraft.fish COPYONLY)
