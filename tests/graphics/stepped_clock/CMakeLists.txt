# scripts/warzone-frame preloads this.
add_library(stepped_clock MODULE stepped_clock.cpp)
target_link_libraries(stepped_clock PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
