add_library(vkgraft_llvm_mc STATIC llvm_mc.cpp)
target_link_libraries(vkgraft_llvm_mc PUBLIC vkgraft_isa vkgraft_test_support)

add_library(vkgraft_audit STATIC audit.cpp)
target_link_libraries(vkgraft_audit PUBLIC vkgraft_llvm_mc vkgraft_backend vkgraft_radv)

add_executable(audit_code main.cpp)
target_link_libraries(audit_code PRIVATE vkgraft_audit)

add_executable(test_audit audit_test.cpp)
target_compile_options(test_audit PRIVATE -O0)
target_link_libraries(test_audit PRIVATE GTest::gtest_main vkgraft_audit)
add_dependencies(test_audit product draw_scenes)
add_test(NAME audit COMMAND test_audit)

set_target_properties(audit_code test_audit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
vkgraft_long_test(audit 60)
