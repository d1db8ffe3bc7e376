find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDRM REQUIRED libdrm)

# The GPU itself, which tests also drive without a driver.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/kernel/[^/]*$")
add_library(vkgraft_gpu STATIC ${sources})
target_link_libraries(vkgraft_gpu PUBLIC vkgraft_isa)
# Loops over a wave's lanes need vector shifts, fused multiply-add and half-float conversion to be quick.
target_compile_options(vkgraft_gpu PRIVATE -march=x86-64-v3 -fno-math-errno -fno-trapping-math)

# The preloaded library, which stands in for the kernel driver. Only libdrm's headers are used.
file(GLOB kernel_sources CONFIGURE_DEPENDS kernel/*.cpp)
add_library(vkgraft_simulator SHARED ${kernel_sources})
target_include_directories(vkgraft_simulator SYSTEM PRIVATE ${LIBDRM_INCLUDE_DIRS})
target_link_libraries(vkgraft_simulator PRIVATE vkgraft_gpu Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(vkgraft_simulator PRIVATE LINKER:--no-undefined)
