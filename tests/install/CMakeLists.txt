# A 32-bit program and a driver for it. They use no C library of their own, so they need no 32-bit toolchain.
set(libraries ${VKGRAFT_DEPS_DIR}/i386/usr/lib/i386-linux-gnu)
set(compile ${CMAKE_C_COMPILER} -m32 -fPIC -nostdlib -Wall -Werror)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/program32)
add_custom_command(OUTPUT program32 libdriver32.so DEPENDS ${source}/program.c ${source}/driver.c
  COMMAND ${compile} -shared -o libdriver32.so ${source}/driver.c
  COMMAND ${compile} -pie -o program32 ${source}/program.c ${libraries}/libvulkan.so.1 -Wl,--allow-shlib-undefined
    -Wl,-rpath-link,${VKGRAFT_DEPS_DIR}/i386/lib/i386-linux-gnu)
add_custom_target(programs32 DEPENDS program32)

vkgraft_test(install vkgraft_store)
target_compile_definitions(test_install PRIVATE VKGRAFT_DEPS_DIR="${VKGRAFT_DEPS_DIR}")
add_dependencies(test_install product programs32)
