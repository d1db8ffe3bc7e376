add_subdirectory(offscreen)
add_subdirectory(compute)
