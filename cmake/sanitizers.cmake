# scripts/sanitize and scripts/fuzz set this, each for a build folder of its own.
set(VKGRAFT_SANITIZE "" CACHE STRING "Instrument the build: address (with undefined behaviour), thread or fuzzer")
if(NOT VKGRAFT_SANITIZE)
  return()
endif()

# Vulkan and SPIR-V hand us enumerators of later versions, so the range of an enum is not checked.
set(address_flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=enum,vptr -fno-sanitize-recover=all)
set(thread_flags -fsanitize=thread)
set(fuzzer_flags ${address_flags} -fsanitize=fuzzer-no-link)
if(NOT VKGRAFT_SANITIZE MATCHES "^(address|thread|fuzzer)$")
  message(FATAL_ERROR "VKGRAFT_SANITIZE is '${VKGRAFT_SANITIZE}', and not address, thread or fuzzer")
endif()

# The library's assertions see an index past a vector's end that is still inside its allocation. Warnings are the
# ordinary build's job, since instrumentation brings false ones.
add_compile_options(${${VKGRAFT_SANITIZE}_flags} -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer -w)
add_link_options(${${VKGRAFT_SANITIZE}_flags})
if(VKGRAFT_SANITIZE STREQUAL "fuzzer")
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
else()
  # Optimising would take longer than the runs do.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
endif()

# A sanitizer stands in for parts of the C++ runtime, such as throwing, and cannot see into a private copy of it.
function(vkgraft_share_runtime target)
  get_target_property(options ${target} LINK_OPTIONS)
  list(FILTER options EXCLUDE REGEX "^-static-lib")
  set_target_properties(${target} PROPERTIES LINK_OPTIONS "${options}")
endfunction()
cmake_language(DEFER CALL vkgraft_share_runtime VkLayer_vkgraft)
cmake_language(DEFER CALL vkgraft_share_runtime vkgraft_compiler)
