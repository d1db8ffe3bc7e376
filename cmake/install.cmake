# `cmake --install` and the packages. Every path is relative to the prefix, so an installed tree can be moved.
set(private lib/vkgraft)

# What the loader and the tool load lies in lib/, as in the build tree.
install(TARGETS VkLayer_vkgraft vkgraft_compiler vkgraft_validator vkgraft_simulator VkLayer_vkgraft_screenshot
  LIBRARY DESTINATION lib)
install(TARGETS sample_prefix_sum sample_tiles sample_torus RUNTIME DESTINATION libexec/vkgraft)
install(TARGETS vkgraft RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION bin)
# These two change their names from one distribution to the next, so the tool brings its own.
install(RUNTIME_DEPENDENCY_SET needed PRE_INCLUDE_REGEXES "^lib(fmt|simdjson)\\." PRE_EXCLUDE_REGEXES "."
  LIBRARY DESTINATION ${private})
set_target_properties(vkgraft PROPERTIES INSTALL_RPATH "$ORIGIN/../${private}")

# The manifests, the man page and the completion scripts.
install(DIRECTORY ${CMAKE_BINARY_DIR}/share/ DESTINATION share)
install(FILES README.md LICENSE DESTINATION share/doc/vkgraft)
install(DIRECTORY docs DESTINATION share/doc/vkgraft)

# --gpu needs RADV and its shim. The rest of Mesa, lavapipe and Zink, stays with the checkout.
option(VKGRAFT_INSTALL_MESA "Install the unpacked RADV that --gpu runs on" ON)
file(GLOB releases RELATIVE ${VKGRAFT_DEPS_DIR} ${VKGRAFT_DEPS_DIR}/mesa-*)
foreach(release IN LISTS releases)
  set(from ${VKGRAFT_DEPS_DIR}/${release})
  set(libraries ${from}/usr/lib/x86_64-linux-gnu)
  file(GLOB files RELATIVE ${from} ${libraries}/libvulkan_radeon.so ${libraries}/libamdgpu_noop_drm_shim.so
    ${libraries}/libdrm.so* ${libraries}/libdrm_amdgpu.so* ${libraries}/libdisplay-info.so*
    ${libraries}/libwayland-client.so* ${libraries}/libxcb-*.so* ${from}/usr/share/vulkan/icd.d/radeon_icd.json
    ${from}/usr/share/drirc.d/*.conf ${from}/usr/share/doc/*/copyright)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    if(VKGRAFT_INSTALL_MESA)
      install(FILES ${from}/${file} DESTINATION ${private}/${release}/${folder})
    endif()
  endforeach()
endforeach()

option(VKGRAFT_REGISTER "Link the manifest into the loader's path if the prefix is not on it" ON)
if(VKGRAFT_REGISTER)
  install(SCRIPT cmake/register.cmake)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Vulkan layer that compiles shaders for RADV with its own RDNA compiler")
set(CPACK_PACKAGE_DESCRIPTION "With VKGRAFT=1, it compiles, caches and logs a program's pipelines.")
set(CPACK_PACKAGE_CONTACT "The vkgraft project")
set(CPACK_PACKAGE_FILE_NAME vkgraft-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libgcc-s1, libstdc++6 (>= 12), libpng16-16, zlib1g, libvulkan1")
# RADV itself, and what the copies under lib/vkgraft link against.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers, libllvm15, libllvm19")
include(CPack)
