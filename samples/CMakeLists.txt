add_subdirectory(offscreen)
add_subdirectory(compute)
add_subdirectory(torus)
add_subdirectory(frames)
