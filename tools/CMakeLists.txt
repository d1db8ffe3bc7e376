add_subdirectory(system)

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp launch/*.cpp)
add_library(vkgraft_tools STATIC ${sources})
target_link_libraries(vkgraft_tools PUBLIC vkgraft_tools_system)
set_source_files_properties(launch/launch.cpp PROPERTIES COMPILE_DEFINITIONS VKGRAFT_DEPS_DIR="${VKGRAFT_DEPS_DIR}")

add_executable(vkgraft main.cpp)
target_link_libraries(vkgraft PRIVATE vkgraft_tools)
target_compile_definitions(vkgraft PRIVATE VKGRAFT_VERSION="${PROJECT_VERSION}")
# CLI11 takes far longer to optimise than to run.
target_compile_options(vkgraft PRIVATE -O0 -g0)
