add_test(NAME tutorial COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py ${CMAKE_BINARY_DIR})
