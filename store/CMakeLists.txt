find_package(simdjson CONFIG REQUIRED)
# Static, since a game may bring its own SQLite, and Steam's container has other libraries than the host.
find_library(VKGRAFT_SQLITE NAMES libsqlite3.a sqlite3 REQUIRED)

vkgraft_library(store ${VKGRAFT_SQLITE} Threads::Threads ${CMAKE_DL_LIBS})
# The layer reads no log, and must not need this library.
target_link_libraries(vkgraft_store PRIVATE simdjson::simdjson)
set_source_files_properties(log_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(vkgraft_store INTERFACE LINKER:--as-needed)
