find_package(nlohmann_json CONFIG REQUIRED)
# Static, since a game may bring its own SQLite, and Steam's container has other libraries than the host.
find_library(VKGRAFT_SQLITE NAMES libsqlite3.a sqlite3 REQUIRED)

vkgraft_library(store ${VKGRAFT_SQLITE} nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
