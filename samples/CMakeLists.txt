add_subdirectory(offscreen)
