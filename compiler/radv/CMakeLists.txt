vkgraft_library(radv vkgraft_ir vkgraft_isa Vulkan::Headers)

# The built-in profiles are the files of profile/releases, as string literals.
file(GLOB profiles CONFIGURE_DEPENDS profile/releases/*.profile)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
foreach(profile IN LISTS profiles)
  file(READ ${profile} text)
  string(APPEND literals "R\"profile(${text})profile\",\n")
endforeach()
file(CONFIGURE OUTPUT built_in_profiles.inc CONTENT "@literals@" @ONLY)
set_source_files_properties(profile/profile.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
