find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDRM REQUIRED libdrm)

# The GPU and its kernel driver, which tests also use directly. Of libdrm, only the kernel's headers are needed.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/kernel/[^/]*$")
add_library(vkgraft_gpu STATIC ${sources})
target_link_libraries(vkgraft_gpu PUBLIC vkgraft_isa)
# Loops over a wave's lanes need vector shifts, fused multiply-add and half-float conversion to be quick.
target_compile_options(vkgraft_gpu PRIVATE -march=x86-64-v3 -fno-math-errno -fno-trapping-math)

file(GLOB sources CONFIGURE_DEPENDS kernel/*.cpp)
list(FILTER sources EXCLUDE REGEX "/preload.cpp$")
add_library(vkgraft_kernel STATIC ${sources})
target_include_directories(vkgraft_kernel SYSTEM PUBLIC ${LIBDRM_INCLUDE_DIRS})
target_link_libraries(vkgraft_kernel PUBLIC vkgraft_gpu Threads::Threads)

add_library(vkgraft_simulator SHARED kernel/preload.cpp)
target_link_libraries(vkgraft_simulator PRIVATE vkgraft_kernel ${CMAKE_DL_LIBS})
target_link_options(vkgraft_simulator PRIVATE LINKER:--no-undefined)
